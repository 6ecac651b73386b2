#pragma once

#include "field_list.hpp"

#include <map>
#include <set>

namespace tenure::check {

/// Something found inside a type.
struct Part {
    QualType type;
    const FieldDecl* member = nullptr; ///< the innermost of the user's that holds it, if any

    explicit operator bool() const { return !type.isNull(); }
};

/// The first of each kind of thing that a type has in its own bytes.
struct Contents {
    Part pointer;  ///< or a reference or an iterator, whose type shows that its target is managed
    Part ref;      ///< anything that a collector must trace
    Part root;     ///< also in memory that the type owns
    Part function; ///< a std::function, likewise
    bool has_address = false; ///< a pointer or a view of any kind
};

/// Infers which types are managed, since nothing marks them, and what each type holds.
class Types {
public:
    explicit Types(const Unit& unit);

    /// Objects of it are in the managed heap, so its members must follow the heap's rules.
    [[nodiscard]] bool lives_in_heap(Record record) const;
    /// A pointer to it is taken to point into the managed heap, wherever it came from.
    bool is_managed(QualType type);
    [[nodiscard]] bool is_immovable(Record record) const;
    [[nodiscard]] const FieldList* field_list(Record record) const;

    Contents contents(QualType type);

private:
    void learn_from(QualType type);
    void learn_from(const CallExpr* call);
    void add_native(QualType type);
    [[nodiscard]] bool derives_from_target(Record record) const;
    bool holds_ref(QualType type);
    Contents contents_of_record(Record record, QualType type);

    std::map<Record, FieldList> field_lists_;
    std::set<Record> learnt_;
    std::set<Record> made_;     ///< by make
    std::set<Record> pinned_;   ///< by make_pinned or make_immortal
    std::set<Record> targets_;  ///< of a handle, or made in either way
    std::set<Record> bases_;    ///< of a target
    std::set<Record> elements_; ///< of Tenure's containers
    std::set<Record> native_;   ///< seen outside the heap, with their bases
    std::set<Record> immovable_;
    std::map<Record, Contents> contents_;
    std::map<Record, bool> holds_ref_;
};

} // namespace tenure::check
