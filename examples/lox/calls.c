/* Calls, properties, and the errors that end a run. */

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "vm.h"

static void print_trace_line(const Frame* frame) {
    const Code* code = tenure_load(&frame->function->code);
    const Lines* lines = tenure_load(&frame->function->lines);
    const tenure_string* name = tenure_load(&frame->function->name);
    fprintf(stderr, "[line %d] in %s%s\n", lines->numbers[frame->instruction - code->bytes],
            name ? text_of(name) : "script", name ? "()" : "");
    tenure_keep(name);
}

void runtime_error(const Frame* frame, const char* format, ...) {
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    for (; frame->caller; frame = frame->caller) {
        print_trace_line(frame);
    }
    give_up(STATUS_RUNTIME_ERROR);
}

static tenure_value construct(const Frame* frame, Class* class, tenure_value* callee, int count) {
    Instance* instance = new_object(types.instance);
    tenure_store(&instance->class, class);
    tenure_slot* init = table_find(tenure_load(&class->methods), frame->vm->init);
    if (init) {
        *callee = tenure_from_object(instance);
        return execute(frame, tenure_to_object(tenure_load_value(init)), callee, count);
    }
    if (count != 0) {
        runtime_error(frame, "Expected 0 arguments but got %d.", count);
    }
    *callee = NIL;
    return tenure_from_object(instance);
}

tenure_value call_value(const Frame* frame, tenure_value* callee, int count) {
    Closure* closure = as_object(*callee, types.closure);
    if (closure) {
        return execute(frame, closure, callee, count);
    }
    Class* class = as_object(*callee, types.class);
    if (class) {
        return construct(frame, class, callee, count);
    }
    BoundMethod* bound = as_object(*callee, types.bound_method);
    if (bound) {
        *callee = tenure_from_object(tenure_load(&bound->receiver));
        return execute(frame, tenure_load(&bound->method), callee, count);
    }
    const Native* native = as_object(*callee, types.native);
    if (!native) {
        runtime_error(frame, "Can only call functions and classes.");
    }
    /* As in clox, it ignores any arguments. */
    for (int index = 0; index <= count; index++) {
        callee[index] = NIL;
    }
    return native->call();
}

Closure* find_method(const Frame* frame, Class* class, Name name) {
    tenure_slot* method = table_find(tenure_load(&class->methods), name);
    if (!method) {
        runtime_error(frame, "Undefined property '%s'.", text_of(name.string));
    }
    return tenure_to_object(tenure_load_value(method));
}

tenure_value bind_method(const Frame* frame, Class* class, Name name, tenure_value receiver) {
    const Closure* method = find_method(frame, class, name);
    BoundMethod* bound = new_object(types.bound_method);
    tenure_store(&bound->receiver, tenure_to_object(receiver));
    tenure_store(&bound->method, method);
    return tenure_from_object(bound);
}

static Instance* need_instance(const Frame* frame, tenure_value value, const char* for_what) {
    Instance* instance = as_object(value, types.instance);
    if (!instance) {
        runtime_error(frame, "Only instances have %s.", for_what);
    }
    return instance;
}

/* Calls a property without making a BoundMethod. */
tenure_value invoke(const Frame* frame, Name name, tenure_value* callee, int count) {
    Instance* instance = need_instance(frame, *callee, "methods");
    tenure_slot* field = table_find(tenure_load(&instance->fields), name);
    if (field) {
        *callee = tenure_load_value(field);
        return call_value(frame, callee, count);
    }
    return execute(frame, find_method(frame, tenure_load(&instance->class), name), callee, count);
}

tenure_value get_property(const Frame* frame, tenure_value receiver, Name name) {
    Instance* instance = need_instance(frame, receiver, "properties");
    tenure_slot* field = table_find(tenure_load(&instance->fields), name);
    return field ? tenure_load_value(field)
                 : bind_method(frame, tenure_load(&instance->class), name, receiver);
}

void set_property(const Frame* frame, tenure_value receiver, Name name, tenure_value value) {
    table_put(&need_instance(frame, receiver, "fields")->fields, name, value);
}

static tenure_value processor_seconds(void) {
    return from_number((double)clock() / CLOCKS_PER_SEC);
}

void run_script(Function* script) {
    Native* native = new_object(types.native);
    native->call = processor_seconds;
    Vm vm = {
        .globals = table_with(NULL, intern_name("clock"), tenure_from_object(native)),
        .init = intern_name("init"),
    };
    const Frame host = {.vm = &vm};
    tenure_value callee = tenure_from_object(new_closure(script));
    call_value(&host, &callee, 0);
}
