/* What the files that read CUDA's C++ share.
 *
 * Little is parsed before it is needed. A function is first known by its shape alone, and a class
 * by its name; what fails in one is kept, and raised only when a kernel depends on it. A template
 * is its tokens, read again for each instance with its parameters bound. To deduce them, it is read
 * once with unknowns in their place, which gives a pattern.
 *
 * Until cpp_temporaries.c has run, the tree may take the address of any value. */
#ifndef KR_LANG_PARSE_CPP_H
#define KR_LANG_PARSE_CPP_H

#include "lang/cuda/library.h"
#include "lang/parse/parser.h"

/* docs/language.md states these. */
enum {
    KR_MAX_TEMPLATE_DEPTH = 200,
    KR_MAX_INSTANCES = 20000,
    KR_MAX_CANDIDATES = 4000000,     /* overloads and specialisations, over all the choices */
    KR_MAX_CONSTANT_STEPS = 1000000, /* of all evaluations at compile time */
};

/* The names of members that have none. */
#define KR_CONSTRUCTOR "a constructor"
#define KR_DESTRUCTOR "a destructor"
#define KR_CONVERSION "a conversion"

typedef struct kr_cpp_state {
    kr_map sorted_names;         /* whose mentions are handed to their namespaces */
    kr_map spaces;               /* scopes, by full name */
    kr_map argument_lists;       /* that are parsed, by token and scope */
    kr_map proxies;              /* classes, by what they stand for */
    kr_map constants;            /* the evaluator's, by symbol */
    const kr_failure **failures; /* for each declaration */
    const kr_type *automatic;    /* the unknown that `auto` is */
    kr_symbol *extern_shared;
    const char *foreign_space; /* one that is used and is not in the source, or NULL */
    kr_symbol **variables;     /* of the module, as they are declared */
    size_t variable_count;
    size_t instance_count;
    size_t instance_tokens;
    size_t candidate_count;
    size_t constant_steps;
    unsigned visit;
} kr_cpp_state;

/* A type or a constant; neither where it is not known. */
typedef struct {
    const kr_type *type;
    kr_expr *value;
} kr_template_argument;

typedef struct {
    kr_template_argument *items;
    size_t count;
} kr_template_arguments;

typedef struct {
    const char *name;
    const kr_token *declaration; /* of a value; NULL for a type */
    const kr_token *fallback;    /* its default, or NULL */
} kr_template_parameter;

typedef struct {
    kr_template_parameter *items;
    size_t count;
    const kr_token *refused; /* a pack's dots, or NULL */
} kr_template_parameters;

/* The landmarks of one declaration. Those that it lacks are NULL. */
typedef struct {
    const kr_token *start;          /* its first `template` */
    kr_template_parameters heading; /* its last */
    const kr_token *first;          /* after those */
    const kr_token *qualifier;      /* where the declared name starts, with its A:: */
    const kr_token *name_token;
    const char *name;
    const kr_token *arguments;    /* the < of a specialisation */
    const kr_token *parameters;   /* a function's ( */
    const kr_token *result;       /* after -> or a conversion's `operator` */
    const kr_token *initialisers; /* a constructor's colon */
    const kr_token *body;
    const kr_token *end;
    bool is_template;
    bool is_specialisation; /* template <> */
    bool is_class;
    bool is_alias; /* using, or typedef */
    bool is_const;
    bool is_static;
    bool is_friend;
    bool is_explicit;
    bool is_constexpr;
    bool is_on_device;
    bool is_kernel;
    bool is_virtual;
    bool is_defaulted;
    bool is_deleted;
} kr_shape;

/* A template's definition, or one of its specialisations. */
typedef struct {
    kr_shape shape;
    kr_scope *scope;
    kr_template_arguments pattern; /* read when first needed */
} kr_variant;

/* Of classes, aliases or variables. */
typedef struct kr_template {
    kr_variant primary;
    kr_template_parameters heading; /* of the declaration that has the defaults */
    kr_variant **specialisations;
    size_t specialisation_count;
    kr_map instances;
} kr_template;

typedef enum {
    KR_MAKES_DEFAULT,
    KR_MAKES_ZEROED,
    KR_MAKES_COPY,
    KR_MAKES_ASSIGNMENT,
    KR_MAKES_COUNT,
} kr_implicit_member;

