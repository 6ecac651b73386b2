/* Works out which variable a name means. */

#include "compiler.h"

enum { NOT_FOUND = -1 };

void begin_scope(Compiler* compiler) { compiler->scope++; }

void end_scope(Compiler* compiler) {
    /* The first local is the callee or the receiver, and is in no scope that ends. */
    while (compiler->locals[compiler->local_count - 1].scope == compiler->scope) {
        const Local* local = &compiler->locals[--compiler->local_count];
        emit(compiler, local->is_captured ? OP_CLOSE_UPVALUE : OP_POP);
    }
    compiler->scope--;
}

void add_local(Compiler* compiler, Text name) {
    if (compiler->local_count == OPERAND_VALUES) {
        error_at_last(compiler->parser, "Too many local variables in function.");
        return;
    }
    compiler->locals[compiler->local_count++] = (Local){.name = name, .scope = compiler->scope};
}

static int find_local(const Compiler* compiler, Text name) {
    int index = compiler->local_count - 1;
    while (index != NOT_FOUND && !is_same_text(compiler->locals[index].name, name)) {
        index--;
    }
    return index;
}

void declare_if_local(Compiler* compiler, Text name) {
    if (compiler->scope == 0) {
        return;
    }
    const int namesake = find_local(compiler, name);
    if (namesake != NOT_FOUND && compiler->locals[namesake].scope == compiler->scope) {
        error_at_last(compiler->parser, "Already a variable with this name in this scope.");
    }
    add_local(compiler, name);
}

void mark_last_local_ready(Compiler* compiler) {
    compiler->locals[compiler->local_count - 1].is_ready = true;
}

static int use_local(Compiler* compiler, Text name) {
    const int index = find_local(compiler, name);
    if (index != NOT_FOUND && !compiler->locals[index].is_ready) {
        error_at_last(compiler->parser, "Can't read local variable in its own initializer.");
    }
    return index;
}

static int add_capture(Compiler* compiler, bool is_local, int outer_index) {
    for (int index = 0; index < compiler->capture_count; index++) {
        const Capture known = compiler->captures[index];
        if (known.is_local == is_local && known.index == outer_index) {
            return index;
        }
    }
    if (compiler->capture_count == OPERAND_VALUES) {
        error_at_last(compiler->parser, "Too many closure variables in function.");
        return 0;
    }
    compiler->captures[compiler->capture_count] = (Capture){is_local, (uint8_t)outer_index};
    return compiler->capture_count++;
}

/* Every function between the variable's own and this one captures it too. */
static int use_upvalue(Compiler* compiler, Text name) {
    Compiler* outer = compiler->enclosing;
    if (!outer) {
        return NOT_FOUND;
    }
    const int local = use_local(outer, name);
    if (local != NOT_FOUND) {
        outer->locals[local].is_captured = true;
        return add_capture(compiler, true, local);
    }
    const int upvalue = use_upvalue(outer, name);
    return upvalue == NOT_FOUND ? NOT_FOUND : add_capture(compiler, false, upvalue);
}

Variable resolve(Compiler* compiler, Text name) {
    const int local = use_local(compiler, name);
    if (local != NOT_FOUND) {
        return (Variable){OP_GET_LOCAL, OP_SET_LOCAL, local};
    }
    const int upvalue = use_upvalue(compiler, name);
    if (upvalue != NOT_FOUND) {
        return (Variable){OP_GET_UPVALUE, OP_SET_UPVALUE, upvalue};
    }
    return (Variable){OP_GET_GLOBAL, OP_SET_GLOBAL, add_string(compiler, name)};
}

void emit_get(Compiler* compiler, Text name) {
    const Variable variable = resolve(compiler, name);
    emit_with(compiler, variable.get, variable.operand);
}
