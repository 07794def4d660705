/* The typed tree. Every conversion is a node, every condition is a bool, and nothing in it depends
 * on the source's language: the front end has already spelled out rules such as masked shifts.
 *
 * Of C++ nothing is left. A reference is a pointer, a method is a function that takes one, and a
 * template is its instances. From CUDA, only variables and the kernel's own pointers (KR_GLOBAL)
 * name an address space; other pointers may lead anywhere. Each __shared__ variable is static and
 * KR_LOCAL, wherever it was declared. */
#ifndef KR_LANG_TREE_TREE_H
#define KR_LANG_TREE_TREE_H

#include "lang/tree/types.h"

typedef enum {
    KR_EXPR_INTEGER, /* `integer`, extended to 64 bits by its type's sign; or the null pointer */
    KR_EXPR_REAL,    /* `real` */
    KR_EXPR_SYMBOL,
    KR_EXPR_UNARY,       /* `op` is - ~ or ! */
    KR_EXPR_BINARY,      /* `op` includes && || and the comma */
    KR_EXPR_ASSIGN,      /* with an `op`, target = (operation_type)target op value */
    KR_EXPR_STEP,        /* ++ or --, whose `op` is + or - */
    KR_EXPR_CONDITIONAL, /* by component when the condition is a vector */
    KR_EXPR_CONVERT,     /* to a type of the same width */
    KR_EXPR_SPLAT,       /* a vector from one value of its component's type */
    KR_EXPR_BITCAST,
    KR_EXPR_LIST,  /* a vector from its parts; an array or struct from its leading parts */
    KR_EXPR_INDEX, /* of an array or a pointer */
    KR_EXPR_MEMBER,
    KR_EXPR_SWIZZLE, /* the components `lanes` */
    KR_EXPR_DEREFERENCE,
    KR_EXPR_ADDRESS,
    KR_EXPR_DECAY, /* an array as a pointer to its first element */
    KR_EXPR_CALL,
    KR_EXPR_BUILTIN, /* for the generic type `operation_type`; lowering removes these */
    KR_EXPR_NATIVE,  /* the target's own words, `text`, where $0 is the first operand */
    KR_EXPR_PACKED,  /* what lies at a byte offset in `symbol`; only while pointers are lowered */
} kr_expr_kind;

typedef struct kr_expr {
    kr_expr_kind kind;
    uint16_t depth;
    bool has_effects;
    bool is_implicit : 1;    /* a conversion that C and C++ make unasked */
    bool is_postfix : 1;     /* of a step */
    bool stores_operand : 1; /* a native that changes its first operand */
    const kr_type *type;
    kr_place place;
    struct kr_expr **operands;
    size_t count;
    const char *op;
    const char *text; /* a literal's digits as written, or NULL */
    const kr_type *operation_type;
    union {
        uint64_t integer;
        double real;
        struct kr_symbol *symbol;
        struct kr_function *function;
        const struct kr_builtin *builtin;
        const kr_member *member;
        uint8_t lanes[KR_MAX_SOURCE_WIDTH];
    };
} kr_expr;

typedef enum {
    KR_SYMBOL_VARIABLE,
    KR_SYMBOL_ENUMERATOR,
} kr_symbol_kind;

typedef struct kr_symbol {
    kr_symbol_kind kind;
    const char *name;
    const char *spelling; /* in the output */
    const kr_type *type;
    kr_place place;
    uint32_t alignment_bytes; /* that an attribute asks for, or 0 */
    kr_expr *value;           /* of a constant, folded to literals */
    struct kr_symbol *origin; /* what it is a copy of, or NULL */
    size_t index;             /* among its function's variables */
    unsigned visit;
    bool is_static;    /* is declared at file scope in the output */
    bool is_interface; /* is declared with the kernel's arguments */

    /* A static that the host may fill and read: __device__ (KR_GLOBAL) or __constant__
     * (KR_CONSTANT). Its `name` has its namespace, and its `value` is only the one it starts with.
     */
    bool is_module_variable;

    /* The one static KR_LOCAL array, of no length, that is all of a program's extern __shared__
     * arrays. It has the elements of the first, and those of another type are casts of it. */
    bool is_extern_shared;
    const char *size_macro; /* stands for its bytes, where the port's reader chooses them */
    bool is_reference;      /* a parameter whose argument sees its changes */
    bool is_temporary;      /* has no declaration among the statements */
    bool is_precise;        /* its value must be worked out as written */
    bool is_written;
    bool is_addressed;
    bool is_split;  /* the wide vectors of its value have become structs */
    bool is_packed; /* in GLSL, it is kept as 32-bit words whatever its type */
    bool shadows;   /* hides another variable of its function */
} kr_symbol;

