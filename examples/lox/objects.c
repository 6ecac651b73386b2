#include "objects.h"

Types types;

/* The arguments after `elements` are the fields. */
#define DEFINE(name, elements, ...)                                                                \
    define(loader, name, elements, (const tenure_field[]){__VA_ARGS__, {NULL, TENURE_NONE}})

/* `fields` is NULL, or ends with one that has no name. */
static const tenure_type* define(tenure_loader* loader, const char* name, tenure_kind elements,
                                 const tenure_field* fields) {
    tenure_type_spec spec = {.name = name, .fields = fields, .elements = elements};
    while (fields && fields[spec.field_count].name) {
        spec.field_count++;
    }
    return checked(tenure_define_type(loader, &spec, NULL));
}

void define_types(tenure_loader* loader) {
    types.box = DEFINE("Box", TENURE_NONE, {"number", TENURE_DOUBLE});
    types.code = define(loader, "Code", TENURE_INT8, NULL);
    types.lines = define(loader, "Lines", TENURE_INT32, NULL);
    types.function = DEFINE("Function", TENURE_VALUE, {"name", TENURE_REF}, {"code", TENURE_REF},
                            {"lines", TENURE_REF}, {"arity", TENURE_INT32},
                            {"capture_count", TENURE_INT32}, {"frame_size", TENURE_INT32});
    types.upvalue = DEFINE("Upvalue", TENURE_NONE, {"in_frame", TENURE_INT64},
                           {"closed", TENURE_VALUE}, {"next_open", TENURE_REF});
    types.closure = DEFINE("Closure", TENURE_REF, {"function", TENURE_REF});
    types.native = DEFINE("Native", TENURE_NONE, {"call", TENURE_INT64});
    types.table = DEFINE("Table", TENURE_VALUE, {"count", TENURE_INT64});
    types.class = DEFINE("Class", TENURE_NONE, {"name", TENURE_REF}, {"methods", TENURE_REF});
    types.instance = DEFINE("Instance", TENURE_NONE, {"class", TENURE_REF}, {"fields", TENURE_REF});
    types.bound_method =
        DEFINE("BoundMethod", TENURE_NONE, {"receiver", TENURE_REF}, {"method", TENURE_REF});
}
