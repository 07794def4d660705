/* Finding a CUDA kernel by its name, and parsing its heading or all that it reaches. */
#include "lang/parse/cpp.h"

typedef struct {
    kr_parser *parser;
    kr_function **functions; /* callees before their callers */
    size_t count;
    kr_expr **calls; /* of the function at hand */
    size_t call_count;
} reach;

static void start(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_cpp_state *state = parser->reading->cpp = KR_NEW(compiler, kr_cpp_state);
    state->failures =
        kr_arena_allocate(&compiler->arena, parser->unit->declaration_count, sizeof(kr_failure *));
    state->automatic = kr_unknown_type(parser, 1);
}

static const char *text_of(const kr_parser *parser, const kr_token *first, const kr_token *end)
{
    kr_text text = {0};
    for (const kr_token *token = first; token < end; token++) {
        kr_text_format(&text, "%s%s", token > first && token->follows_space ? " " : "",
                       token->text);
    }
    return kr_text_finish(&text, &parser->compiler->arena);
}

static _Noreturn void stop_at_kernel(const kr_parser *parser, const kr_name *name,
                                     const kr_routine *routine)
{
    const kr_shape *shape = &routine->overload->shape;
    if (routine->scope || routine->failure->status == KR_UNSUPPORTED) {
        kr_raise(parser, routine->failure);
    }
    kr_reject(parser->compiler, shape->name_token->place,
              "'%s' is a template, %s; %s, as in %s<...>", name->text,
              text_of(parser, shape->start, shape->first),
              name->arguments.count > 0 ? "name it with arguments that fit"
                                        : "name it with its arguments",
              name->text);
}

static kr_routine *choose_kernel(kr_parser *parser, const kr_name *name)
{
    kr_routine *chosen = NULL;
    const kr_routine *failed = NULL;
    for (size_t i = 0; name->entity && i < name->entity->overload_count; i++) {
        kr_overload *overload = name->entity->overloads[i];
        const kr_shape *shape = &overload->shape;
        if (!shape->is_kernel || shape->is_specialisation ||
            (name->has_arguments && !shape->is_template)) {
            continue;
        }
        kr_routine *routine = kr_routine_for(parser, overload, name->arguments, NULL, 0);
        if (routine->failure) {
            failed = routine;
        } else if (chosen &&
                   kr_definition_of(parser, routine) != kr_definition_of(parser, chosen)) {
            kr_reject(parser->compiler, shape->name_token->place,
                      "more than one kernel is named '%s'", name->text);
        } else {
            chosen = routine;
        }
    }
    if (!chosen && failed) {
        stop_at_kernel(parser, name, failed);
    }
    if (!chosen) {
        kr_reject(parser->compiler, name->place, "'%s' is not a kernel", name->text);
    }
    return chosen;
}

/* Its pointers lead to the device's memory. */
static void place_parameters(kr_parser *parser, const kr_function *kernel)
{
    kr_compiler *compiler = parser->compiler;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        kr_symbol *parameter = kernel->parameters[i];
        const kr_type *type = parameter->type;
        if (type->reference) {
            kr_refuse(compiler, parameter->place, "a reference as a kernel's parameter");
        }
        if (type->kind == KR_POINTER) {
            kr_complete(parser, type->element);
            const kr_type *element = kr_qualified(compiler, type->element, KR_GLOBAL);
            parameter->type = kr_qualified(
                compiler, kr_pointer_type(compiler, element, parameter->place), type->qualifiers);
            kr_entity *entity = kr_map_get(&kernel->cpp->scope->entities, parameter->name);
            entity->value->type = parameter->type;
        }
    }
}

static kr_function *find_kernel(kr_parser *parser, const char *text)
{
    start(parser);
    kr_source words = *parser->unit->source;
    words.text = text;
    words.size_bytes = strlen(text);
    words.path = KR_KERNEL_NAME_PATH;
    kr_parser at_name =
        kr_parser_at(parser, kr_preprocess(parser->compiler, &words, "").items, parser->scope);
    kr_name name = kr_parse_name(&at_name, NULL);
    kr_routine *routine = choose_kernel(&at_name, &name);
    if (at_name.token->kind != KR_TOKEN_END) {
        kr_reject(parser->compiler, routine->overload->shape.name_token->place,
                  "'%s' is not a template, and '%s' names no kernel", name.text, text);
    }
    kr_function *kernel =
        kr_function_of(parser, routine, routine->overload->shape.name_token->place);
    place_parameters(parser, kernel);
    const kr_shape *shape = &kernel->cpp->overload->shape;
    for (const kr_token *token = shape->first; token < shape->body; token++) {
        kernel->has_launch_bounds |= kr_token_is(token, "__launch_bounds__");
    }
    return kernel;
}

