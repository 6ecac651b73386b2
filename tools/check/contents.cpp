// What a type holds.

#include "names.hpp"
#include "types.hpp"

namespace tenure::check {
namespace {

bool is_traced(Record record) {
    return is_tenure(record, "Ref AtomicRef InteriorRef Value Function") ||
           is_managed_container(record);
}

/// Their members say nothing about what they hold. A shared_ptr may be from to_shared, which pins.
bool is_opaque(Record record) {
    return !record->hasDefinition() || in_tenure(record) ||
           is_std(record, "unique_ptr shared_ptr weak_ptr any coroutine_handle") ||
           !native_block_of(record).element.isNull();
}

void take(Part& part, const Part& inner, const FieldDecl* member) {
    if (!part && inner) {
        const bool is_users = member != nullptr && !is_library(member);
        part = {inner.type, inner.member == nullptr && is_users ? member : inner.member};
    }
}

void take_owned(Contents& whole, const Contents& inner, const FieldDecl* member = nullptr) {
    take(whole.root, inner.root, member);
    take(whole.function, inner.function, member);
}

void take_all(Contents& whole, const Contents& inner, const FieldDecl* member = nullptr) {
    take(whole.pointer, inner.pointer, member);
    take(whole.ref, inner.ref, member);
    take_owned(whole, inner, member);
    whole.has_address |= inner.has_address;
}

} // namespace

// Apart from contents(), which asks is_managed(), which asks this.
bool Types::holds_ref(QualType type) {
    const Record record = record_of(type);
    if (record == nullptr) {
        return false;
    }
    const auto [entry, is_new] = holds_ref_.try_emplace(record, is_traced(record));
    if (is_new && !entry->second) {
        std::vector<QualType> parts = alternatives_of(record);
        if (parts.empty() && !is_opaque(record)) {
            for (const CXXBaseSpecifier& base : record->bases()) {
                parts.push_back(base.getType());
            }
            for (const FieldDecl* field : record->fields()) {
                parts.push_back(field->getType());
            }
        }
        entry->second = llvm::any_of(parts, [this](QualType part) { return holds_ref(part); });
    }
    return entry->second;
}

Contents Types::contents(QualType type) {
    Contents found;
    if (type.isNull()) {
        return found;
    }
    type = QualType{type->getBaseElementTypeUnsafe(), 0}.getCanonicalType();
    if (type->isObjectPointerType() || type->isReferenceType()) {
        found.has_address = true;
        if (is_managed(type->getPointeeType())) {
            found.pointer.type = type;
        }
    } else if (const Record record = record_of(type)) {
        // The empty entry ends the recursion of a type that owns others of its kind.
        const auto [entry, is_new] = contents_.try_emplace(record);
        if (is_new) {
            entry->second = contents_of_record(record, type);
        }
        found = entry->second;
    }
    return found;
}

Contents Types::contents_of_record(Record record, QualType type) {
    Contents found;
    const std::vector<QualType> alternatives = alternatives_of(record);
    if (is_traced(record)) {
        found.ref.type = type;
    } else if (is_tenure(record, "Root Pin")) {
        found.root.type = type;
    } else if (is_std(record, "function move_only_function")) {
        found.function.type = type;
    } else if (is_tenure(record, "HashIterator TreeIterator DequeIterator")) {
        found.pointer.type = type;
        found.has_address = true;
    } else if (is_std(record, "unique_ptr")) {
        take_owned(found, contents(type_arguments(record).at(0)));
    } else if (!alternatives.empty()) {
        for (const QualType alternative : alternatives) {
            take_all(found, contents(alternative));
        }
    } else if (is_opaque(record)) {
        take_owned(found, contents(native_block_of(record).element));
    } else {
        for (const CXXBaseSpecifier& base : record->bases()) {
            take_all(found, contents(base.getType()));
        }
        for (const FieldDecl* field : record->fields()) {
            take_all(found, contents(field->getType()), field);
        }
    }
    return found;
}

} // namespace tenure::check
