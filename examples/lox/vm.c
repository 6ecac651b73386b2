/* The loop that runs one call's bytecode. */

#include "vm.h"

#include "bytecode.h"

/* The second bounds the C stack that frames take. It is four times the stack of clox. */
enum { MAX_DEPTH = 64, MAX_TOTAL_SIZE = 4 * MAX_DEPTH * OPERAND_VALUES };

/* Tenure cannot tell where the top of a Lox stack is, so a value left above it would stay alive. */
static inline tenure_value take(tenure_value* place) {
    const tenure_value value = *place;
    *place = NIL;
    return value;
}

static inline tenure_value constant_at(Function* function, int index) {
    return tenure_load_value(&function->constants[index].value);
}

static inline Name name_at(Function* function, int index) {
    const int64_t hash = tenure_to_integer(tenure_load_value(&function->constants[index].hash));
    return (Name){tenure_to_object(constant_at(function, index)), (uint32_t)hash};
}

/* It counts from the end of the instruction. */
static inline int distance_at(const uint8_t* operand) {
    uint16_t distance;
    memcpy(&distance, operand, sizeof distance);
    return distance;
}

static inline tenure_slot* need_global(const Frame* frame, Name name) {
    tenure_slot* global = table_find(frame->vm->globals, name);
    if (!global) {
        runtime_error(frame, "Undefined variable '%s'.", text_of(name.string));
    }
    return global;
}

static inline double need_operand(const Frame* frame, tenure_value value) {
    double number;
    if (!to_number(value, &number)) {
        runtime_error(frame, "Operands must be numbers.");
    }
    return number;
}

static inline tenure_value add(const Frame* frame, tenure_value left, tenure_value right) {
    double x, y;
    if (to_number(left, &x) && to_number(right, &y)) {
        return from_number(x + y);
    }
    if (!as_string(left) || !as_string(right)) {
        runtime_error(frame, "Operands must be two numbers or two strings.");
    }
    return tenure_from_object(concatenate(tenure_to_object(left), tenure_to_object(right)));
}

static tenure_value negate(const Frame* frame, tenure_value value) {
    double number;
    if (!to_number(value, &number)) {
        runtime_error(frame, "Operand must be a number.");
    }
    return from_number(-number);
}

static tenure_value new_class(const tenure_string* name) {
    Class* class = new_object(types.class);
    tenure_store(&class->name, name);
    return tenure_from_object(class);
}

static void inherit(const Frame* frame, Class* class, tenure_value from) {
    Class* superclass = as_object(from, types.class);
    if (!superclass) {
        runtime_error(frame, "Superclass must be a class.");
    }
    tenure_store(&class->methods, table_copy(tenure_load(&superclass->methods)));
}

static inline Frame enter(const Frame* caller, Function* function, int argument_count) {
    if (argument_count != function->arity) {
        runtime_error(caller, "Expected %d arguments but got %d.", function->arity, argument_count);
    }
    const int total_size = caller->total_size + function->frame_size;
    if (caller->depth == MAX_DEPTH || total_size > MAX_TOTAL_SIZE) {
        runtime_error(caller, "Stack overflow.");
    }
    return (Frame){caller->vm, caller, function, NULL, NULL, caller->depth + 1, total_size};
}

#define ARITHMETIC(from_result, sign)                                                              \
    top--;                                                                                         \
    top[-1] = from_result(need_operand(&frame, top[-1]) sign need_operand(&frame, take(top)))

