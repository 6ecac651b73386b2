// says: both it and a base have members
#include "../node.hpp"

struct Middle : Node {};

// The member must not be taken for a second base.
struct Twin : Middle {
    Node other;
};

auto* made = tenure::make<Twin>();
