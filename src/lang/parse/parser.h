/* What the files of the parser share. They read what C and C++ have in common, and ask a grammar
 * for the rest: opencl_*.c is one grammar, cpp_*.c the other. */
#ifndef KR_LANG_PARSE_PARSER_H
#define KR_LANG_PARSE_PARSER_H

#include "lang/parse/parse.h"
#include "lang/tree/typing.h"

/* An error that is kept until something needs what it spoiled. */
typedef struct {
    kr_status status;
    const char *message;
} kr_failure;

typedef enum {
    KR_SCOPE_NAMESPACE, /* the file's too */
    KR_SCOPE_CLASS,
    KR_SCOPE_ENUM,
    KR_SCOPE_TEMPLATE, /* the parameters of one instance */
    KR_SCOPE_BLOCK,
} kr_scope_kind;

typedef struct kr_scope {
    kr_scope_kind kind;
    struct kr_scope *parent;
    kr_map entities;
    kr_function *function; /* of a block */

    /* The rest is for C++. */
    const char *name;       /* a namespace's, in full */
    struct kr_class *owner; /* of a class's scope */
    kr_map unread;          /* a namespace's mentions, in the source's order */
    struct kr_scope **used; /* by `using namespace` */
    size_t used_count;
    unsigned visit;
    bool is_strict; /* an enum class */
} kr_scope;

typedef enum {
    KR_NAMES_VALUE,
    KR_NAMES_TYPE,
    KR_NAMES_FUNCTION, /* in C */
    KR_NAMES_OVERLOADS,
    KR_NAMES_FIELD,
    KR_NAMES_NAMESPACE,
    KR_NAMES_TEMPLATE,
    KR_NAMES_FAILURE,
} kr_entity_kind;

/* What a name stands for. */
typedef struct kr_entity {
    kr_entity_kind kind;
    const char *name;
    kr_place place;
    kr_scope *home;
    const kr_token *token; /* where the parser stood when it was declared */
    const kr_type *type;   /* also what a value or a field is declared as */
    kr_expr *value;        /* copied at each use */
    kr_symbol *symbol;     /* the variable behind a value, or NULL */
    kr_function *function;
    struct kr_entity *namesake; /* the next function of that name, in OpenCL C */
    bool is_overloadable;
    kr_scope *space;
    struct kr_overload **overloads;
    size_t overload_count;
    struct kr_template *family;
    const kr_failure *failure;
} kr_entity;

/* A C function whose body is yet to be parsed. */
typedef struct {
    kr_function *function;
    const kr_token *body;
} kr_pending_body;

/* What all parsers of one kernel have in common. */
typedef struct {
    kr_scope file;
    kr_map keywords;
    bool *is_parsed; /* for each declaration */
    kr_pending_body *bodies;
    size_t body_count;
    bool wants_heading; /* types are needed for their layout alone */
    kr_map heading_types;
    bool has_wide_vectors;
    bool is_exhausted; /* a limit was passed, and nothing may hide that */
    struct kr_cpp_state *cpp;
} kr_reading;

/* A place in the source and its surroundings. It is copied to look ahead, or to parse elsewhere. */
typedef struct kr_parser {
    kr_compiler *compiler;
    const kr_unit *unit;
    const struct kr_grammar *grammar;
    const kr_instance *instance; /* NULL for the user's own code */
    kr_reading *reading;
    const kr_token *token;
    kr_scope *scope;
    const kr_place *caller; /* stands for every place in code that is not the user's; or NULL */

    kr_function *function;
    kr_map *labels;
    unsigned loop_depth;
    const kr_type *switch_type; /* of the innermost switch, or NULL */
    kr_map *cases;

    /* The rest is for C++. */
    kr_expr *self;           /* the object of a method */
    unsigned template_depth; /* how many instances led here */
    unsigned closed_angles;  /* how much of a >> is read */
    bool in_angles;          /* a > ends the expression */
    bool is_unevaluated;
} kr_parser;

typedef struct {
    uint32_t alignment_bytes;
    uint32_t required_size[3];
    int unroll;
    bool is_overloadable;
    bool may_be_packed; /* their reader heeds the next, which is otherwise refused */
    bool is_packed;
} kr_attributes;