typedef struct kr_class {
    const kr_type *type;
    const char *name; /* as its constructors have it */
    kr_scope *scope;
    const kr_token *definition; /* its bases or its brace */
    uint32_t alignment_bytes;
    const kr_failure *failure; /* why it has no layout */
    struct kr_class *base;     /* its first member, unless that is empty */
    kr_map initialisers;       /* of its members, as tokens */
    kr_function *implicit[KR_MAKES_COUNT];

    const struct kr_name *stands_for; /* of a proxy */
    uint32_t spare_bits;              /* in its last byte, after a bit-field */

    kr_template *family;
    kr_template_arguments arguments;
    kr_variant *variant; /* that it is made from */
    unsigned last_unknown;
    unsigned template_depth;

    bool is_empty;
    bool is_closure;
    bool is_plain;           /* in the sense that lets no heir use its padding */
    bool has_constructors;   /* and so is no aggregate */
    bool needs_construction; /* these three hold for its members too */
    bool has_own_copy;
    bool has_own_assignment;
} kr_class;

/* One declaration of a function, or of a template of them. */
typedef struct kr_overload {
    kr_shape shape;
    kr_scope *scope;
    kr_entity *set;   /* the overloads that it was declared among */
    kr_class *owner;  /* of a member */
    bool is_outsider; /* a member's definition outside its class */
    struct kr_routine *routine;
    kr_map instances;
    const kr_type **patterns; /* of a template's parameters; NULL where nothing is deduced */
    size_t pattern_count;
} kr_overload;

/* An overload whose signature is parsed. */
typedef struct kr_routine {
    kr_overload *overload;
    kr_scope *scope; /* holds the parameters */
    kr_template_arguments arguments;
    unsigned template_depth;
    kr_symbol *self;
    kr_symbol **parameters;
    const kr_token **defaults;
    size_t parameter_count;
    const kr_type *result;
    const kr_failure *failure;      /* it cannot be chosen */
    const kr_failure *late_failure; /* it cannot be called */
    struct kr_routine *definition;
    kr_function *function; /* of a definition */
    bool is_started;
    bool is_finished;
    bool returns_copy; /* in the place of a constant reference */
} kr_routine;

typedef struct kr_name {
    const char *text;
    kr_place place;
    kr_entity *entity; /* NULL when nothing declares it */
    kr_scope *qualifier;
    const char *foreign; /* "std" for a name there that the library may have */
    kr_template_arguments arguments;
    bool has_arguments;
} kr_name;

typedef struct {
    const char *name;
    kr_place place;
    kr_expr *object; /* for a free operator, its first operand */
    kr_expr **arguments;
    size_t count;
    kr_template_arguments given;
    bool has_given;
    const kr_entity **sets; /* that the candidates came from */
    size_t set_count;
    kr_overload **candidates;
    size_t candidate_count;
    bool is_operator;
    bool is_implicit; /* a conversion: nothing explicit takes part, nor any second conversion */

    /* What kr_resolve finds. */
    bool is_exact;
    bool converts_by_call;
    const kr_routine *rival;   /* as good as the best, so that there is no choice */
    const kr_failure *failure; /* of a candidate */
    bool is_in_doubt;          /* that candidate was refused, and might have been the best */
} kr_call_site;

/* cpp_shapes.c */
const kr_token *kr_skip_template_list(const kr_parser *parser, const kr_token *opening);

/* The next comma or closing bracket at this level, or `end` if that comes first. */
const kr_token *kr_skip_item(const kr_parser *parser, const kr_token *token, const kr_token *end);
const kr_token *kr_scan_heading(const kr_parser *parser, const kr_token *token,
                                kr_template_parameters *heading);

/* Reads from `operator` on, and gives "operator+" or KR_CONVERSION. */
const char *kr_scan_operator(const kr_parser *parser, const kr_token **token);
kr_shape kr_scan_shape(const kr_parser *parser);

/* cpp_types.c */
const kr_type *kr_reference_type(const kr_parser *parser, const kr_type *type, kr_reference kind);
kr_class *kr_class_of(const kr_type *type);
unsigned kr_cv_of(const kr_type *type);

/* Without address spaces, at any level. */
const kr_type *kr_plain_type(const kr_parser *parser, const kr_type *type);
const kr_type *kr_value_type(const kr_parser *parser, const kr_expr *expr);
kr_expr *kr_retyped(const kr_parser *parser, kr_expr *expr, const kr_type *type);

