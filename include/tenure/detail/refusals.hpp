#pragma once

// Why a collector could not trace a type, and what to tell its author.

namespace tenure::detail {

/// What is in a type. Any value but the first two refuses it, and of several the greatest counts.
enum class Content {
    none,
    references,
    opaque,
    too_many_members,
    union_member,
    reference_member,
    members_and_bases,
    virtual_base,
    whole_object,
    pin,
    root,
    std_function,
    std_any,
    in_std_optional,
    in_std_variant,
    in_std_container,
    in_smart_pointer,
    in_std_class,
};

/// `Culprit` is there for the compiler to print.
template <class Culprit, Content Found>
constexpr void refuse_type() {
    static_assert(Found != Content::opaque,
                  "tenure: this type needs Fields of its own, since it is no aggregate whose "
                  "members can be found. Add a public 'using Fields = tenure::Fields<T, &T::a, "
                  "...>;' (just Fields<T> if it has no Refs), in a derived class 'using Fields = "
                  "Base::Fields::extend<T, &T::b, ...>;', or specialise tenure::FieldsOf<T>. If it "
                  "is a member or base without Refs, its holder's Fields may leave it out");
    static_assert(Found != Content::too_many_members,
                  "tenure: this aggregate needs Fields, since it has more than 64 members (or, if "
                  "one has no default constructor, more than 256 with the elements of its C "
                  "arrays). Add 'using Fields = tenure::Fields<T, &T::a, ...>;'");
    static_assert(Found != Content::union_member,
                  "tenure: a type with a union needs Fields, and no Ref may be in the union. Use a "
                  "tenure::Variant, or add 'using Fields = tenure::Fields<T, &T::a, ...>;'");
    static_assert(Found != Content::reference_member,
                  "tenure: a type with a reference member (T&) needs Fields. Make the member a "
                  "tenure::Ref<T> if its target is managed. If not, add 'using Fields = "
                  "tenure::Fields<T, &T::a, ...>;' and leave it out");
    static_assert(Found != Content::members_and_bases,
                  "tenure: this aggregate needs Fields of its own, since both it and a base have "
                  "members. Add 'using Fields = tenure::Fields<T, &T::b, ...>::with_bases<Base>;'");
    static_assert(Found != Content::virtual_base,
                  "tenure: a managed type cannot have a virtual base. Inherit without "
                  "'virtual', or hold the shared part through a tenure::Ref");
    static_assert(Found != Content::whole_object,
                  "tenure: a Soft, Weak, Phantom, ReferenceQueue or WeakMap cannot be a member or "
                  "an element. Make it with tenure::make, and hold it through a tenure::Ref");
    static_assert(Found != Content::pin,
                  "tenure: a Pin in a managed object keeps its target alive even in a dead cycle. "
                  "Use a tenure::Ref<T>, and tenure::make_pinned if the target must not move");
    static_assert(Found != Content::root,
                  "tenure: a Root or WeakRoot is for use outside the heap. In a managed object, "
                  "make a Root a tenure::Ref<T>, and a WeakRoot a tenure::Ref<tenure::Weak<T>>");
    static_assert(Found != Content::std_function,
                  "tenure: a collector cannot see what a std::function captures. Use "
                  "tenure::Function. One that captures nothing managed may be a member that Fields "
                  "leaves out");
    static_assert(Found != Content::std_any,
                  "tenure: a collector cannot see into a std::any. Use a tenure::Variant. One that "
                  "holds nothing managed may be a member that Fields leaves out");
    static_assert(Found != Content::in_std_optional,
                  "tenure: a std::optional cannot hold a Ref. Use a plain tenure::Ref<T>, which "
                  "can be null, or a tenure::Optional");
    static_assert(Found != Content::in_std_variant,
                  "tenure: a std::variant cannot hold a Ref. Use a tenure::Variant");
    static_assert(Found != Content::in_std_container,
                  "tenure: a collector cannot see the Refs in a standard container. Use a "
                  "tenure::Vector, Deque, HashMap, HashSet, Map or Set, or an array from "
                  "tenure::make_array<Ref<T>>(n)");
    static_assert(Found != Content::in_smart_pointer,
                  "tenure: a collector cannot see the Refs behind a std::unique_ptr, shared_ptr or "
                  "weak_ptr. Make the target with tenure::make, and hold it in a tenure::Ref<T>");
    static_assert(Found != Content::in_std_class,
                  "tenure: a collector cannot see the Refs in this standard class. Keep them in "
                  "members of your own type; for a std::atomic, use tenure::AtomicRef<T>");
}

} // namespace tenure::detail