typedef struct {
    const kr_type *type;
    kr_attributes attributes;
    unsigned space; /* CUDA's __device__ is KR_GLOBAL, and so on */
    bool is_typedef;
    bool is_static;
    bool is_extern;
    bool is_kernel;
    bool is_constexpr;
} kr_specifiers;

typedef struct {
    const char *name; /* NULL in a type name */
    kr_place place;
    const kr_type *type; /* a function's result, where its parameters follow */
} kr_declarator;

typedef struct kr_grammar {
    bool is_cpp;

    /* What the scope itself gives the name, with the file's declarations of it parsed. */
    kr_entity *(*find)(kr_parser *parser, kr_scope *scope, const char *name);
    bool (*starts_type)(kr_parser *parser, const kr_token *token);

    /* A type that is not spelled in words such as `unsigned int`. */
    const kr_type *(*parse_named_type)(kr_parser *parser);
    kr_stmt *(*parse_declaration)(kr_parser *parser);

    /* Reads what follows a declarator that is no typedef's, and gives its statement or NULL. */
    kr_stmt *(*define)(kr_parser *parser, const kr_specifiers *specifiers,
                       const kr_declarator *declarator);
    kr_expr *(*parse_named_value)(kr_parser *parser);
    kr_expr *(*parse_member)(kr_parser *parser, kr_expr *base);

    /* Any operator of one or two operands, "[]" and "->" too. A postfix step has a second, 0. */
    kr_expr *(*operate)(kr_parser *parser, const char *op, kr_expr *first, kr_expr *second);
    kr_expr *(*choose)(kr_parser *parser, kr_expr *condition, kr_expr *first, kr_expr *second);
    kr_expr *(*convert)(kr_parser *parser, kr_expr *expr, const kr_type *type, bool is_explicit);

    /* The expression as literals. `what` names it in the error when it is not a constant. */
    kr_expr *(*evaluate)(kr_parser *parser, kr_expr *expr, const char *what);
    void (*complete)(kr_parser *parser, const kr_type *type);
} kr_grammar;

extern const kr_grammar kr_opencl_grammar;
extern const kr_grammar kr_cpp_grammar;

/* cursor.c */
kr_place kr_here(const kr_parser *parser);
bool kr_peek(const kr_parser *parser, const char *text);
bool kr_accept(kr_parser *parser, const char *text);
void kr_expect(kr_parser *parser, const char *text);
const char *kr_expect_name(kr_parser *parser);
_Noreturn void kr_expected(const kr_parser *parser, const char *what);

/* A parser for another place, which knows nothing of the function at hand. */
kr_parser kr_parser_at(const kr_parser *parser, const kr_token *token, kr_scope *scope);

/* Gives NULL when `work` succeeds. Otherwise the parser stays where it was. */
const kr_failure *kr_try(kr_parser *parser, void (*work)(kr_parser *parser, void *context),
                         void *context);
_Noreturn void kr_raise(const kr_parser *parser, const kr_failure *failure);

/* scopes.c */
kr_scope *kr_scope_new(const kr_parser *parser, kr_scope_kind kind, kr_scope *parent);
void kr_enter_scope(kr_parser *parser);
void kr_leave_scope(kr_parser *parser);
kr_entity *kr_declare(kr_parser *parser, kr_entity entity);
kr_entity *kr_declare_type(kr_parser *parser, const char *name, const kr_type *type,
                           kr_place place);
kr_entity *kr_declare_symbol(kr_parser *parser, kr_symbol *symbol);
kr_entity *kr_look_up(kr_parser *parser, const char *name);

/* attributes.c */
const kr_token *kr_skip_attributes(const kr_parser *parser, const kr_token *token);
void kr_parse_attributes(kr_parser *parser, kr_attributes *attributes);

/* specifiers.c */
void kr_list_keywords(const kr_parser *parser);
bool kr_is_keyword(const kr_parser *parser, const char *name);
bool kr_is_type_word(const kr_parser *parser, const char *name);
bool kr_is_specifier_word(const kr_parser *parser, const char *name);
unsigned kr_parse_qualifiers(kr_parser *parser, kr_attributes *attributes);
kr_specifiers kr_parse_specifiers(kr_parser *parser);

/* records.c */
void kr_add_unnamed_member(kr_parser *parser, kr_record *record, const kr_type *type);

