/* Inferring where pointers lead. spaces.h gives the method. */
#include "lang/lower/spaces.h"

/* A set of spaces that must be one. Only its root's fields count. */
typedef struct kr_space {
    struct kr_space *parent;
    unsigned qualifier; /* 0 while it is unknown */
    bool is_member;
    unsigned stamp; /* of the last call that took a fresh one, `fresh`, in its place */
    struct kr_space *fresh;
} kr_space;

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

static kr_space *root_of(kr_space *space)
{
    while (space->parent) {
        space->parent = space->parent->parent ? space->parent->parent : space->parent;
        space = space->parent;
    }
    return space;
}

unsigned kr_space_of_route(const kr_route *route)
{
    unsigned qualifier = root_of(route->space)->qualifier;
    return qualifier ? qualifier : KR_GLOBAL;
}

static kr_space *known(kr_inference *inference, unsigned qualifier)
{
    if (!inference->known[qualifier]) {
        inference->known[qualifier] = KR_NEW(inference->compiler, kr_space);
        inference->known[qualifier]->qualifier = qualifier;
    }
    return inference->known[qualifier];
}

static kr_route *new_route(kr_compiler *compiler, kr_space *space, kr_route *next)
{
    kr_route *route = KR_NEW(compiler, kr_route);
    *route = (kr_route){.space = space, .next = next};
    return route;
}

static kr_route *unknown_route(kr_compiler *compiler, const kr_type *type, const char *name)
{
    if (!kr_is_or_lists_pointers(type)) {
        return NULL;
    }
    kr_route *route = new_route(compiler, KR_NEW(compiler, kr_space),
                                unknown_route(compiler, kr_innermost(type)->element, name));
    route->name = name;
    return route;
}

static const char *title_of(unsigned qualifier)
{
    if (qualifier == KR_GLOBAL || qualifier == KR_LOCAL) {
        return qualifier == KR_GLOBAL ? "global" : "shared";
    }
    return qualifier == KR_CONSTANT ? "constant" : "a thread's own";
}

static void join(kr_inference *inference, const kr_route *route, kr_space *space, kr_place place)
{
    kr_space *a = root_of(route->space);
    kr_space *b = root_of(space);
    if (a == b) {
        return;
    }
    if (a->qualifier && b->qualifier && !inference->conflict) {
        kr_arena *arena = &inference->compiler->arena;
        inference->conflict_place = place;
        inference->conflict =
            kr_arena_format(arena, "a pointer%s that may lead into both %s and %s memory",
                            route->name ? kr_arena_format(arena, " ('%s')", route->name) : "",
                            title_of(a->qualifier), title_of(b->qualifier));
    } else if (!b->qualifier && (a->qualifier || a->is_member)) {
        b->parent = a;
    } else if (!a->qualifier) {
        a->parent = b;
    }
}

static void unify(kr_inference *inference, const kr_route *a, const kr_route *b, kr_place place)
{
    for (; a && b; a = a->next, b = b->next) {
        join(inference, a, b->space, place);
    }
}

static void make_global(kr_inference *inference, const kr_route *route, kr_place place)
{
    for (; route; route = route->next) {
        join(inference, route, known(inference, KR_GLOBAL), place);
    }
}

static kr_route **member_routes(kr_inference *inference, const kr_record *record)
{
    kr_compiler *compiler = inference->compiler;
    const char *key = kr_identity(compiler, record);
    kr_route **routes = kr_map_get(&inference->members, key);
    if (routes) {
        return routes;
    }
    routes = kr_arena_allocate(&compiler->arena, record->member_count + 1, sizeof(kr_route *));
    kr_map_set(compiler, &inference->members, key, routes);
    const kr_route *overlaid = NULL;
    for (size_t i = 0; i < record->member_count; i++) {
        routes[i] = unknown_route(compiler, record->members[i].type, record->members[i].name);
        for (kr_route *route = routes[i]; route; route = route->next) {
            route->space->is_member = true;
        }
        unify(inference, routes[i], overlaid, record->place);
        overlaid = record->is_union && routes[i] ? routes[i] : overlaid;
    }
    return routes;
}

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

/* `route`, with a fresh space for each that the callee leaves open. */
static kr_route *instance_of(kr_inference *inference, const kr_route *route)
{
    if (!route) {
        return NULL;
    }
    kr_space *space = root_of(route->space);
    if (!space->qualifier && !space->is_member) {
        if (space->stamp != inference->stamp) {
            space->stamp = inference->stamp;
            space->fresh = KR_NEW(inference->compiler, kr_space);
        }
        space = space->fresh;
    }
    kr_route *instance = new_route(inference->compiler, space, instance_of(inference, route->next));
    instance->name = route->name;
    return instance;
}

