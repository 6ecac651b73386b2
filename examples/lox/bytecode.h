#ifndef LOX_BYTECODE_H
#define LOX_BYTECODE_H

/* The instructions of a stack machine. Each is as long as in clox, so that the same jumps are too
 * far. A distance takes two bytes, and any other operand one. */

/* Each row gives the change in the height of the stack, besides the arguments that a call takes. */
#define FOR_EACH_OP(OP)                                                                            \
    OP(OP_CONSTANT, +1) /* constant */                                                             \
    OP(OP_NIL, +1)                                                                                 \
    OP(OP_TRUE, +1)                                                                                \
    OP(OP_FALSE, +1)                                                                               \
    OP(OP_POP, -1)                                                                                 \
    OP(OP_GET_LOCAL, +1)     /* local */                                                           \
    OP(OP_SET_LOCAL, 0)      /* local */                                                           \
    OP(OP_GET_UPVALUE, +1)   /* upvalue */                                                         \
    OP(OP_SET_UPVALUE, 0)    /* upvalue */                                                         \
    OP(OP_DEFINE_GLOBAL, -1) /* name */                                                            \
    OP(OP_GET_GLOBAL, +1)    /* name */                                                            \
    OP(OP_SET_GLOBAL, 0)     /* name */                                                            \
    OP(OP_GET_PROPERTY, 0)   /* name */                                                            \
    OP(OP_SET_PROPERTY, -1)  /* name */                                                            \
    OP(OP_GET_SUPER, -1)     /* name */                                                            \
    OP(OP_EQUAL, -1)                                                                               \
    OP(OP_GREATER, -1)                                                                             \
    OP(OP_LESS, -1)                                                                                \
    OP(OP_ADD, -1)                                                                                 \
    OP(OP_SUBTRACT, -1)                                                                            \
    OP(OP_MULTIPLY, -1)                                                                            \
    OP(OP_DIVIDE, -1)                                                                              \
    OP(OP_NOT, 0)                                                                                  \
    OP(OP_NEGATE, 0)                                                                               \
    OP(OP_PRINT, -1)                                                                               \
    OP(OP_JUMP, 0)          /* distance */                                                         \
    OP(OP_JUMP_IF_FALSE, 0) /* distance */                                                         \
    OP(OP_JUMP_BACK, 0)     /* distance */                                                         \
    OP(OP_CALL, 0)          /* argument count */                                                   \
    OP(OP_INVOKE, 0)        /* name, argument count */                                             \
    OP(OP_INVOKE_SUPER, -1) /* name, argument count */                                             \
    OP(OP_CLOSURE, +1)      /* constant; for each capture, whether it is a local, and its index */ \
    OP(OP_CLOSE_UPVALUE, -1)                                                                       \
    OP(OP_RETURN, -1)                                                                              \
    OP(OP_CLASS, +1) /* name */                                                                    \
    OP(OP_INHERIT, -1)                                                                             \
    OP(OP_METHOD, -1) /* name */

#define OP_ENUMERATOR(op, height_change) op,
typedef enum Op { FOR_EACH_OP(OP_ENUMERATOR) } Op;

enum { OPERAND_VALUES = 256, MAX_ARGUMENTS = 255, MAX_DISTANCE = 65535 };

#endif
