/* The unknown spaces in a type: making them, making them one, and writing them back into types. */
#include "lang/lower/spaces.h"

enum {
    LONGEST_RECORD_ROUTE = 64
};

/* A set of spaces that must be one. Only its root's fields count. */
struct kr_space {
    kr_space *parent;
    unsigned qualifier; /* 0 while it is unknown */
    bool is_fixed;      /* it is one in the whole program */
    unsigned stamp;     /* at which `fresh` was taken in its place */
    kr_space *fresh;
};

typedef struct {
    size_t length; /* of its route; 0 when it is fixed */
    bool is_being_measured;
    bool is_fixed;
    bool is_global;     /* kr_make_global has been here */
    kr_route **members; /* of a fixed one */
    kr_map copies;      /* of another, by suffix */
} record_facts;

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

kr_space *kr_known_space(kr_inference *inference, unsigned qualifier)
{
    if (!inference->known[qualifier]) {
        inference->known[qualifier] = KR_NEW(inference->compiler, kr_space);
        inference->known[qualifier]->qualifier = qualifier;
    }
    return inference->known[qualifier];
}

kr_route *kr_route_new(kr_compiler *compiler, kr_space *space, kr_route *next)
{
    kr_route *route = KR_NEW(compiler, kr_route);
    *route = (kr_route){.space = space, .next = next};
    return route;
}

static size_t length_of(kr_inference *inference, const kr_type *type);

/* NULL for a record that can hold no pointer. */
static record_facts *facts_of(kr_inference *inference, kr_record *record)
{
    if (!record || !record->holds_address) {
        return NULL;
    }
    record_facts *facts = kr_map_get_at(&inference->records, (uintptr_t)record);
    if (facts) {
        facts->is_fixed |= facts->is_being_measured;
        return facts;
    }
    facts = KR_NEW(inference->compiler, record_facts);
    kr_map_set_at(inference->compiler, &inference->records, (uintptr_t)record, facts);
    facts->is_being_measured = true;
    size_t length = 0;
    for (size_t i = 0; i < record->member_count; i++) {
        length += length_of(inference, record->members[i].type);
    }
    facts->is_being_measured = false;
    facts->is_fixed |= record->is_union || length > LONGEST_RECORD_ROUTE;
    facts->length = facts->is_fixed ? 0 : length;
    if (facts->is_fixed) {
        KR_APPEND(inference->compiler, kr_record *, inference->fixed_records,
                  inference->fixed_record_count, record);
    }
    return facts;
}

static size_t length_of(kr_inference *inference, const kr_type *type)
{
    size_t length = 0;
    for (; type->element; type = type->element) {
        length += type->kind == KR_POINTER;
    }
    const record_facts *facts = facts_of(inference, type->record);
    return length + (facts ? facts->length : 0);
}

kr_route *kr_unknown_route(kr_inference *inference, const kr_type *type, const char *name)
{
    kr_route *route = NULL;
    for (size_t i = length_of(inference, type); i > 0; i--) {
        route = kr_route_new(inference->compiler, KR_NEW(inference->compiler, kr_space), route);
        route->name = name;
    }
    return route;
}

kr_route *kr_fresh_route(kr_inference *inference, const kr_route *route)
{
    kr_route *first = NULL;
    for (kr_route **end = &first; route; route = route->next, end = &(*end)->next) {
        kr_space *space = root_of(route->space);
        bool is_open = !space->qualifier && !space->is_fixed;
        if (is_open && space->stamp != inference->stamp) {
            space->stamp = inference->stamp;
            space->fresh = KR_NEW(inference->compiler, kr_space);
        }
        *end = kr_route_new(inference->compiler, is_open ? space->fresh : space, NULL);
        (*end)->name = route->name;
    }
    return first;
}

static const char *title_of(unsigned qualifier)
{
    if (qualifier == KR_GLOBAL || qualifier == KR_LOCAL) {
        return qualifier == KR_GLOBAL ? "global" : "shared";
    }
    return qualifier == KR_CONSTANT ? "constant" : "a thread's own";
}

void kr_join_spaces(kr_inference *inference, const kr_route *route, kr_space *space, kr_place place)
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
    } else if (!b->qualifier && (a->qualifier || a->is_fixed)) {
        b->parent = a;
    } else if (!a->qualifier) {
        a->parent = b;
    }
}

void kr_unify_routes(kr_inference *inference, const kr_route *a, const kr_route *b, kr_place place)
{
    for (; a && b; a = a->next, b = b->next) {
        kr_join_spaces(inference, a, b->space, place);
    }
}

/* The pointers that overlie each other in a union are one. Any that lie deeper must be global. */
static void overlay(kr_inference *inference, kr_record *record, kr_route *const *members)
{
    const kr_route *first = NULL;
    for (size_t i = 0; i < record->member_count; i++) {
        const kr_type *type = record->members[i].type;
        const kr_route *route = members[i];
        if (kr_innermost(type)->kind == KR_POINTER) {
            first = first ? first : route;
            kr_join_spaces(inference, route, first->space, record->place);
            route = route->next;
        }
        kr_make_global(inference, type, route, record->place);
    }
}

