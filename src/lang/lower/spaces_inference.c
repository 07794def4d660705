/* Following the pointers of a function through its tree. spaces.h gives the method. */
#include "lang/lower/spaces.h"

typedef struct {
    kr_inference *inference;
    kr_compiler *compiler;
    kr_route **variables;
    kr_route *result;
    kr_routing routing;
} router;

/* Of an expression: where it lies, if it is an lvalue, and where it leads. */
typedef struct {
    kr_space *home;
    kr_route *route;
} located;

static void note_type(router *r, const kr_type **type, const kr_route *route)
{
    if (route) {
        KR_APPEND(r->compiler, kr_typed_route, r->routing.types, r->routing.type_count,
                  ((kr_typed_route){type, route}));
    }
}

static located locate(router *r, kr_expr *expr);

static kr_route *route_of(router *r, kr_expr *expr)
{
    return locate(r, expr).route;
}

static kr_route *route_of_call(router *r, kr_expr *call)
{
    kr_inference *inference = r->inference;
    kr_route **interface = kr_map_get_at(&inference->interfaces, (uintptr_t)call->function);
    kr_route **routes = kr_arena_allocate(&r->compiler->arena, call->count + 1, sizeof(kr_route *));
    inference->stamp++;
    for (size_t i = 0; i <= call->count; i++) {
        routes[i] = kr_fresh_route(inference, interface[i]);
    }
    for (size_t i = 0; i < call->count; i++) {
        kr_unify_routes(inference, routes[i], route_of(r, call->operands[i]), call->place);
    }
    KR_APPEND(r->compiler, kr_routed_call, r->routing.calls, r->routing.call_count,
              ((kr_routed_call){call, routes}));
    return routes[call->count];
}

/* An integer becomes a pointer into the memory of the pointer that it was made from. */
static kr_route *route_within_integer(router *r, kr_expr *expr)
{
    if (expr->kind == KR_EXPR_CONVERT) {
        kr_expr *operand = expr->operands[0];
        return operand->type->kind == KR_POINTER ? route_of(r, operand)
                                                 : route_within_integer(r, operand);
    }
    if (!kr_is_operator(expr, "+ - & | / *")) {
        locate(r, expr);
        return NULL;
    }
    kr_route *left = route_within_integer(r, expr->operands[0]);
    kr_route *right = route_within_integer(r, expr->operands[1]);
    return left ? left : right;
}

/* Pointers in memory that is seen as something else must be global, since nothing follows them. */
static kr_route *route_of_cast(router *r, kr_expr *cast)
{
    kr_inference *inference = r->inference;
    kr_expr *operand = cast->operands[0];
    KR_APPEND(r->compiler, const kr_expr *, r->routing.casts, r->routing.cast_count, cast);
    kr_route *from =
        operand->type->kind == KR_POINTER ? route_of(r, operand) : route_within_integer(r, operand);
    if (!from) {
        kr_refuse(r->compiler, cast->place, "a pointer that is made from a stored integer");
    }
    if (kr_same_type(operand->type, cast->type)) {
        return from;
    }
    kr_route *route = kr_unknown_route(inference, cast->type, from->name);
    kr_join_spaces(inference, route, from->space, cast->place);
    kr_make_global(inference, operand->type, from->next, cast->place);
    kr_make_global(inference, cast->type, route->next, cast->place);
    return route;
}

static kr_route *route_of_list(router *r, kr_expr *list)
{
    kr_route *route = kr_unknown_route(r->inference, list->type, NULL);
    kr_record *record = list->type->record;
    for (size_t i = 0; i < list->count; i++) {
        kr_expr *part = list->operands[i];
        const kr_route *wanted = record ? kr_member_route(r->inference, record, i, route) : route;
        kr_unify_routes(r->inference, wanted, route_of(r, part), part->place);
    }
    return route;
}

/* Pointers into different spaces may be told apart, though they cannot be ordered. */
static kr_route *route_of_binary(router *r, kr_expr *expr)
{
    kr_route *left = route_of(r, expr->operands[0]);
    kr_route *right = route_of(r, expr->operands[1]);
    if (kr_is_operator(expr, ",")) {
        return right;
    }
    if (!kr_is_operator(expr, "== !=") || kr_is_null(expr->operands[0]) ||
        kr_is_null(expr->operands[1])) {
        kr_unify_routes(r->inference, left, right, expr->place);
    }
    return expr->type->kind == KR_POINTER ? left : NULL;
}

static located locate_symbol(router *r, const kr_symbol *symbol)
{
    if (!symbol->is_static && symbol->kind == KR_SYMBOL_VARIABLE) {
        unsigned home = symbol->type->qualifiers & KR_LOCAL ? KR_LOCAL : KR_PRIVATE;
        return (located){kr_known_space(r->inference, home), r->variables[symbol->index]};
    }
    if (kr_unknown_route(r->inference, symbol->type, NULL)) {
        kr_refuse(r->compiler, symbol->place, "a constant that holds pointers ('%s')",
                  symbol->name);
    }
    return (located){kr_known_space(r->inference, KR_CONSTANT), NULL};
}

static located locate_part(router *r, kr_expr *expr)
{
    const kr_type *base_type = expr->operands[0]->type;
    located base = locate(r, expr->operands[0]);
    if (expr->kind == KR_EXPR_INDEX) {
        locate(r, expr->operands[1]);
    }
    if (base.route && base_type->kind == KR_POINTER) {
        return (located){base.route->space, base.route->next};
    }
    if (expr->kind == KR_EXPR_MEMBER) {
        kr_record *record = base_type->record;
        const kr_member *member = kr_record_member(record, expr->member->name);
        base.route =
            kr_member_route(r->inference, record, (size_t)(member - record->members), base.route);
    }
    return base;
}

