/* What the files of the parser share. */
#ifndef KR_LANG_PARSE_PARSER_H
#define KR_LANG_PARSE_PARSER_H

#include "lang/cuda/library.h"
#include "lang/parse/parse.h"
#include "lang/tree/typing.h"

/* A function whose body is yet to be parsed. */
typedef struct {
    kr_function *function;
    const kr_token *body;
} kr_pending_body;

typedef struct kr_declared {
    struct kr_declared *hidden; /* what the name meant before */
    struct kr_declared *previous;
    const char *name;
    kr_symbol *symbol;
    unsigned scope;
} kr_declared;

typedef struct {
    kr_compiler *compiler;
    const kr_unit *unit;
    const kr_instance *instance; /* NULL for the user's own code */
    const kr_token *token;
    bool *is_parsed; /* for each declaration */
    kr_map globals;
    kr_map locals;
    kr_declared *latest;
    unsigned scope; /* 0 is the file's */
    kr_pending_body *bodies;
    size_t body_count;

    bool is_cuda;
    kr_symbol *extern_shared;

    kr_function *function;
    kr_map labels;
    unsigned loop_depth;
    const kr_type *switch_type; /* of the innermost switch, or NULL */
    kr_map *cases;
} kr_parser;

typedef struct {
    uint32_t alignment_bytes;
    uint32_t required_size[3];
    int unroll;
} kr_attributes;

typedef struct {
    const kr_type *type;
    kr_attributes attributes;
    bool is_typedef;
    bool is_static;
    bool is_extern;
    bool is_kernel;
    unsigned space; /* of a CUDA variable */
} kr_specifiers;

typedef struct {
    const char *name; /* NULL in a type name */
    kr_place place;
    const kr_type *type;   /* a function's result */
    kr_function *function; /* its parameters, when it declares a function */
} kr_declarator;

/* scopes.c */
kr_place kr_here(const kr_parser *parser);
bool kr_peek(const kr_parser *parser, const char *text);
bool kr_accept(kr_parser *parser, const char *text);
void kr_expect(kr_parser *parser, const char *text);
const char *kr_expect_name(kr_parser *parser);
_Noreturn void kr_expected(const kr_parser *parser, const char *what);
void kr_enter_scope(kr_parser *parser);
void kr_leave_scope(kr_parser *parser);
void kr_declare(kr_parser *parser, const char *name, kr_symbol *symbol);
void kr_parse_mentions(kr_parser *parser, const char *name);
kr_symbol *kr_look_up(kr_parser *parser, const char *name);
kr_symbol *kr_look_up_here(kr_parser *parser, const char *name);

/* specifiers.c */
const kr_type *kr_named_type(kr_parser *parser, const char *name);
bool kr_is_keyword(const kr_parser *parser, const char *name);
bool kr_starts_type(kr_parser *parser, const kr_token *token);
unsigned kr_qualifier_of(const kr_parser *parser, const char *word);
void kr_parse_attributes(kr_parser *parser, kr_attributes *attributes);
kr_specifiers kr_parse_specifiers(kr_parser *parser);

/* declarations.c */
kr_declarator kr_parse_declarator(kr_parser *parser, const kr_type *type,
                                  kr_attributes *attributes);
const kr_type *kr_parse_type_name(kr_parser *parser);
kr_stmt *kr_parse_declaration(kr_parser *parser);

/* initialisers.c. An array with no length comes back with one. */
kr_expr *kr_parse_initialiser(kr_parser *parser, const kr_type *type);
kr_expr *kr_vector_literal(kr_parser *parser, const kr_type *type, kr_expr **parts, size_t count,
                           kr_place place);

/* expressions.c */
kr_expr *kr_parse_expression(kr_parser *parser);
kr_expr *kr_parse_assignment(kr_parser *parser);
int64_t kr_parse_constant(kr_parser *parser, const char *what);

/* primaries.c */
kr_expr *kr_parse_primary(kr_parser *parser);
kr_expr **kr_parse_arguments(kr_parser *parser, size_t *count);

/* statements.c */
void kr_parse_body(kr_parser *parser, kr_function *function);

#endif