/* As C++ has it, but that twins are equal. */
bool kr_equal_types(const kr_type *a, const kr_type *b);
bool kr_twins_agree(const kr_type *a, const kr_type *b);
unsigned kr_last_unknown(const kr_type *type);
const char *kr_type_key(const kr_parser *parser, const kr_type *type);
const char *kr_type_word(const kr_parser *parser, const kr_type *type); /* for a part of a name */
bool kr_starts_cpp_type(kr_parser *parser, const kr_token *token);
const kr_type *kr_parse_cpp_type(kr_parser *parser);

/* cpp_names.c */
kr_scope *kr_namespace_named(const kr_parser *parser, const char *full_name);
void kr_read_declaration(kr_parser *parser, size_t index);
kr_entity *kr_find_own(kr_parser *parser, kr_scope *scope, const char *name);
kr_entity *kr_find(kr_parser *parser, kr_scope *scope, const char *name);

/* The namespace that these tokens name, or NULL. */
kr_scope *kr_find_namespace(kr_parser *parser, const kr_token *token, const kr_token *end);

/* `members` is the class after a dot, or NULL. */
kr_name kr_parse_name(kr_parser *parser, kr_class *members);
_Noreturn void kr_stop_at_unknown(const kr_parser *parser, const kr_name *name,
                                  const char *wording);

/* cpp_declarations.c */
kr_stmt *kr_parse_cpp_declaration(kr_parser *parser);
void kr_declare_failure(kr_parser *parser, const char *name, const kr_failure *failure);

/* cpp_variables.c */
kr_entity *kr_declare_variable(kr_parser *parser, kr_symbol *symbol);
kr_stmt *kr_define_with(kr_parser *parser, const kr_declarator *declarator, kr_expr *value);
kr_stmt *kr_define_cpp(kr_parser *parser, const kr_specifiers *specifiers,
                       const kr_declarator *declarator);

/* cpp_enums.c */
const kr_type *kr_parse_cpp_enum(kr_parser *parser);

/* cpp_classes.c */
kr_class *kr_class_new(kr_parser *parser, const char *name, bool is_union, kr_place place);
const kr_type *kr_parse_class(kr_parser *parser);

/* Reads its members, if that is not done. kr_complete also insists on its layout. */
void kr_open_class(kr_parser *parser, kr_class *owner);
void kr_complete(kr_parser *parser, const kr_type *type);
void kr_add_field(kr_parser *parser, kr_class *owner, const kr_declarator *field,
                  uint32_t alignment_bytes);

/* For a heading: reads the width, and adds the bytes that hold it. */
void kr_add_bit_field(kr_parser *parser, kr_class *owner, const kr_declarator *field);
void kr_finish_class(kr_parser *parser, kr_class *owner);

/* How many steps lead from a class to its base: 0 for itself, and -1 when none do. */
int kr_distance_to_base(kr_parser *parser, const kr_type *derived, const kr_type *base);
kr_expr *kr_base_of(kr_parser *parser, kr_expr *object, const kr_class *base);

/* cpp_outsiders.c */
void kr_adopt_outsiders(kr_parser *parser, kr_class *owner);

/* cpp_constructors.c */
bool kr_has_constructors(const kr_type *type);
bool kr_is_dim3(const kr_type *type);
bool kr_needs_construction(kr_parser *parser, const kr_type *type);

/* Whether the braces at hand are a constructor's arguments. */
bool kr_is_built_by_call(kr_parser *parser, const kr_type *type);

kr_expr *kr_construct(kr_parser *parser, const kr_type *type, kr_expr **arguments, size_t count,
                      kr_place place);

/* A value from the arguments in the brackets or braces at hand. */
kr_expr *kr_parse_construction(kr_parser *parser, const kr_type *type);

/* NULL where there is nothing to do. */
kr_expr *kr_default_value(kr_parser *parser, const kr_type *type, bool is_zeroed, kr_place place);
kr_expr *kr_omitted_part(kr_parser *parser, const kr_type *type, size_t index, kr_place place);
kr_expr *kr_copy_of(kr_parser *parser, kr_expr *value);
kr_expr *kr_assign_members(kr_parser *parser, kr_expr *target, kr_expr *value);

/* Starts a constructor's body with its object, and the members' values. */
void kr_open_constructor(kr_parser *parser, kr_class *owner, const kr_token *initialisers);
void kr_close_constructor(kr_parser *parser);

/* cpp_templates.c */
void kr_count_instance(kr_parser *parser, const kr_shape *shape, kr_place place);

