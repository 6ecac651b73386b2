#ifndef LOX_COMPILER_H
#define LOX_COMPILER_H

/* A compiler of one pass, from tokens straight to bytecode. */

#include "bytecode.h"
#include "parser.h"
#include "table.h"

/* Reports the errors and gives up if there are any. */
Function* compile(const char* source);

/* The rest is for the compiler's own files. */

typedef enum Role { ROLE_SCRIPT, ROLE_FUNCTION, ROLE_METHOD, ROLE_INITIALIZER } Role;
typedef enum Context { OUTSIDE_CLASS, IN_BASE_CLASS, IN_SUBCLASS } Context;

typedef struct Local {
    Text name;
    int scope;
    bool is_ready; /* its initializer has ended */
    bool is_captured;
} Local;

/* A local or an upvalue of the enclosing function. */
typedef struct Capture {
    bool is_local;
    uint8_t index;
} Capture;

/* The state of one function's compilation. It is always a local, which is why it can hold managed
 * pointers and values as they are. */
typedef struct Compiler {
    struct Compiler* enclosing;
    Parser* parser;
    Role role;
    Context context;
    tenure_string* name;
    int arity;

    Code* code;
    Lines* lines;
    size_t code_length;
    int height; /* of the stack at this point of the code */
    int max_height;

    int scope; /* 0 for globals */
    int constant_count;
    int local_count;
    int capture_count;
    tenure_value constants[OPERAND_VALUES];
    Local locals[OPERAND_VALUES];
    Capture captures[OPERAND_VALUES];
} Compiler;

/* emitter.c */

typedef struct Jump {
    size_t end;
    int height;
} Jump;

void change_height(Compiler* compiler, int change);
void emit_byte(Compiler* compiler, int byte);
void emit(Compiler* compiler, Op op);
void emit_with(Compiler* compiler, Op op, int operand);
void emit_default_return(Compiler* compiler);
Jump emit_jump(Compiler* compiler, Op op);
void land(Compiler* compiler, Jump jump);
void emit_jump_back(Compiler* compiler, size_t target);
int add_constant(Compiler* compiler, tenure_value value);
int add_string(Compiler* compiler, Text text);
Function* finish_function(Compiler* compiler);

/* scopes.c */

typedef struct Variable {
    Op get;
    Op set;
    int operand;
} Variable;

void begin_scope(Compiler* compiler);
void end_scope(Compiler* compiler);
void add_local(Compiler* compiler, Text name);
void declare_if_local(Compiler* compiler, Text name);
void mark_last_local_ready(Compiler* compiler);
Variable resolve(Compiler* compiler, Text name);
void emit_get(Compiler* compiler, Text name);

/* expressions.c, statements.c and declarations.c */

void expression(Compiler* compiler);
void statement(Compiler* compiler);
void rest_of_block(Compiler* compiler);
void declaration(Compiler* compiler);
void var_declaration(Compiler* compiler);

#endif