/* A struct's member, or that of an unnamed one in it; NULL when there is none. */
kr_expr *kr_member_named(kr_compiler *compiler, kr_expr *base, const char *name);

/* For a heading: an image's handle, half or a vector of it. OpenCL's bodies have the halves too.
 * NULL for any other name. */
const kr_type *kr_heading_type(kr_parser *parser, const char *name);

/* declarations.c */
const kr_type *kr_parse_pointers(kr_parser *parser, const kr_type *type, kr_attributes *attributes);
kr_declarator kr_parse_declarator(kr_parser *parser, const kr_type *type,
                                  kr_attributes *attributes);
const kr_type *kr_parse_type_name(kr_parser *parser);

/* The parameter number `index`, counted from 0. An array becomes a pointer. */
kr_symbol *kr_parse_parameter(kr_parser *parser, size_t index);
void kr_declare_typedef(kr_parser *parser, const kr_declarator *declarator,
                        const kr_attributes *attributes);
kr_stmt *kr_parse_declarators(kr_parser *parser, const kr_specifiers *specifiers);

/* Adds a variable to the function at hand, and gives the statement that declares it. */
kr_stmt *kr_define_variable(kr_parser *parser, kr_symbol *symbol, kr_expr *initialiser);

/* initialisers.c. An array with no length comes back with one. */
kr_expr *kr_parse_initialiser(kr_parser *parser, const kr_type *type);
kr_expr *kr_vector_literal(kr_parser *parser, const kr_type *type, kr_expr **parts, size_t count,
                           kr_place place);

/* expressions.c */
kr_expr *kr_parse_expression(kr_parser *parser);
kr_expr *kr_parse_assignment(kr_parser *parser);
kr_expr *kr_parse_conditional(kr_parser *parser);
int64_t kr_parse_constant(kr_parser *parser, const char *what);

/* Reads from an opening bracket or brace to the one that closes it. */
kr_expr **kr_parse_arguments(kr_parser *parser, size_t *count);
kr_expr *kr_condition(kr_parser *parser, kr_expr *expr);

/* A grammar's `operate`, by C's own rules. */
kr_expr *kr_operate_as_c(kr_compiler *compiler, const char *op, kr_expr *first, kr_expr *second);

/* primaries.c */
kr_expr *kr_parse_primary(kr_parser *parser);

/* statements.c */
kr_stmt *kr_parse_nested(kr_parser *parser);
kr_stmt *kr_parse_loop_body(kr_parser *parser);

/* Parses a body in the scope at hand, and adds it to what the function has. */
void kr_parse_body(kr_parser *parser);

/* opencl_types.c */
const kr_type *kr_opencl_type(kr_parser *parser, const char *name);
bool kr_starts_opencl_type(kr_parser *parser, const kr_token *token);
const kr_type *kr_parse_opencl_type(kr_parser *parser);

/* opencl_values.c */
kr_expr *kr_parse_opencl_value(kr_parser *parser);
kr_expr *kr_parse_opencl_member(kr_parser *parser, kr_expr *base);
kr_expr *kr_operate_as_opencl(kr_parser *parser, const char *op, kr_expr *first, kr_expr *second);

/* opencl_functions.c. The first gives NULL, and reads nothing, for a name that is not its own. */
kr_expr *kr_parse_spelled_out_call(kr_parser *parser, const char *name, kr_place place);
kr_expr *kr_subscript_vector(kr_parser *parser, kr_expr *vector, kr_expr *index);

/* opencl_overloads.c. The choice is NULL when none fits. */
bool kr_same_parameters(const kr_function *a, const kr_function *b);
kr_function *kr_choose_opencl_overload(kr_parser *parser, const kr_entity *first,
                                       kr_expr *const *arguments, size_t count, bool must_be_exact);

/* opencl_wide.c. Leaves no vector of 8 or 16 in the bodies that were parsed. */
void kr_split_wide_vectors(kr_parser *parser);

/* opencl_declarations.c */
void kr_parse_mentions(kr_parser *parser, const char *name);

/* Parses a function of the file, and unless a heading is wanted, all that it reaches. */
kr_function *kr_parse_opencl_function(kr_parser *parser, const char *name);

#endif
