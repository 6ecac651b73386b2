#ifndef LOX_VM_H
#define LOX_VM_H

/* The virtual machine. Each Lox call is a C call, and all of its state is in C locals, where Tenure
 * finds managed pointers by itself. So nothing here registers a root, or takes a barrier to push.
 */

#include "table.h"

/* Reports a runtime error and gives up if there is one. */
void run_script(Function* script);

/* The rest is for the machine's own files. */

typedef struct Vm {
    Table* globals;
    Name init;
} Vm;

typedef struct Frame {
    Vm* vm;
    const struct Frame* caller; /* NULL in the frame that calls the script */
    Function* function;
    const uint8_t* instruction; /* points into a Code, which therefore does not move */
    Upvalue* open_upvalues;     /* the highest in the frame first */
    int depth;
    int total_size; /* of this frame and its callers */
} Frame;

/* In these, `callee` points to a value on the caller's stack, and `count` arguments follow it. They
 * take all of those, leave nil in their place, and return the result. */

/* vm.c */
tenure_value execute(const Frame* caller, Closure* closure, tenure_value* callee, int count);

/* calls.c */
tenure_value call_value(const Frame* frame, tenure_value* callee, int count);
tenure_value invoke(const Frame* frame, Name name, tenure_value* callee, int count);
Closure* find_method(const Frame* frame, Class* class, Name name);
tenure_value bind_method(const Frame* frame, Class* class, Name name, tenure_value receiver);
tenure_value get_property(const Frame* frame, tenure_value receiver, Name name);
void set_property(const Frame* frame, tenure_value receiver, Name name, tenure_value value);

__attribute__((format(printf, 2, 3))) _Noreturn void runtime_error(const Frame* frame,
                                                                   const char* format, ...);

/* closures.c */
Closure* new_closure(Function* function);
Upvalue* capture(Frame* frame, tenure_value* local);
void close_upvalues(Frame* frame, const tenure_value* lowest);

static inline tenure_value get_upvalue(Upvalue* upvalue) {
    return upvalue->in_frame ? *upvalue->in_frame : tenure_load_value(&upvalue->closed);
}

static inline void set_upvalue(Upvalue* upvalue, tenure_value value) {
    if (upvalue->in_frame) {
        *upvalue->in_frame = value;
    } else {
        tenure_store_value(&upvalue->closed, value);
    }
}

#endif
