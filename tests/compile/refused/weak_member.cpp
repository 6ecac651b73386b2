// says: cannot be a member
#include <tenure/tenure.hpp>

struct Child {
    tenure::Weak<Child> parent{nullptr};
    using Fields = tenure::Fields<Child, &Child::parent>;
};

void work() { tenure::make<Child>(); }