/* Stands before each choice among that many, since the work is that of choices times candidates. */
void kr_count_candidates(kr_parser *parser, size_t count, kr_place place);
void kr_close_angle(kr_parser *parser);
kr_template_argument kr_parse_template_argument(kr_parser *parser);
kr_template_arguments kr_parse_template_arguments(kr_parser *parser);

/* A scope with the parameters bound. The arguments come back converted and with their defaults. */
kr_scope *kr_bind(kr_parser *parser, const kr_template_parameters *heading, kr_scope *parent,
                  kr_template_arguments *arguments, kr_place place);
const char *kr_arguments_key(const kr_parser *parser, kr_template_arguments arguments);
const char *kr_instance_name(const kr_parser *parser, const char *name,
                             kr_template_arguments arguments);
void kr_declare_template(kr_parser *parser, const kr_shape *shape);
kr_entity *kr_instantiate(kr_parser *parser, kr_template *family, kr_template_arguments arguments,
                          kr_place place);

/* cpp_deduction.c */
kr_template_arguments kr_no_arguments(const kr_parser *parser, size_t count);
const kr_type *kr_unknown_type(const kr_parser *parser, unsigned number);

/* A scope in which each parameter is an unknown. */
kr_scope *kr_bind_unknowns(kr_parser *parser, const kr_template_parameters *heading,
                           kr_scope *parent);
bool kr_equal_arguments(kr_template_argument a, kr_template_argument b);
bool kr_unify(kr_parser *parser, const kr_type *pattern, const kr_type *type,
              kr_template_arguments deduced);
bool kr_deduce(kr_parser *parser, const kr_type *pattern, kr_expr *argument,
               kr_template_arguments deduced);
bool kr_has_auto(const kr_parser *parser, const kr_type *type);
const kr_type *kr_deduce_auto(kr_parser *parser, const kr_type *pattern, kr_expr *value);

/* The scope that makes a specialisation fit the arguments, or NULL. */
kr_scope *kr_fit_variant(kr_parser *parser, const kr_template *family, kr_variant *variant,
                         kr_template_arguments arguments);
bool kr_is_as_special(kr_parser *parser, kr_variant *a, kr_variant *b);
kr_variant *kr_choose_variant(kr_parser *parser, kr_template *family,
                              kr_template_arguments arguments, kr_scope **scope);

/* cpp_functions.c */
kr_overload *kr_add_overload(kr_parser *parser, const kr_shape *shape, const char *key);
bool kr_is_constructor(const kr_overload *overload);

/* The signature that the overload has for these operands. NULL when none can be deduced. */
kr_routine *kr_routine_for(kr_parser *parser, kr_overload *overload, kr_template_arguments given,
                           kr_expr *const *operands, size_t count);
bool kr_is_overload_as_special(kr_parser *parser, kr_overload *a, kr_overload *b, size_t count);

/* The routine itself when nothing defines it. */
kr_routine *kr_definition_of(kr_parser *parser, kr_routine *routine);

/* cpp_bodies.c */
kr_function *kr_function_of(kr_parser *parser, kr_routine *routine, kr_place place);
void kr_need_body(kr_parser *parser, kr_function *function);
kr_expr *kr_returned_value(kr_parser *parser, kr_expr *value);
void kr_close_function(kr_parser *parser);

/* cpp_overloads.c */
bool kr_converts(kr_parser *parser, kr_expr *expr, const kr_type *type);

/* The method that makes the object a `type`, or any built-in type for NULL; NULL if none does. */
kr_routine *kr_find_converting_method(kr_parser *parser, kr_expr *object, const kr_type *type,
                                      bool is_explicit);
kr_routine *kr_find_converting_constructor(kr_parser *parser, kr_expr *value, const kr_type *type);

/* The best candidate, or NULL when none can be called. */
kr_routine *kr_resolve(kr_parser *parser, kr_call_site *site);
_Noreturn void kr_stop_at_call(const kr_parser *parser, const kr_call_site *site);

/* cpp_calls.c */
void kr_add_candidates(const kr_parser *parser, kr_call_site *site, const kr_entity *entity);
void kr_add_visible_candidates(kr_parser *parser, kr_call_site *site);
kr_expr *kr_call_routine(kr_parser *parser, kr_routine *routine, const kr_call_site *site);
kr_expr *kr_call_method(kr_parser *parser, kr_expr *object, const char *name, kr_expr **arguments,
                        size_t count);