/* A constexpr function that is given constants is not called at all: it may well be recursive. */
static kr_expr *fold_call(void *context, kr_expr *expr, bool is_discarded)
{
    const kr_routine *routine = expr->kind == KR_EXPR_CALL ? expr->function->cpp : NULL;
    bool is_foldable = routine && routine->overload->shape.is_constexpr &&
                       kr_is_number(expr->type) && !is_discarded && routine->overload->shape.first;
    kr_expr *value = is_foldable ? kr_evaluate(context, expr) : NULL;
    return value ? value : expr;
}

static void note_call(void *context, kr_expr *expr)
{
    reach *r = context;
    if (kr_is_braced(expr)) {
        kr_reject(r->parser->compiler, expr->place, "this list in braces has no type");
    }
    if (expr->kind == KR_EXPR_CALL) {
        KR_APPEND(r->parser->compiler, kr_expr *, r->calls, r->call_count, expr);
    }
}

static void reach_function(reach *r, kr_function *function)
{
    kr_compiler *compiler = r->parser->compiler;
    function->visit = 1;
    function->is_open = true;
    kr_need_body(r->parser, function);
    kr_rewrite(function->body, fold_call, r->parser);
    reach own = {.parser = r->parser};
    kr_visit(&(kr_visitor){.expression = note_call, .context = &own}, function->body);
    for (size_t i = 0; i < own.call_count; i++) {
        kr_function *callee = own.calls[i]->function;
        if (callee->is_open) {
            kr_refuse(compiler, own.calls[i]->place, "recursion (of '%s')", callee->name);
        }
        if (!callee->visit) {
            kr_descend(compiler, own.calls[i]->place);
            reach_function(r, callee);
            kr_ascend(compiler);
        }
    }
    function->is_open = false;
    KR_APPEND(compiler, kr_function *, r->functions, r->count, function);
}

kr_function *kr_parse_cuda_kernel(kr_parser *parser, const char *name)
{
    kr_function *kernel = find_kernel(parser, name);
    reach r = {.parser = parser};
    reach_function(&r, kernel);
    kr_settle_references(parser, r.functions, r.count);
    kr_retype_extern_shared(parser, r.functions, r.count);
    return kernel;
}

static bool declares_extern_shared(const kr_unit *unit, const kr_declaration *declaration)
{
    bool is_extern = false;
    bool is_shared = false;
    for (size_t i = declaration->first; i < declaration->end && !(is_extern && is_shared); i++) {
        const kr_token *token = &unit->tokens.items[i];
        bool ends_statement = kr_is_among(token->text, "; { }");
        is_extern = !ends_statement && (is_extern || kr_token_is(token, "extern"));
        is_shared = !ends_statement && (is_shared || kr_token_is(token, "__shared__"));
    }
    return is_extern && is_shared;
}

/* Of a variable's declaration, only the initialiser uses names. */
static void note_names(const kr_unit *unit, const kr_declaration *declaration, kr_map *names)
{
    bool is_use = !declaration->is_module_variable;
    for (size_t i = declaration->first; i < declaration->end; i++) {
        const kr_token *token = &unit->tokens.items[i];
        is_use |= kr_token_is(token, "=") || kr_token_is(token, "{");
        if (is_use && token->kind == KR_TOKEN_NAME) {
            kr_map_set(unit->compiler, names, token->text, names);
        }
    }
}

/* A variable whose type cannot be read is left out, and keeps the value that it starts with. */
kr_heading kr_parse_cuda_heading(kr_parser *parser, const char *name)
{
    const kr_unit *unit = parser->unit;
    kr_heading heading = {.kernel = find_kernel(parser, name)};
    const bool *is_reached = kr_unit_reach(unit, (const char *[]){name, NULL});
    kr_map names = {0}; /* that are used: one declaration may have variables that are not */
    for (size_t i = 0; i < unit->declaration_count; i++) {
        const kr_declaration *declaration = &unit->declarations[i];
        if (is_reached[i] && declaration->is_module_variable) {
            kr_read_declaration(parser, i);
        }
        if (is_reached[i]) {
            note_names(unit, declaration, &names);
            heading.uses_extern_shared |= declares_extern_shared(unit, declaration);
        }
    }
    const kr_cpp_state *state = parser->reading->cpp;
    for (size_t i = 0; i < state->variable_count; i++) {
        const char *name_alone = strrchr(state->variables[i]->name, ':');
        if (kr_map_get(&names, name_alone ? name_alone + 1 : state->variables[i]->name)) {
            KR_APPEND(parser->compiler, kr_symbol *, heading.variables, heading.variable_count,
                      state->variables[i]);
        }
    }
    return heading;
}