static kr_route **fixed_routes(kr_inference *inference, kr_record *record, record_facts *facts)
{
    if (facts->members) {
        return facts->members;
    }
    kr_route **members = facts->members =
        kr_arena_allocate(&inference->compiler->arena, record->member_count, sizeof(kr_route *));
    for (size_t i = 0; i < record->member_count; i++) {
        members[i] = kr_unknown_route(inference, record->members[i].type, record->members[i].name);
        for (kr_route *route = members[i]; route; route = route->next) {
            route->space->is_fixed = true;
        }
    }
    if (record->is_union) {
        overlay(inference, record, members);
    }
    return members;
}

kr_route *kr_member_route(kr_inference *inference, kr_record *record, size_t index,
                          const kr_route *whole)
{
    const kr_member *member = &record->members[index];
    size_t length = length_of(inference, member->type);
    record_facts *facts = length > 0 ? facts_of(inference, record) : NULL;
    if (!facts || facts->is_fixed) {
        return facts ? fixed_routes(inference, record, facts)[index] : NULL;
    }
    for (size_t i = 0; i < index; i++) {
        for (size_t k = length_of(inference, record->members[i].type); k > 0; k--) {
            whole = whole->next;
        }
    }
    kr_route *first = NULL;
    for (kr_route **end = &first; length-- > 0; whole = whole->next, end = &(*end)->next) {
        *end = kr_route_new(inference->compiler, whole->space, NULL);
        (*end)->name = member->name;
    }
    return first;
}

void kr_make_global(kr_inference *inference, const kr_type *type, const kr_route *route,
                    kr_place place)
{
    for (; route; route = route->next) {
        kr_join_spaces(inference, route, kr_known_space(inference, KR_GLOBAL), place);
    }
    kr_record *record = kr_base_type(type)->record;
    record_facts *facts = facts_of(inference, record);
    if (!facts || facts->is_global) {
        return;
    }
    facts->is_global = true;
    for (size_t i = 0; i < record->member_count; i++) {
        kr_make_global(inference, record->members[i].type,
                       facts->is_fixed ? fixed_routes(inference, record, facts)[i] : NULL, place);
    }
}

const char *kr_route_suffix(kr_compiler *compiler, const kr_route *route)
{
    static const char *const words[] = {
        [KR_GLOBAL] = "_global",
        [KR_LOCAL] = "_local",
        [KR_CONSTANT] = "_constant",
        [KR_PRIVATE] = "_private",
    };
    kr_text suffix = {0};
    for (; route; route = route->next) {
        kr_text_append(&suffix, words[kr_space_of_route(route)]);
    }
    return kr_text_finish(&suffix, &compiler->arena);
}

/* The copy of a record for the spaces of `route`. The first keeps the name. */
static kr_record *routed_record(kr_inference *inference, kr_record *record, const kr_route *route)
{
    kr_compiler *compiler = inference->compiler;
    record_facts *facts = facts_of(inference, record);
    const char *suffix = kr_route_suffix(compiler, route);
    kr_record *copy = kr_map_get(&facts->copies, suffix);
    if (copy) {
        return copy;
    }
    copy = KR_NEW(compiler, kr_record);
    *copy = *record;
    if (record->name && facts->copies.count > 0) {
        copy->name = kr_arena_format(&compiler->arena, "%s%s", record->name, suffix);
    }
    kr_map_set(compiler, &facts->copies, suffix, copy);
    copy->members = kr_arena_allocate(&compiler->arena, record->member_count, sizeof(kr_member));
    for (size_t i = 0; i < record->member_count; i++) {
        copy->members[i] = record->members[i];
        copy->members[i].type = kr_routed_type(inference, record->members[i].type,
                                               kr_member_route(inference, record, i, route));
    }
    return copy;
}

const kr_type *kr_routed_type(kr_inference *inference, const kr_type *type, const kr_route *route)
{
    if (!route) {
        return type;
    }
    kr_compiler *compiler = inference->compiler;
    kr_type *routed = KR_NEW(compiler, kr_type);
    *routed = *type;
    if (type->kind == KR_RECORD) {
        routed->record = routed_record(inference, type->record, route);
    } else if (type->kind == KR_ARRAY) {
        routed->element = kr_routed_type(inference, type->element, route);
    } else {
        const kr_type *target = kr_routed_type(inference, type->element, route->next);
        unsigned others = target->qualifiers & ~(unsigned)KR_ANY_SPACE;
        routed->element = kr_qualified(compiler, kr_unqualified(compiler, target),
                                       others | kr_space_of_route(route));
    }
    return routed;
}

void kr_route_members(kr_inference *inference)
{
    for (size_t i = 0; i < inference->fixed_record_count; i++) {
        kr_record *record = inference->fixed_records[i];
        kr_route *const *routes = fixed_routes(inference, record, facts_of(inference, record));
        for (size_t k = 0; k < record->member_count; k++) {
            record->members[k].type = kr_routed_type(inference, record->members[k].type, routes[k]);
        }
    }
}