tenure_value execute(const Frame* caller, Closure* closure, tenure_value* callee, int count) {
    Function* function = tenure_load(&closure->function);
    Frame frame = enter(caller, function, count);

    /* No larger than this function needs, because every collection reads all of it. */
    const int size = function->frame_size;
    tenure_value stack[size];
    for (int index = 0; index < size; index++) {
        stack[index] = index <= count ? take(&callee[index]) : NIL;
    }
    tenure_value* top = &stack[count + 1];
    const uint8_t* next = ((const Code*)tenure_load(&function->code))->bytes;

    for (;;) {
        frame.instruction = next;
        switch ((Op)*next++) {
        case OP_CONSTANT:
            *top++ = constant_at(function, *next++);
            break;
        case OP_NIL:
            *top++ = NIL;
            break;
        case OP_TRUE:
            *top++ = from_bool(true);
            break;
        case OP_FALSE:
            *top++ = from_bool(false);
            break;
        case OP_POP:
            take(--top);
            break;

        case OP_GET_LOCAL:
            *top++ = stack[*next++];
            break;
        case OP_SET_LOCAL:
            stack[*next++] = top[-1];
            break;
        case OP_GET_UPVALUE:
            *top++ = get_upvalue(tenure_load(&closure->upvalues[*next++]));
            break;
        case OP_SET_UPVALUE:
            set_upvalue(tenure_load(&closure->upvalues[*next++]), top[-1]);
            break;
        case OP_DEFINE_GLOBAL:
            frame.vm->globals =
                table_with(frame.vm->globals, name_at(function, *next++), take(--top));
            break;
        case OP_GET_GLOBAL:
            *top++ = tenure_load_value(need_global(&frame, name_at(function, *next++)));
            break;
        case OP_SET_GLOBAL:
            tenure_store_value(need_global(&frame, name_at(function, *next++)), top[-1]);
            break;
        case OP_GET_PROPERTY:
            top[-1] = get_property(&frame, top[-1], name_at(function, *next++));
            break;
        case OP_SET_PROPERTY:
            top--;
            set_property(&frame, top[-1], name_at(function, *next++), *top);
            top[-1] = take(top);
            break;
        case OP_GET_SUPER: {
            Class* superclass = tenure_to_object(take(--top));
            top[-1] = bind_method(&frame, superclass, name_at(function, *next++), top[-1]);
            break;
        }

        case OP_EQUAL:
            top--;
            top[-1] = from_bool(is_equal(top[-1], take(top)));
            break;
        case OP_GREATER:
            ARITHMETIC(from_bool, >);
            break;
        case OP_LESS:
            ARITHMETIC(from_bool, <);
            break;
        case OP_ADD:
            top--;
            top[-1] = add(&frame, top[-1], take(top));
            break;
        case OP_SUBTRACT:
            ARITHMETIC(from_number, -);
            break;
        case OP_MULTIPLY:
            ARITHMETIC(from_number, *);
            break;
        case OP_DIVIDE:
            ARITHMETIC(from_number, /);
            break;
        case OP_NOT:
            top[-1] = from_bool(!is_truthy(top[-1]));
            break;
        case OP_NEGATE:
            top[-1] = negate(&frame, top[-1]);
            break;
        case OP_PRINT:
            print_line(take(--top));
            break;

        case OP_JUMP:
            next += 2 + distance_at(next);
            break;
        case OP_JUMP_IF_FALSE:
            next += 2 + (is_truthy(top[-1]) ? 0 : distance_at(next));
            break;
        case OP_JUMP_BACK:
            next += 2 - distance_at(next);
            break;
        case OP_CALL:
            top -= *next;
            top[-1] = call_value(&frame, top - 1, *next++);
            break;
        case OP_INVOKE:
            top -= next[1];
            top[-1] = invoke(&frame, name_at(function, next[0]), top - 1, next[1]);
            next += 2;
            break;
        case OP_INVOKE_SUPER: {
            Class* superclass = tenure_to_object(take(--top));
            Closure* method = find_method(&frame, superclass, name_at(function, next[0]));
            top -= next[1];
            top[-1] = execute(&frame, method, top - 1, next[1]);
            next += 2;
            break;
        }
        case OP_RETURN:
            close_upvalues(&frame, stack);
            return top[-1];

        case OP_CLOSURE: {
            Closure* made = new_closure(tenure_to_object(constant_at(function, *next++)));
            for (size_t index = 0; index < made->upvalue_count; index++, next += 2) {
                tenure_store(&made->upvalues[index],
                             next[0] ? capture(&frame, &stack[next[1]])
                                     : tenure_load(&closure->upvalues[next[1]]));
            }
            *top++ = tenure_from_object(made);
            break;
        }
        case OP_CLOSE_UPVALUE:
            close_upvalues(&frame, --top);
            take(top);
            break;
        case OP_CLASS:
            *top++ = new_class(name_at(function, *next++).string);
            break;
        case OP_INHERIT:
            top--;
            inherit(&frame, tenure_to_object(take(top)), top[-1]);
            break;
        case OP_METHOD: {
            Class* class = tenure_to_object(top[-2]);
            table_put(&class->methods, name_at(function, *next++), take(--top));
            break;
        }
        }
    }
}