static kr_route *route_of_call(router *r, kr_expr *call)
{
    kr_inference *inference = r->inference;
    kr_route **interface =
        kr_map_get(&inference->interfaces, kr_identity(r->compiler, call->function));
    kr_route **routes = kr_arena_allocate(&r->compiler->arena, call->count + 1, sizeof(kr_route *));
    inference->stamp++;
    for (size_t i = 0; i <= call->count; i++) {
        routes[i] = instance_of(inference, interface[i]);
    }
    for (size_t i = 0; i < call->count; i++) {
        unify(inference, routes[i], route_of(r, call->operands[i]), call->place);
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
    kr_expr *operand = cast->operands[0];
    const kr_route *from =
        operand->type->kind == KR_POINTER ? route_of(r, operand) : route_within_integer(r, operand);
    if (!from) {
        kr_refuse(r->compiler, cast->place, "a pointer that is made from a stored integer");
    }
    kr_route *route = unknown_route(r->compiler, cast->type, from->name);
    const kr_route *to = route;
    for (; from && to; from = from->next, to = to->next) {
        join(r->inference, to, from->space, cast->place);
    }
    make_global(r->inference, from ? from : to, cast->place);
    return route;
}

static kr_route *route_of_list(router *r, kr_expr *list)
{
    const kr_record *record = list->type->record;
    kr_route **members =
        record && record->holds_address ? member_routes(r->inference, record) : NULL;
    kr_route *route = unknown_route(r->compiler, list->type, NULL);
    for (size_t i = 0; i < list->count; i++) {
        kr_expr *part = list->operands[i];
        unify(r->inference, members ? members[i] : route, route_of(r, part), part->place);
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
        unify(r->inference, left, right, expr->place);
    }
    return expr->type->kind == KR_POINTER ? left : NULL;
}

static located locate_symbol(router *r, const kr_symbol *symbol)
{
    if (symbol->is_static || symbol->kind != KR_SYMBOL_VARIABLE) {
        return (located){known(r->inference, KR_CONSTANT),
                         unknown_route(r->compiler, symbol->type, symbol->name)};
    }
    return (located){
        known(r->inference, symbol->type->qualifiers & KR_LOCAL ? KR_LOCAL : KR_PRIVATE),
        r->variables[symbol->index]};
}

static located locate_part(router *r, kr_expr *expr)
{
    const kr_type *base_type = expr->operands[0]->type;
    located base = locate(r, expr->operands[0]);
    if (expr->kind == KR_EXPR_INDEX) {
        locate(r, expr->operands[1]);
    }
    if (base_type->kind == KR_POINTER) {
        return (located){base.route->space, base.route->next};
    }
    if (expr->kind == KR_EXPR_MEMBER && kr_is_or_lists_pointers(expr->type)) {
        const kr_record *record = base_type->record;
        const kr_member *member = kr_record_member(record, expr->member->name);
        base.route = member_routes(r->inference, record)[member - record->members];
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
            unify(r->inference, first, route, expr->place);
        }
        first = first ? first : route;
    }
    if (!kr_is_or_lists_pointers(expr->type)) {
        return NULL;
    }
    return first ? first : unknown_route(r->compiler, expr->type, NULL);
}

static located locate(router *r, kr_expr *expr)
{
    located found = {known(r->inference, KR_PRIVATE), NULL};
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
        found.route = new_route(r->compiler, target.home, target.route);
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
        unify(r->inference, r->variables[stmt->symbol->index], value, stmt->place);
    } else if (stmt->kind == KR_STMT_RETURN) {
        unify(r->inference, r->result, value, stmt->place);
    }
    if (stmt->step) {
        locate(r, stmt->step);
    }
}

/* Each pointer that the host can have stored in a `type` is global. */
static void expose_members(kr_inference *inference, const kr_type *type, kr_map *seen,
                           kr_place place)
{
    while (type->element) {
        type = type->element;
    }
    const kr_record *record = type->record;
    const char *key = kr_identity(inference->compiler, record);
    if (!record || !record->holds_address || kr_map_get(seen, key)) {
        return;
    }
    kr_map_set(inference->compiler, seen, key, seen);
    for (size_t i = 0; i < record->member_count; i++) {
        make_global(inference, member_routes(inference, record)[i], place);
        expose_members(inference, record->members[i].type, seen, place);
    }
}

static void route_arguments(router *r, const kr_function *kernel)
{
    kr_map seen = {0};
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const kr_symbol *symbol = kernel->parameters[i];
        const kr_route *route = r->routing.interface[i];
        if (route) {
            unsigned named = symbol->type->element->qualifiers & (KR_LOCAL | KR_CONSTANT);
            join(r->inference, route, known(r->inference, named ? named : KR_GLOBAL),
                 symbol->place);
            make_global(r->inference, route->next, symbol->place);
        }
        expose_members(r->inference, symbol->type, &seen, symbol->place);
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
        .result = unknown_route(compiler, function->result, function->name),
        .routing.interface =
            kr_arena_allocate(arena, function->parameter_count + 1, sizeof(kr_route *)),
    };
    for (size_t i = 0; i < function->variable_count; i++) {
        kr_symbol *symbol = function->variables[i];
        r.variables[i] = unknown_route(compiler, symbol->type, symbol->name);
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
            join(inference, own, known(inference, kr_space_of_route(route)), function->place);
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
        kr_map_set(compiler, &inference->interfaces, kr_identity(compiler, function),
                   r.routing.interface);
    }
}

const kr_type *kr_routed_type(kr_compiler *compiler, const kr_type *type, const kr_route *route)
{
    if (!route) {
        return type;
    }
    kr_type *routed = KR_NEW(compiler, kr_type);
    *routed = *type;
    if (type->kind == KR_ARRAY) {
        routed->element = kr_routed_type(compiler, type->element, route);
        return routed;
    }
    const kr_type *target = kr_routed_type(compiler, type->element, route->next);
    unsigned qualifiers = (target->qualifiers & ~(unsigned)KR_ANY_SPACE) | kr_space_of_route(route);
    routed->element = kr_qualified(compiler, kr_unqualified(compiler, target), qualifiers);
    return routed;
}

void kr_route_members(kr_inference *inference, kr_record *record)
{
    for (size_t i = 0; record->holds_address && i < record->member_count; i++) {
        kr_member *member = &record->members[i];
        member->type =
            kr_routed_type(inference->compiler, member->type, member_routes(inference, record)[i]);
    }
}
