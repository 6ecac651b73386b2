#pragma once

#include "leaks/hprof_writer.hpp"

// How a C++ type is shown to a heap-dump reader, which knows only Java's objects and arrays.

namespace tenure::detail::hprof {

/// The classes that readers insist on. A class's id is eight times its number.
enum class JavaClass : std::uint8_t {
    none,
    object,
    class_class,
    string,
    class_loader,
    system,
    properties,
    reference,
    weak_reference,
    soft_reference,
    phantom_reference,
    final_reference,
    object_array,
    first_number_array,
};

// Ids that are not addresses lie far below any heap.
inline Id id_of(JavaClass type) { return 8 * static_cast<Id>(type); }
inline constexpr Id properties_id = 0x800;
inline constexpr Id properties_table_id = 0x808;
inline Id class_id(std::size_t type) { return 0x1000 + 16 * type; }
inline Id element_class_id(std::size_t type) { return class_id(type) + 8; }
inline Id holder_class_id(std::size_t number) { return class_id(max_types + number); }
inline Id holder_id(std::size_t number) { return holder_class_id(number) + 8; }

/// One field of a class in the dump.
struct Column {
    enum class Source {
        value,      ///< at `offset`
        bytes,      ///< an array of the `size` bytes from `offset`
        references, ///< an array of all references
        entries,    ///< an array of a WeakMap's entries
        elements,   ///< the bytes of an array's elements
        slots,      ///< an array of what its elements refer to
    };

    Source source = Source::value;
    FieldKind kind = FieldKind::reference;
    std::size_t offset = 0;
    std::size_t size = 0;
    std::string_view name; ///< if it is empty, the offset serves
    bool is_narrow = false;
};

struct TypeView {
    enum class Form { instance, number_array, reference_array, struct_array };

    [[nodiscard]] Form form() const {
        if (info->element_bytes == 0 || info->defined != nullptr) {
            return Form::instance;
        }
        if (info->fields.size() == 1 && info->fields[0].name.empty() &&
            bytes_of(info->fields[0]) == info->element_bytes) {
            return info->reference_offsets.empty() ? Form::number_array : Form::reference_array;
        }
        return info->reference_offsets.empty() ? Form::instance : Form::struct_array;
    }

    [[nodiscard]] bool has_referent() const { return base != JavaClass::object; }

    /// Calls `visit(const Column&)` for the fields of an instance, or of a struct array's element.
    template <class Visit>
    void for_each_column(Visit&& visit) const {
        using enum Column::Source;
        const bool only_elements = info->element_bytes != 0 && info->defined == nullptr;
        const std::size_t size = only_elements ? info->element_bytes : info->bytes;
        if (only_elements && info->reference_offsets.empty()) {
            visit(Column{value, FieldKind::int64, 0, 0, "size"});
            visit(Column{elements, FieldKind::reference, info->bytes, 0, "elements"});
        } else if (info->fields.size() >= max_named_fields) {
            visit(Column{references, FieldKind::reference, 0, 0, "references"});
            visit(Column{bytes, FieldKind::reference, 0, size, "bytes"});
        } else {
            std::size_t end = 0;
            for (const NamedField& field : info->fields) {
                for_each_plain_column({end, field.offset}, visit);
                if (!is_entry || field.offset != 0) {
                    visit(Column{value, field.kind, field.offset, 0, field.name, field.is_narrow});
                }
                end = field.offset + bytes_of(field);
            }
            for_each_plain_column({end, size}, visit);
        }
        if (info->element_bytes != 0 && !only_elements) {
            visit(Column{info->has_slot_elements ? slots : elements, FieldKind::reference,
                         info->bytes, 0, "elements"});
        }
        if (is_weak_map) {
            visit(Column{entries, FieldKind::reference, 0, 0, "entries"});
        }
    }

    /// With the referent.
    [[nodiscard]] std::size_t instance_bytes() const {
        std::size_t bytes = has_referent() ? id_bytes : 0;
        for_each_column([&](const Column& column) { bytes += bytes_of(column.kind); });
        return bytes;
    }

    const TypeInfo* info = nullptr; ///< null if the dump has no object of the type
    /// Readers take an edge for weak if it is the field `referent` of a java.lang.ref superclass.
    JavaClass base = JavaClass::object;
    bool is_weak_map = false;
    bool is_entry = false; ///< of a WeakMap: its key, which comes first, is the referent

private:
    /// The types of members that are not listed are unknown, so they are shown as integers.
    template <class Visit>
    static void for_each_plain_column(Span gap, Visit& visit) {
        constexpr std::size_t max_integer_bytes = 128;
        if (gap.start + max_integer_bytes < gap.end) {
            visit(Column{Column::Source::bytes, FieldKind::reference, gap.start, gap.size(), {}});
            return;
        }
        using enum FieldKind;
        while (gap.start < gap.end) {
            for (const FieldKind kind : {int64, int32, int16, int8}) {
                if (gap.start % bytes_of(kind) == 0 && bytes_of(kind) <= gap.size()) {
                    visit(Column{Column::Source::value, kind, gap.start, 0, {}});
                    gap.start += bytes_of(kind);
                    break;
                }
            }
        }
    }
};

} // namespace tenure::detail::hprof
