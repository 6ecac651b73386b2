#include "leaks/hprof_dump.hpp"

#include "leaks/graph_search.hpp"
#include "leaks/hprof_classes.hpp"

namespace tenure::detail {
namespace hprof {
namespace {

/// An object's id is its address. A part that is shown as an object of its own has an unaligned id
/// inside its whole, so no two are the same.
Id part_id(Address whole, const Column& column) {
    return align_up(whole + column.offset, word_bytes) + static_cast<Id>(column.source);
}

Id element_id(Address element) { return element + word_bytes - 1; }

class ObjectWriter {
public:
    ObjectWriter(const HeapGraph& graph, int descriptor)
        : graph_{graph}, alive_{graph, GraphSearch::Paths::forget}, out_{descriptor} {}

    int write(pid_t process) {
        alive_.follow_from_holders();
        find_types();
        write_classes(out_, graph_, types_, process);
        write_holders();
        alive_.for_each_found([&](Object object) {
            if (!out_.has_failed()) {
                write_object(object);
            }
        });
        return out_.finish();
    }

private:
    TypeView& view_of(Object object) { return types_[object.header().type()]; }

    /// Null for what is not in the dump, such as an object that only a weak reference knows.
    [[nodiscard]] Object target_at(Slot slot) const {
        const Object target = graph_.target(slot.get());
        return alive_.has_found(target) ? target : Object{};
    }

    void put_target_at(Address tagged) { out_.put_id(target_at(Slot{tagged}).address()); }

    void find_types() {
        while (types_.size() < type_count()) {
            types_.push_back({});
        }
        alive_.for_each_found([&](Object object) { view_of(object).info = object.layout().info; });
        for (const HeapGraph::CellEnd& end : graph_.cell_ends()) {
            const Cell& cell = *end.cell;
            const Object owner = target_at(&cell.owner);
            if (!owner) {
                continue;
            }
            if (cell.kind == Cell::Kind::soft) {
                view_of(owner).base = JavaClass::soft_reference;
            } else if (cell.kind == Cell::Kind::weak) {
                view_of(owner).base = JavaClass::weak_reference;
            } else if (cell.kind == Cell::Kind::phantom) {
                view_of(owner).base = JavaClass::phantom_reference;
            } else if (const Object entry = target_at(&cell.value)) {
                view_of(owner).is_weak_map = true;
                view_of(entry).is_entry = true;
                view_of(entry).base = JavaClass::weak_reference;
            }
        }
    }

    void write_holders() {
        std::size_t number = 0;
        graph_.for_each_holder([&](const RootHolder& holder) {
            if (!has_own_class(holder)) {
                for (const Object object : holder.objects) {
                    out_.put_root(object.address());
                }
                return;
            }
            out_.put_root(holder_id(number));
            write_references(holder_id(number), holder_class_id(number), holder.objects.size(),
                             [&](std::size_t i) { out_.put_id(holder.objects[i].address()); });
            ++number;
        });
    }

    template <class PutElement>
    void write_references(Id id, Id type, std::size_t length, PutElement put_element) {
        length = out_.begin_references(id, type, length);
        for (std::size_t i = 0; i < length; ++i) {
            put_element(i);
        }
    }

    void write_object(Object object) {
        const std::size_t type = object.header().type();
        const TypeView& view = types_[type];
        const Id id = object.address();
        const auto element = [&](std::size_t index) {
            return id + view.info->bytes + index * view.info->element_bytes;
        };
        switch (view.form()) {
        case TypeView::Form::instance:
            write_instance(id, class_id(type), view, id);
            break;
        case TypeView::Form::number_array:
            out_.put_numbers(id, view.info->fields[0].kind, element(0), object.length());
            break;
        case TypeView::Form::reference_array:
            write_references(id, class_id(type), object.length(), [&](std::size_t i) {
                put_target_at(element(i) + view.info->reference_offsets[0]);
            });
            break;
        case TypeView::Form::struct_array:
            write_references(id, class_id(type), object.length(),
                             [&](std::size_t i) { out_.put_id(element_id(element(i))); });
            for (std::size_t i = 0; i < object.length(); ++i) {
                write_instance(element_id(element(i)), element_class_id(type), view, element(i));
            }
            break;
        }
    }

    void write_instance(Id id, Id type, const TypeView& view, Address data) {
        out_.begin_instance(id, type, view.instance_bytes());
        view.for_each_column([&](const Column& column) {
            if (column.source != Column::Source::value) {
                out_.put_id(part_id(data, column));
            } else if (column.kind == FieldKind::reference) {
                put_target_at(data + column.offset + (column.is_narrow ? narrow_tag : 0));
            } else {
                out_.put_number_at(data + column.offset, column.kind);
            }
        });
        if (view.is_entry) {
            put_target_at(data + view.info->reference_offsets[0]);
        } else if (view.has_referent()) {
            out_.put_id(referent_of(Object{data}).address());
        }
        view.for_each_column([&](const Column& column) { write_part(*view.info, data, column); });
    }

    [[nodiscard]] Object referent_of(Object reference) const {
        for (const HeapGraph::CellEnd& end : graph_.cell_ends(reference)) {
            if (end.cell->kind != Cell::Kind::entry) {
                return target_at(&end.cell->key);
            }
        }
        return {};
    }

    void write_part(const TypeInfo& type, Address data, const Column& column) {
        const Id id = part_id(data, column);
        switch (column.source) {
        case Column::Source::value:
            break;
        case Column::Source::bytes:
            out_.put_numbers(id, FieldKind::int8, data + column.offset, column.size);
            break;
        case Column::Source::elements:
            out_.put_numbers(id, FieldKind::int8, data + column.offset,
                             Object{data}.length() * type.element_bytes);
            break;
        case Column::Source::slots:
            write_references(
                id, id_of(JavaClass::object_array), Object{data}.length(),
                [&](std::size_t i) { put_target_at(data + column.offset + i * word_bytes); });
            break;
        case Column::Source::references:
            write_references(
                id, id_of(JavaClass::object_array), type.reference_offsets.size(),
                [&](std::size_t i) { put_target_at(data + type.reference_offsets[i]); });
            break;
        case Column::Source::entries:
            write_entries(id, Object{data});
            break;
        }
    }

    void write_entries(Id id, Object map) {
        const auto ends = graph_.cell_ends(map);
        write_references(id, id_of(JavaClass::object_array), ends.size(), [&](std::size_t i) {
            // The map may also be a key in another.
            const Cell& cell = *ends[i].cell;
            out_.put_id(target_at(&cell.owner) == map ? target_at(&cell.value).address() : 0);
        });
    }

    const HeapGraph& graph_;
    GraphSearch alive_;
    Writer out_;
    MappedVector<TypeView> types_;
};

} // namespace
} // namespace hprof

int write_hprof(const HeapGraph& graph, pid_t process, int descriptor) {
    return hprof::ObjectWriter{graph, descriptor}.write(process);
}

} // namespace tenure::detail
