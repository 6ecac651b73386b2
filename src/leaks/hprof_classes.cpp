#include "leaks/hprof_classes.hpp"

#include "os/thread.hpp"

#include <cstdio>

namespace tenure::detail::hprof {
namespace {

struct ClassRecord {
    Id id = 0;
    std::array<std::string_view, 3> name; ///< in parts
    JavaClass base = JavaClass::object;
    const TypeView* columns = nullptr;
    std::string_view field{};        ///< one reference
    std::string_view static_field{}; ///< one that holds the properties
};

std::string_view element_name(std::string_view array) {
    const std::size_t open = array.find('<');
    if (open == std::string_view::npos) {
        return array;
    }
    array = array.substr(open + 1, array.size() - open - 2);
    return array.substr(0, array.find_last_not_of(' ') + 1);
}

/// Readers want all strings, then all class names, then the classes. With no memory to keep them
/// in, the classes are gone through three times, and strings are numbered alike each time.
class ClassWriter {
public:
    ClassWriter(Writer& out, const HeapGraph& graph, std::span<const TypeView> types, pid_t process)
        : out_{out}, graph_{graph}, types_{types}, process_{process} {}

    void write() {
        for_each_class(&ClassWriter::write_strings);
        for_each_class(&ClassWriter::write_name);
        out_.begin(Record::stack_trace, 12);
        out_.put(trace_serial, 4);
        out_.put(0, 8);
        for_each_class(&ClassWriter::write_class);

        // VisualVM looks for the system properties before it answers any query.
        out_.begin_instance(properties_id, id_of(JavaClass::properties), id_bytes);
        out_.put_id(properties_table_id);
        out_.begin_references(properties_table_id, id_of(JavaClass::object_array), 0);
    }

private:
    using Pass = void (ClassWriter::*)(const ClassRecord&);

    void for_each_class(Pass pass) {
        pass_ = pass;
        serial_ = 0;
        visit_java_classes();
        for (std::size_t type = 0; type < types_.size(); ++type) {
            if (types_[type].info != nullptr) {
                visit_type(type);
            }
        }
        std::size_t number = 0;
        graph_.for_each_holder([&](const RootHolder& holder) {
            if (has_own_class(holder)) {
                visit_holder(holder, holder_class_id(number++));
            }
        });
    }

    void visit(const ClassRecord& record) {
        ++serial_;
        (this->*pass_)(record);
    }

    /// The class's name is string 0, and its fields follow.
    [[nodiscard]] Id string_id(std::size_t index) const { return serial_ << 16 | index; }

    void visit_java_classes() {
        using enum JavaClass;
        visit({id_of(object), {"java/lang/Object"}, none});
        visit({id_of(class_class), {"java/lang/Class"}});
        visit({id_of(string), {"java/lang/String"}});
        visit({id_of(class_loader), {"java/lang/ClassLoader"}});
        visit({.id = id_of(system), .name = {"java/lang/System"}, .static_field = "props"});
        visit({.id = id_of(properties), .name = {"java/util/Properties"}, .field = "table"});
        visit({.id = id_of(reference), .name = {"java/lang/ref/Reference"}, .field = "referent"});
        visit({id_of(weak_reference), {"java/lang/ref/WeakReference"}, reference});
        visit({id_of(soft_reference), {"java/lang/ref/SoftReference"}, reference});
        visit({id_of(phantom_reference), {"java/lang/ref/PhantomReference"}, reference});
        visit({id_of(final_reference), {"java/lang/ref/FinalReference"}, reference});
        visit({id_of(object_array), {"[Ljava/lang/Object;"}});
        Id id = id_of(first_number_array);
        for (const std::string_view name : {"[B", "[S", "[I", "[J", "[F", "[D", "[C", "[Z"}) {
            visit({std::exchange(id, id + 8), {name}});
        }
    }

    void visit_type(std::size_t type) {
        const TypeView& view = types_[type];
        const std::string_view name = view.info->name;
        switch (view.form()) {
        case TypeView::Form::instance:
            visit({class_id(type), {name}, view.base, &view});
            break;
        case TypeView::Form::struct_array:
            visit({element_class_id(type), {element_name(name), " (element)"}, view.base, &view});
            [[fallthrough]];
        case TypeView::Form::reference_array:
            visit({class_id(type), {"[L", element_name(name), ";"}});
            break;
        case TypeView::Form::number_array:
            break;
        }
    }

