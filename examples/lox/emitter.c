/* Builds a function's bytecode and constants. */

#include "compiler.h"

enum { FIRST_CODE_CAPACITY = 128 };

#define OP_HEIGHT_CHANGE(op, height_change) height_change,
static const int height_changes[] = {FOR_EACH_OP(OP_HEIGHT_CHANGE)};

void change_height(Compiler* compiler, int change) {
    compiler->height += change;
    if (compiler->height > compiler->max_height) {
        compiler->max_height = compiler->height;
    }
}

/* Arrays of numbers have no slots, so memcpy() may copy them. */
static void grow_code(Compiler* compiler) {
    const size_t length = compiler->code_length;
    const size_t capacity = length ? 2 * length : FIRST_CODE_CAPACITY;
    Code* code = new_array(types.code, capacity);
    Lines* lines = new_array(types.lines, capacity);
    if (length) {
        memcpy(code->bytes, compiler->code->bytes, length);
        memcpy(lines->numbers, compiler->lines->numbers, length * sizeof lines->numbers[0]);
    }
    compiler->code = code;
    compiler->lines = lines;
}

void emit_byte(Compiler* compiler, int byte) {
    if (!compiler->code || compiler->code_length == compiler->code->length) {
        grow_code(compiler);
    }
    compiler->code->bytes[compiler->code_length] = (uint8_t)byte;
    compiler->lines->numbers[compiler->code_length] = compiler->parser->last.line;
    compiler->code_length++;
}

void emit(Compiler* compiler, Op op) {
    emit_byte(compiler, op);
    change_height(compiler, height_changes[op]);
}

void emit_with(Compiler* compiler, Op op, int operand) {
    emit(compiler, op);
    emit_byte(compiler, operand);
}

void emit_default_return(Compiler* compiler) {
    if (compiler->role == ROLE_INITIALIZER) {
        emit_with(compiler, OP_GET_LOCAL, 0);
    } else {
        emit(compiler, OP_NIL);
    }
    emit(compiler, OP_RETURN);
}

Jump emit_jump(Compiler* compiler, Op op) {
    emit_with(compiler, op, 0);
    emit_byte(compiler, 0);
    return (Jump){compiler->code_length, compiler->height};
}

static void set_distance(Compiler* compiler, Jump jump, size_t distance, const char* if_too_far) {
    if (distance > MAX_DISTANCE) {
        error_at_last(compiler->parser, if_too_far);
    }
    const uint16_t operand = (uint16_t)distance;
    memcpy(&compiler->code->bytes[jump.end - sizeof operand], &operand, sizeof operand);
}

/* Makes the jump lead to the next instruction. */
void land(Compiler* compiler, Jump jump) {
    set_distance(compiler, jump, compiler->code_length - jump.end, "Too much code to jump over.");
    compiler->height = jump.height;
}

void emit_jump_back(Compiler* compiler, size_t target) {
    const Jump jump = emit_jump(compiler, OP_JUMP_BACK);
    set_distance(compiler, jump, jump.end - target, "Loop body too large.");
}

int add_constant(Compiler* compiler, tenure_value value) {
    if (compiler->constant_count == OPERAND_VALUES) {
        error_at_last(compiler->parser, "Too many constants in one chunk.");
        return 0;
    }
    compiler->constants[compiler->constant_count] = value;
    return compiler->constant_count++;
}

int add_string(Compiler* compiler, Text text) {
    const tenure_string* string = checked(tenure_intern(text.start, text.length));
    return add_constant(compiler, tenure_from_object(string));
}

Function* finish_function(Compiler* compiler) {
    emit_default_return(compiler);
    Function* function = new_array(types.function, 2 * (size_t)compiler->constant_count);
    tenure_store(&function->name, compiler->name);
    tenure_store(&function->code, compiler->code);
    tenure_store(&function->lines, compiler->lines);
    function->arity = compiler->arity;
    function->capture_count = compiler->capture_count;
    function->frame_size = compiler->max_height;
    for (int index = 0; index < compiler->constant_count; index++) {
        Constant* constant = &function->constants[index];
        tenure_store_value(&constant->value, compiler->constants[index]);
        tenure_string* string = as_string(compiler->constants[index]);
        if (string) {
            tenure_store_value(&constant->hash, tenure_from_integer(name_of(string).hash));
        }
    }
    return function;
}
