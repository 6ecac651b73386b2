// says: alignas is honoured up to 64
#include "../node.hpp"

struct alignas(128) Line {
    char first;
};

auto* made = tenure::make<Line>();