    void visit_holder(const RootHolder& holder, Id id) {
        if (holder.kind == RootPath::Start::root) {
            visit({id, {"[LRoot \"", holder.name, "\";"}});
        } else if (holder.kind == RootPath::Start::stack) {
            std::array<char, 64> thread{};
            std::snprintf(thread.data(), thread.size(), "\"%s\" (id %d)",
                          os::thread_name(process_, holder.thread).data(), holder.thread);
            visit({id, {"[Lstack of thread ", thread.data(), ";"}});
        } else if (holder.kind == RootPath::Start::native_block) {
            visit({id, {"[Lscanned ", holder.name, ";"}});
        } else if (holder.kind == RootPath::Start::global) {
            visit({id, {"[Lglobal ", holder.name, ";"}});
        } else if (holder.kind == RootPath::Start::fiber_or_pin) {
            visit({id, {"[L", "sleeping fibers and pins", ";"}});
        } else {
            const bool finalizers = holder.kind == RootPath::Start::finalizer_queue;
            visit({id, {"[L", finalizers ? "finalizer queue" : "pending references", ";"}});
        }
    }

    template <class Visit>
    static void for_each_field(const ClassRecord& record, Visit visit) {
        if (record.columns != nullptr) {
            record.columns->for_each_column(visit);
        } else if (!record.field.empty()) {
            visit(Column{.name = record.field});
        }
    }

    void write_strings(const ClassRecord& record) {
        std::size_t index = 0;
        out_.put_string(string_id(index++), {record.name[0], record.name[1], record.name[2]});
        if (!record.static_field.empty()) {
            out_.put_string(string_id(index++), {record.static_field});
        }
        for_each_field(record, [&](const Column& column) {
            std::array<char, 32> by_offset{};
            std::snprintf(by_offset.data(), by_offset.size(), "data@%zu", column.offset);
            out_.put_string(string_id(index++),
                            {column.name.empty() ? by_offset.data() : column.name});
        });
    }

    void write_name(const ClassRecord& record) {
        out_.begin(Record::load_class, 2 * id_bytes + 8);
        out_.put(serial_, 4);
        out_.put_id(record.id);
        out_.put(trace_serial, 4);
        out_.put_id(string_id(0));
    }

    void write_class(const ClassRecord& record) {
        const std::size_t statics = record.static_field.empty() ? 0 : 1;
        std::size_t fields = 0;
        std::size_t bytes = record.base >= JavaClass::reference ? id_bytes : 0;
        for_each_field(record, [&](const Column& column) {
            ++fields;
            bytes += bytes_of(column.kind);
        });
        out_.begin(Item::class_dump,
                   7 * id_bytes + 14 + statics * (2 * id_bytes + 1) + fields * (id_bytes + 1));
        out_.put_id(record.id);
        out_.put(trace_serial, 4);
        out_.put_id(id_of(record.base));
        for (int unused = 0; unused < 5; ++unused) {
            out_.put_id(0); // the loader, signers, protection domain, and two that are reserved
        }
        out_.put(bytes, 4);
        out_.put(0, 2); // constants
        std::size_t index = 1;
        out_.put(statics, 2);
        if (statics != 0) {
            out_.put_id(string_id(index++));
            out_.put(type_code(FieldKind::reference), 1);
            out_.put_id(properties_id);
        }
        out_.put(fields, 2);
        for_each_field(record, [&](const Column& column) {
            out_.put_id(string_id(index++));
            out_.put(type_code(column.kind), 1);
        });
        out_.begin(Item::class_root, id_bytes);
        out_.put_id(record.id);
    }

    Writer& out_;
    const HeapGraph& graph_;
    const std::span<const TypeView> types_;
    const pid_t process_;
    Pass pass_ = nullptr;
    Id serial_ = 0;
};

} // namespace

void write_classes(Writer& out, const HeapGraph& graph, std::span<const TypeView> types,
                   pid_t process) {
    ClassWriter{out, graph, types, process}.write();
}

} // namespace tenure::detail::hprof