typedef enum {
    KR_STMT_BLOCK,
    KR_STMT_EXPRESSION,
    KR_STMT_DECLARATION,
    KR_STMT_IF,
    KR_STMT_FOR,
    KR_STMT_WHILE,
    KR_STMT_DO,
    KR_STMT_SWITCH,
    KR_STMT_CASE, /* `default` has no value */
    KR_STMT_BREAK,
    KR_STMT_CONTINUE,
    KR_STMT_RETURN,
    KR_STMT_GOTO,
    KR_STMT_LABEL,
} kr_stmt_kind;

enum {
    KR_UNROLL_FULLY = -1
};

/* `start`, `body` and `otherwise` are lists. */
typedef struct kr_stmt {
    kr_stmt_kind kind;
    kr_place place;
    struct kr_stmt *next;
    struct kr_stmt *start;
    struct kr_stmt *body;
    struct kr_stmt *otherwise;
    kr_expr *value; /* also a condition, and a declaration's initialiser */
    kr_expr *step;
    kr_symbol *symbol;
    const char *label;
    int unroll; /* a count, KR_UNROLL_FULLY, or 0 for no hint */
    bool follows_blank_line;
} kr_stmt;

typedef struct kr_function {
    const char *name;
    const char *spelling;
    const char *op; /* the operator that it overloads, or NULL */
    kr_place place;
    const kr_type *result;
    kr_symbol **parameters;
    size_t parameter_count;
    kr_symbol **variables; /* the parameters too */
    size_t variable_count;
    kr_stmt *body;
    uint32_t required_size[3]; /* of a kernel's group, or 0 */
    unsigned visit;
    bool is_open; /* a walk is inside it */
    bool is_defined;
    bool is_kernel;
    bool has_launch_bounds;
    bool is_generated;
    bool is_lowered;
    bool takes_grid;        /* its last parameters are those of a split grid */
    struct kr_routine *cpp; /* the parser's, for a function of C++ */
} kr_function;

/* A kernel and all that it reaches. Each list has what is used before its users. */
typedef struct {
    kr_function *kernel;
    kr_function **functions;
    size_t function_count;
    kr_symbol **statics;
    size_t static_count;
    kr_record **records;
    size_t record_count;
    bool orders_global_memory; /* with a barrier or a fence */
    unsigned visit;
} kr_program;

/* `operands` is copied. */
kr_expr *kr_expr_new(kr_compiler *compiler, kr_expr_kind kind, const kr_type *type, kr_place place,
                     kr_expr *const *operands, size_t count);
kr_expr *kr_expr_wrap(kr_compiler *compiler, kr_expr_kind kind, const kr_type *type,
                      kr_expr *operand);
kr_expr *kr_expr_pair(kr_compiler *compiler, kr_expr_kind kind, const kr_type *type, const char *op,
                      kr_expr *left, kr_expr *right);

/* A node like `model`, with other operands. */
kr_expr *kr_expr_like(kr_compiler *compiler, const kr_expr *model, kr_expr *const *operands);
kr_expr *kr_expr_copy(kr_compiler *compiler, const kr_expr *expr);
kr_expr *kr_expr_integer(kr_compiler *compiler, const kr_type *type, uint64_t value,
                         kr_place place);
kr_expr *kr_expr_real(kr_compiler *compiler, const kr_type *type, double value, kr_place place);
kr_expr *kr_expr_zero(kr_compiler *compiler, const kr_type *type, kr_place place);
kr_expr *kr_expr_symbol(kr_compiler *compiler, kr_symbol *symbol, kr_place place);
kr_expr *kr_expr_call(kr_compiler *compiler, kr_function *function, kr_expr *const *arguments,
                      kr_place place);