/* Reads the arguments of a function or, with an `object`, of a method. */
kr_expr *kr_parse_call(kr_parser *parser, const kr_name *name, kr_expr *object);
kr_expr *kr_parse_object_call(kr_parser *parser, kr_expr *object);

/* cpp_conversions.c */
kr_expr *kr_pointer_to(const kr_parser *parser, kr_expr *expr);

/* What a reference leads to; any other value as it is. */
kr_expr *kr_referent(kr_parser *parser, kr_expr *expr);

/* C++ makes lvalues of assignments and choices too. NULL for what is none. */
kr_expr *kr_as_lvalue(kr_parser *parser, kr_expr *expr);
bool kr_are_triples(const kr_type *a, const kr_type *b); /* each a dim3 or a uint3 */
kr_expr *kr_as_built_in(kr_parser *parser, kr_expr *object);

/* For a reference, this gives the pointer that stands for it. */
kr_expr *kr_initial_value(kr_parser *parser, kr_expr *expr, const kr_type *type);
kr_expr *kr_convert_as_cpp(kr_parser *parser, kr_expr *expr, const kr_type *type, bool is_explicit);
kr_expr *kr_reinterpret(kr_parser *parser, kr_expr *expr, const kr_type *type);

/* cpp_operators.c */
kr_expr *kr_operate_as_cpp(kr_parser *parser, const char *op, kr_expr *first, kr_expr *second);
kr_expr *kr_choose_as_cpp(kr_parser *parser, kr_expr *condition, kr_expr *first, kr_expr *second);

/* cpp_values.c. A list in braces is an expression with no type until it is converted to one. */
bool kr_is_braced(const kr_expr *expr);
kr_expr *kr_read_braced(const kr_expr *braced, const kr_type *type);

/* The object at hand as an `owner`, or its outermost for NULL. NULL when there is none. */
kr_expr *kr_object_at_hand(kr_parser *parser, const kr_class *owner);
kr_expr *kr_named_value(kr_parser *parser, const kr_entity *entity, kr_place place);
kr_expr *kr_parse_cpp_value(kr_parser *parser);
kr_expr *kr_parse_cpp_member(kr_parser *parser, kr_expr *base);

/* cpp_lambdas.c */
#define KR_CAPTURED_OBJECT "captured_this"
const char *kr_auto_key(const kr_parser *parser, const kr_token *token);
kr_expr *kr_parse_lambda(kr_parser *parser);

/* cpp_proxies.c */
kr_expr *kr_proxy_for(kr_parser *parser, const kr_name *name);

/* NULL for a type that is no proxy, and for no type. */
const kr_name *kr_name_behind(const kr_type *type);

/* Gives a template's parameter the function or the template that the proxy stands for. */
void kr_declare_proxy(kr_parser *parser, const char *name, const kr_type *proxy, kr_place place);

/* cpp_statements.c */
bool kr_header_has(const kr_parser *parser, const char *text);
kr_expr *kr_parse_declared_condition(kr_parser *parser, kr_stmt **declaration);
void kr_parse_constant_branches(kr_parser *parser, kr_stmt *stmt);
void kr_drop_dead_branch(kr_parser *parser, kr_stmt *stmt);
void kr_parse_range_loop(kr_parser *parser, kr_stmt *stmt);

/* cpp_constants.c. The expression as literals and lists of them, or NULL. */
kr_expr *kr_evaluate(kr_parser *parser, kr_expr *expr);
kr_expr *kr_require_constant(kr_parser *parser, kr_expr *expr, const char *what);

/* cpp_references.c. The functions come with callees before their callers. */
void kr_settle_references(kr_parser *parser, kr_function **functions, size_t count);

/* cpp_temporaries.c. `steps` is what must happen first, or NULL. */
kr_expr *kr_without_effects(const kr_parser *parser, kr_expr *expr, kr_expr **steps);
void kr_recount_effects(kr_expr *expr);

/* What an lvalue is a part of: a variable, a pointer's target, or a temporary. */
kr_expr **kr_whole_of(kr_expr **lvalue);
kr_rewriter kr_place_temporaries; /* takes the parser */

/* cpp_extern_shared.c */
void kr_retype_extern_shared(kr_parser *parser, kr_function *const *functions, size_t count);

/* cpp_kernels.c */
kr_function *kr_parse_cuda_kernel(kr_parser *parser, const char *name);
kr_heading kr_parse_cuda_heading(kr_parser *parser, const char *name);

#endif