/* Assignments, choices and natives lead where the first pointer among their operands does. */
static kr_route *route_of_other(router *r, kr_expr *expr)
{
    kr_route *first = NULL;
    for (size_t i = 0; i < expr->count; i++) {
        kr_route *route = route_of(r, expr->operands[i]);
        if (expr->kind != KR_EXPR_NATIVE) {
            kr_unify_routes(r->inference, first, route, expr->place);
        }
        first = first ? first : route;
    }
    return first && kr_holds_address(expr->type) && !kr_is_number(expr->type)
               ? first
               : kr_unknown_route(r->inference, expr->type, NULL);
}

static located locate(router *r, kr_expr *expr)
{
    kr_arena_look_ahead(expr);
    located found = {kr_known_space(r->inference, KR_PRIVATE), NULL};
    switch (expr->kind) {
    case KR_EXPR_SYMBOL:
        found = locate_symbol(r, expr->symbol);
        break;
    case KR_EXPR_INDEX:
    case KR_EXPR_MEMBER:
    case KR_EXPR_SWIZZLE:
    case KR_EXPR_DEREFERENCE:
        found = locate_part(r, expr);
        break;
    case KR_EXPR_ADDRESS:
    case KR_EXPR_DECAY: {
        located target = locate(r, expr->operands[0]);
        found.route = kr_route_new(r->compiler, target.home, target.route);
        break;
    }
    case KR_EXPR_CALL:
        found.route = route_of_call(r, expr);
        break;
    case KR_EXPR_LIST:
        found.route = route_of_list(r, expr);
        break;
    case KR_EXPR_BINARY:
        found.route = route_of_binary(r, expr);
        break;
    default:
        found.route = expr->kind == KR_EXPR_CONVERT && expr->type->kind == KR_POINTER
                          ? route_of_cast(r, expr)
                          : route_of_other(r, expr);
    }
    note_type(r, &expr->type, found.route);
    return found;
}

static void route_statement(void *context, kr_stmt *stmt)
{
    router *r = context;
    const kr_route *value = stmt->value ? route_of(r, stmt->value) : NULL;
    if (stmt->kind == KR_STMT_DECLARATION) {
        kr_unify_routes(r->inference, r->variables[stmt->symbol->index], value, stmt->place);
    } else if (stmt->kind == KR_STMT_RETURN) {
        kr_unify_routes(r->inference, r->result, value, stmt->place);
    }
    if (stmt->step) {
        locate(r, stmt->step);
    }
}

static void route_arguments(router *r, const kr_function *kernel)
{
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const kr_symbol *symbol = kernel->parameters[i];
        const kr_route *route = r->routing.interface[i];
        if (symbol->type->kind == KR_POINTER) {
            unsigned named = symbol->type->element->qualifiers & (KR_LOCAL | KR_CONSTANT);
            kr_join_spaces(r->inference, route,
                           kr_known_space(r->inference, named ? named : KR_GLOBAL), symbol->place);
            route = route->next;
        }
        kr_make_global(r->inference, symbol->type, route, symbol->place);
    }
}

static router start_routing(kr_inference *inference, kr_function *function)
{
    kr_compiler *compiler = inference->compiler;
    kr_arena *arena = &compiler->arena;
    router r = {
        .inference = inference,
        .compiler = compiler,
        .variables = kr_arena_allocate(arena, function->variable_count, sizeof(kr_route *)),
        .result = kr_unknown_route(inference, function->result, function->name),
        .routing.interface =
            kr_arena_allocate(arena, function->parameter_count + 1, sizeof(kr_route *)),
    };
    for (size_t i = 0; i < function->variable_count; i++) {
        kr_symbol *symbol = function->variables[i];
        r.variables[i] = kr_unknown_route(inference, symbol->type, symbol->name);
        note_type(&r, &symbol->type, r.variables[i]);
    }
    for (size_t i = 0; i < function->parameter_count; i++) {
        r.routing.interface[i] = r.variables[function->parameters[i]->index];
    }
    r.routing.interface[function->parameter_count] = r.result;
    note_type(&r, &function->result, r.result);
    return r;
}

kr_routing kr_route_function(kr_inference *inference, kr_function *function, kr_route *const *given)
{
    router r = start_routing(inference, function);
    if (!given) {
        route_arguments(&r, function);
    }
    for (size_t i = 0; given && i <= function->parameter_count; i++) {
        const kr_route *own = r.routing.interface[i];
        for (const kr_route *route = given[i]; route; route = route->next, own = own->next) {
            kr_join_spaces(inference, own, kr_known_space(inference, kr_space_of_route(route)),
                           function->place);
        }
    }
    kr_visit(&(kr_visitor){.statement = route_statement, .context = &r}, function->body);
    return r.routing;
}

void kr_infer_spaces(kr_inference *inference, const kr_program *program)
{
    kr_compiler *compiler = inference->compiler;
    for (size_t i = 0; i < program->function_count; i++) {
        kr_function *function = program->functions[i];
        router r = start_routing(inference, function);
        if (function == program->kernel) {
            route_arguments(&r, function);
        }
        kr_visit(&(kr_visitor){.statement = route_statement, .context = &r}, function->body);
        kr_map_set_at(compiler, &inference->interfaces, (uintptr_t)function, r.routing.interface);
    }
}