kr_expr *kr_expr_native(kr_compiler *compiler, const char *form, const kr_type *type,
                        kr_place place, kr_expr *const *operands, size_t count);
kr_expr **kr_expr_array(kr_compiler *compiler, size_t count);

static inline bool kr_is_operator(const kr_expr *expr, const char *ops)
{
    return expr->kind == KR_EXPR_BINARY && kr_is_among(expr->op, ops);
}

/* An assignment, a ++ or a --. */
static inline bool kr_is_update(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_ASSIGN || expr->kind == KR_EXPR_STEP;
}

/* Whether it lies inside its first operand, with no pointer between them. */
static inline bool kr_is_part(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_SWIZZLE ||
           (expr->kind == KR_EXPR_INDEX && expr->operands[0]->type->kind == KR_ARRAY);
}

static inline bool kr_is_loop(const kr_stmt *stmt)
{
    return stmt->kind >= KR_STMT_FOR && stmt->kind <= KR_STMT_DO;
}

/* The variable that an lvalue is a part of, or NULL when a pointer leads to it. */
kr_symbol *kr_root_of(const kr_expr *expr);

/* Whether it costs nothing to evaluate twice. */
bool kr_is_simple(const kr_expr *expr);

/* Of the parts of a struct, an array or a vector. */
const kr_type *kr_part_type(const kr_type *type, size_t index);
uint32_t kr_part_offset(const kr_type *type, size_t index);
size_t kr_part_count(const kr_type *type);

kr_stmt *kr_stmt_new(kr_compiler *compiler, kr_stmt_kind kind, kr_place place, kr_expr *value);
kr_stmt *kr_stmt_declaring(kr_compiler *compiler, kr_symbol *symbol, kr_expr *value);

/* The link where a statement may be added to the list. */
kr_stmt **kr_end_of(kr_stmt **list);

kr_symbol *kr_symbol_new(kr_compiler *compiler, const char *name, const kr_type *type,
                         kr_place place);
void kr_add_variable(kr_compiler *compiler, kr_function *function, kr_symbol *symbol);

/* The first makes a parameter of one of the function's variables, and the second of a new one. */
void kr_list_parameter(kr_compiler *compiler, kr_function *function, kr_symbol *symbol);
kr_symbol *kr_add_parameter(kr_compiler *compiler, kr_function *function, const char *name,
                            const kr_type *type);

/* A function that the compiler writes. Its caller adds parameters and a body. */
kr_function *kr_function_new(kr_compiler *compiler, const char *name, const kr_type *result,
                             kr_place place);

/* Calls a visitor's functions, where not NULL, for each statement and each expression, parents
 * first. */
typedef struct {
    void (*statement)(void *context, kr_stmt *stmt);
    void (*expression)(void *context, kr_expr *expr);
    void *context;
} kr_visitor;

void kr_visit(const kr_visitor *visitor, kr_stmt *list);
void kr_visit_expr(const kr_visitor *visitor, kr_expr *expr);

/* Whether a label or a case stands in it, at any depth. */
bool kr_has_labels(kr_stmt *list);

/* Replaces each expression, operands first. `is_discarded` tells that nothing uses its value. */
typedef kr_expr *kr_rewriter(void *context, kr_expr *expr, bool is_discarded);
void kr_rewrite(kr_stmt *list, kr_rewriter *rewriter, void *context);

/* Fills the program's lists from its kernel. Refuses recursion. */
void kr_gather(kr_compiler *compiler, kr_program *program);

/* constant.c. The expression as literals and lists of them, or NULL when it is not constant. */
kr_expr *kr_fold(kr_compiler *compiler, kr_expr *expr);
bool kr_fold_integer(kr_compiler *compiler, kr_expr *expr, int64_t *value);

/* Lays out what kr_fold gave, in bytes that start as zeros. */
void kr_write_constant(const kr_expr *value, unsigned char *bytes);

#endif
