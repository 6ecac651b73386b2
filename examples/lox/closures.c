/* Moves captured variables from the C stack to the heap. */

#include "vm.h"

Closure* new_closure(Function* function) {
    Closure* closure = new_array(types.closure, (size_t)function->capture_count);
    tenure_store(&closure->function, function);
    return closure;
}

/* Closures that capture the same variable share one Upvalue. */
Upvalue* capture(Frame* frame, tenure_value* local) {
    Upvalue* above = NULL;
    Upvalue* below = frame->open_upvalues;
    while (below && below->in_frame > local) {
        above = below;
        below = tenure_load(&below->next_open);
    }
    if (below && below->in_frame == local) {
        return below;
    }
    /* This may collect, but `above` and `below` are locals and stay valid. */
    Upvalue* upvalue = new_object(types.upvalue);
    upvalue->in_frame = local;
    tenure_store(&upvalue->next_open, below);
    if (above) {
        tenure_store(&above->next_open, upvalue);
    } else {
        frame->open_upvalues = upvalue;
    }
    return upvalue;
}

void close_upvalues(Frame* frame, const tenure_value* lowest) {
    while (frame->open_upvalues && frame->open_upvalues->in_frame >= lowest) {
        Upvalue* upvalue = frame->open_upvalues;
        frame->open_upvalues = tenure_load(&upvalue->next_open);
        tenure_store_value(&upvalue->closed, *upvalue->in_frame);
        upvalue->in_frame = NULL;
        /* Or it would keep alive variables that its closures cannot reach. */
        tenure_store(&upvalue->next_open, NULL);
    }
}
