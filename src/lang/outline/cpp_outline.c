/* Cuts CUDA's C++ into its declarations and finds the names they declare.
 *
 * Types are not known here, and host code may lean on macros from headers that were never read. So
 * this goes by shape alone, and objects to nothing but brackets that do not match. */
#include "lang/outline/outliner.h"

enum {
    MAX_SPACE_BYTES = 1024, /* of a namespace's full name */
    MOST_COMPARISONS = 16   /* in a declaration, after which no < is tried as a bracket */
};

typedef struct {
    kr_unit *unit;
    kr_compiler *compiler;
    kr_map kernels;
    kr_map device_prototypes; /* by heading_of */
} outliner;

/* One declaration, as far as it has been read. */
typedef struct {
    outliner *outliner;
    const kr_token *token;
    kr_declaration facts;
    unsigned comparison_count;
    const char *within; /* the class of a member, if that has a name */
    bool is_silent;     /* a member of a class, or an explicit instantiation: it mentions nothing */

    bool is_on_device;
    bool is_in_constant_memory;
    bool is_shared;
    bool is_const;
    bool is_always_needed; /* constexpr, virtual, defaulted or deleted */
    bool is_function;
    bool is_variable;

    /* Of the declarator in hand. */
    const char *name;
    const char *owner; /* the class of A::name */
    const char *space; /* the namespaces of a::b::name */
    bool is_named;
} scan;

static const kr_token *scan_declaration(scan *s);

static bool at(const scan *s, const char *text)
{
    return kr_token_is(s->token, text);
}

static bool accept(scan *s, const char *text)
{
    bool found = at(s, text);
    s->token += found;
    return found;
}

static bool at_end(const scan *s)
{
    return s->token->kind == KR_TOKEN_END || at(s, ";") || at(s, "}");
}

/* Passes one token, with all that it opens: template arguments too, where it looks like them. */
static void step(scan *s)
{
    kr_compiler *compiler = s->outliner->compiler;
    bool may_open = at(s, "<") && s->comparison_count < MOST_COMPARISONS &&
                    s->token > s->outliner->unit->tokens.items &&
                    s->token[-1].kind == KR_TOKEN_NAME;
    const kr_token *after = may_open ? kr_skip_angles(compiler, s->token) : NULL;
    s->comparison_count += may_open && !after;
    s->token = after ? after : kr_step_over(compiler, s->token);
}

static void skip_attributes(scan *s)
{
    static const char words[] = "__attribute__ __attribute __declspec alignas __align__ _Pragma "
                                "__builtin_align__ __launch_bounds__ __cluster_dims__ __maxnreg__ "
                                "__block_size__ decltype typeof __typeof__ noexcept explicit asm";
    for (;;) {
        if (s->token->kind == KR_TOKEN_NAME && kr_token_is(s->token + 1, "(") &&
            kr_is_among(s->token->text, words)) {
            s->token++;
        } else if (!at(s, "[") || !kr_token_is(s->token + 1, "[")) {
            return;
        }
        step(s);
    }
}

static void mention(const scan *s, const char *name)
{
    if (!s->is_silent) {
        kr_add_mention(s->outliner->unit, name);
    }
}

static void mention_members_of(const scan *s, const char *owner)
{
    mention(s, kr_arena_format(&s->outliner->compiler->arena, "%s::", owner));
}

/* ---- Classes and enums ---- */

/* Returns the token after the closing brace. */
static const kr_token *scan_members(const scan *outer, const char *tag)
{
    kr_unit *unit = outer->outliner->unit;
    kr_descend(unit->compiler, outer->token->place);
    const kr_token *token = outer->token + 1;
    while (!kr_token_is(token, "}")) {
        if (token->kind == KR_TOKEN_END) {
            kr_reject(unit->compiler, outer->token->place, "this '{' is never closed");
        }
        if (kr_token_is(token + 1, ":") && kr_is_among(token->text, "public protected private")) {
            token += 2;
            continue;
        }
        scan member = {
            .outliner = outer->outliner, .token = token, .within = tag, .is_silent = true};
        member.facts.space = "";
        const kr_token *end = scan_declaration(&member);
        if (member.facts.is_host_function && !member.is_variable) {
            memset(&unit->is_host_member[token - unit->tokens.items], true, (size_t)(end - token));
        }
        token = end;
    }
    kr_ascend(unit->compiler);
    return token + 1;
}

static void scan_enumerators(const scan *outer)
{
    for (scan s = {.outliner = outer->outliner, .token = outer->token + 1}; !at_end(&s); step(&s)) {
        if (s.token->kind == KR_TOKEN_NAME && kr_is_among(s.token[-1].text, "{ ,")) {
            mention(outer, s.token->text);
        }
    }
}

/* Reads what starts with struct, class, union or enum. */
static void scan_tagged(scan *s)
{
    bool is_enum = kr_token_is(s->token++, "enum");
    bool is_scoped = is_enum && (accept(s, "class") || accept(s, "struct"));
    skip_attributes(s);
    const char *owner = NULL;
    const char *tag = NULL;
    for (bool goes_on = true; goes_on && s->token->kind == KR_TOKEN_NAME;) {
        bool is_class = tag && !kr_map_get(&s->outliner->unit->space_names, tag);
        owner = owner || !is_class ? owner : tag;
        tag = s->token++->text;
        if (at(s, "<")) {
            step(s);
        }
        goes_on = accept(s, "::");
    }
    accept(s, "final");
    if (at(s, ":")) {
        while (!at_end(s) && !at(s, "{")) {
            step(s);
        }
    }
    if (!at(s, "{") && !at(s, ";")) {
        return;
    }
    s->facts.is_type = true;
    if (owner) {
        mention_members_of(s, owner);
    } else if (tag) {
        mention(s, tag);
        mention(s, kr_tag_key(s->outliner->compiler, tag));
    }
    if (at(s, "{") && !is_enum) {
        s->token = scan_members(s, tag);
    } else if (at(s, "{")) {
        if (!is_scoped) {
            scan_enumerators(s);
        }
        step(s);
    }
}

/* ---- Declarators ---- */

static void forget_name(scan *s)
{
    s->name = s->owner = s->space = NULL;
}

static void settle_name(scan *s)
{
    if (s->owner) {
        mention_members_of(s, s->owner);
    } else {
        mention(s, s->name);
    }
    if (s->space) {
        bool is_whole = kr_map_get(&s->outliner->unit->spaces, s->space);
        s->facts.space =
            kr_name_in_space(s->outliner->compiler, is_whole ? "" : s->facts.space, s->space);
    }
    s->is_named = true;
}

static const char *read_operator(scan *s)
{
    kr_text name = {0};
    kr_text_append(&name, s->token++->text);
    if (at(s, "(")) {
        kr_text_append(&name, s->token++->text);
    }
    for (; !at_end(s) && !at(s, "(") && !at(s, "{"); s->token++) {
        kr_text_repeat(&name, ' ', s->token->kind == KR_TOKEN_NAME);
        kr_text_append(&name, s->token->text);
        if (s->token->kind == KR_TOKEN_PUNCTUATOR && kr_token_is(s->token + 1, "<")) {
            break;
        }
    }
    while (!at_end(s) && !at(s, "(") && !at(s, "{")) {
        s->token++;
    }
    return kr_text_finish(&name, &s->outliner->compiler->arena);
}

/* Reads a::B<T>::name<U>. The last such before the brackets is the one that is declared. */
static void read_name(scan *s)
{
    forget_name(s);
    while (s->token->kind == KR_TOKEN_NAME) {
        if (at(s, "operator")) {
            s->name = read_operator(s);
            s->facts.operator_name = s->owner ? NULL : s->name;
            return;
        }
        s->name = s->token++->text;
        if (at(s, "<")) {
            step(s);
        }
        if (!accept(s, "::")) {
            return;
        }
        accept(s, "~");
        if (!s->owner && kr_map_get(&s->outliner->unit->space_names, s->name) &&
            (!s->space || strlen(s->space) < MAX_SPACE_BYTES)) {
            s->space = kr_name_in_space(s->outliner->compiler, s->space ? s->space : "", s->name);
        } else if (!s->owner) {
            s->owner = s->name;
        }
    }
}

/* Notes a word that says what kind of thing is declared, and tells whether it is one. */
static bool take_specifier(scan *s)
{
    if (at(s, "__global__")) {
        s->facts.is_kernel = true;
    } else if (at(s, "__device__")) {
        s->is_on_device = true;
    } else if (at(s, "__constant__") || at(s, "__managed__")) {
        s->is_on_device = s->is_in_constant_memory = true;
    } else if (at(s, "__shared__")) {
        s->is_shared = true;
    } else if (at(s, "constexpr") || at(s, "consteval") || at(s, "virtual")) {
        s->is_always_needed = true;
    } else if (at(s, "const")) {
        s->is_const = true;
    } else if (at(s, "typedef")) {
        s->facts.is_type = s->is_always_needed = true;
    } else {
        /* A kernel that names a texture is better told of that than of an unknown name. */
        s->is_always_needed |=
            (at(s, "texture") || at(s, "surface")) && kr_token_is(s->token + 1, "<");
        return false;
    }
    s->token++;
    return true;
}

/* No name follows a brace within an initialiser. Where one does, this was a function misread. */
static bool at_next_declaration(const scan *s)
{
    return s->token->kind == KR_TOKEN_NAME && kr_token_is(s->token - 1, "}");
}

static void skip_initialiser(scan *s)
{
    do {
        step(s);
    } while (!at_end(s) && !at(s, ",") && !at_next_declaration(s));
}

/* Whether the bracket here is that of (*name) or (A::*name). */
static bool at_grouping(const scan *s)
{
    const kr_token *inner = s->token + 1;
    if (!at(s, "(")) {
        return false;
    }
    while (inner->kind == KR_TOKEN_NAME && kr_token_is(inner + 1, "::")) {
        inner += 2;
    }
    return kr_is_among(inner->text, "* &") && !s->facts.operator_name;
}

static bool at_parameters(const scan *s)
{
    const kr_token *first = s->token + 1;
    return at(s, "(") && !s->is_in_constant_memory && !s->is_shared &&
           (first->kind == KR_TOKEN_NAME || kr_is_among(first->text, ") ... :: ["));
}

static void add_kernel(const scan *s)
{
    outliner *o = s->outliner;
    const char *name = kr_name_in_space(o->compiler, s->facts.space, s->name);
    if (!s->is_silent && !kr_map_get(&o->kernels, name)) {
        kr_map_set(o->compiler, &o->kernels, name, o);
        kr_add_kernel(o->unit, name);
    }
}

static void add_variable(scan *s)
{
    s->is_variable = true;
    if (s->is_on_device && !s->owner) {
        KR_APPEND(s->outliner->compiler, const char *, s->facts.variables, s->facts.variable_count,
                  s->name);
    }
}

/* The name of the function in hand, with the words of its parameters that are not their names. */
static const char *heading_of(const scan *s, const kr_token *parameters, const kr_token *end)
{
    const char *owner = s->owner ? s->owner : s->within;
    kr_text heading = {0};
    kr_text_format(&heading, "%s::%s", owner ? owner : "", s->name);
    for (const kr_token *token = parameters + 1; token < end - 1; token++) {
        bool is_name = token->kind == KR_TOKEN_NAME && kr_is_among(token[1].text, ", )") &&
                       !kr_is_among(token[-1].text, "( , const :: unsigned");
        kr_text_append(&heading, is_name ? "" : token->text);
    }
    return kr_text_finish(&heading, &s->outliner->compiler->arena);
}

/* nvcc lets a definition leave out the __device__ of its prototype. */
static void match_prototype(scan *s, const kr_token *parameters)
{
    outliner *o = s->outliner;
    if (s->is_on_device && kr_token_is(s->token + at(s, "const"), ";")) {
        kr_map_set(o->compiler, &o->device_prototypes, heading_of(s, parameters, s->token), o);
    } else if (!s->is_on_device && o->device_prototypes.count > 0) {
        s->is_on_device = kr_map_get(&o->device_prototypes, heading_of(s, parameters, s->token));
    }
}

/* Reads from a function's parameters on, and tells whether that ended the declaration. */
static bool scan_function(scan *s, bool has_type)
{
    const kr_token *parameters = s->token;
    s->is_function = true;
    step(s);
    match_prototype(s, parameters);
    /* A macro that we do not know, standing for declarations of its own. */
    if (!has_type && s->token->kind == KR_TOKEN_NAME && s->token->starts_line &&
        !kr_is_among(s->token->text, "const noexcept override try")) {
        return true;
    }
    for (bool in_initialisers = false; !at_end(s) && (in_initialisers || !at(s, ","));) {
        in_initialisers |= at(s, ":");
        s->is_always_needed |= at(s, "default") || at(s, "delete") || at(s, "override");
        s->is_on_device |= at(s, "__device__");
        s->facts.is_kernel |= at(s, "__global__");
        bool is_body =
            at(s, "{") && (!in_initialisers || kr_is_among(s->token[-1].text, ") } ..."));
        step(s);
        if (is_body) {
            if (s->facts.is_kernel) {
                add_kernel(s);
            }
            return true;
        }
    }
    return false;
}

static void scan_declarators(scan *s)
{
    const kr_token *first = s->token;
    const kr_token *name = NULL;
    for (;;) {
        skip_attributes(s);
        if (s->name && !s->is_named && !at_grouping(s) &&
            kr_is_among(s->token->text, "( [ { ) = , ; :")) {
            settle_name(s);
            if (!at_parameters(s)) {
                add_variable(s);
            } else if (scan_function(s, name != first)) {
                return;
            }
        }
        if (at_end(s)) {
            accept(s, ";");
            return;
        }
        if (s->token->kind != KR_TOKEN_NAME || s->is_named) {
            bool is_body = at(s, "{") && s->token > first && kr_token_is(s->token - 1, ")");
            s->is_const &= s->is_named || !at(s, "*");
            s->is_named &= !at(s, ",");
            forget_name(s);
            if (at(s, "=")) {
                skip_initialiser(s);
                is_body = at_next_declaration(s);
            } else if (!s->is_named && at_grouping(s)) {
                s->token++;
            } else {
                step(s);
            }
            if (is_body) {
                s->is_function = true;
                s->is_variable = false;
                return;
            }
        } else if (kr_is_among(s->token->text, "struct class union enum")) {
            forget_name(s);
            scan_tagged(s);
        } else if (!take_specifier(s)) {
            name = s->token;
            read_name(s);
        }
    }
}

/* ---- Declarations ---- */

static void skip_template_heads(scan *s)
{
    if (at(s, "extern") && kr_token_is(s->token + 1, "template")) {
        s->token++;
    }
    while (accept(s, "template")) {
        s->facts.is_template = true;
        s->is_silent |= !at(s, "<");
        const kr_token *opening = s->token;
        if (at(s, "<")) {
            step(s);
        }
        /* A default argument such as N<3 has hidden the end. */
        for (bool is_open = s->token == opening + 1; is_open && !at_end(s);) {
            is_open = !at(s, ">");
            s->token = kr_step_over(s->outliner->compiler, s->token);
        }
    }
}

/* Reads `using ...;` or `namespace a = b;`. */
static void scan_alias(scan *s)
{
    bool is_of_space = kr_token_is(s->token++, "namespace");
    if (at(s, "namespace")) {
        mention(s, "using namespace");
    } else {
        accept(s, "typename");
        accept(s, "::");
        read_name(s);
        s->facts.is_type = !is_of_space && at(s, "=");
        if (s->name) {
            kr_arena *arena = &s->outliner->compiler->arena;
            mention(s, is_of_space ? kr_arena_format(arena, "namespace %s", s->name) : s->name);
        }
    }
    while (!at_end(s)) {
        step(s);
    }
    accept(s, ";");
}

/* Returns the token after the declaration. */
static const kr_token *scan_declaration(scan *s)
{
    skip_template_heads(s);
    if (at(s, "using") || at(s, "namespace")) {
        scan_alias(s);
        return s->token;
    }
    s->is_silent |= at(s, "static_assert");
    s->is_always_needed = at(s, "static_assert");
    scan_declarators(s);
    bool is_on_host = !s->is_on_device && !s->is_shared && !s->is_always_needed &&
                      !s->facts.is_kernel && !s->facts.is_type;
    s->facts.is_module_variable = s->is_variable && s->is_on_device && !s->is_shared;
    s->facts.is_host_function = s->is_function && is_on_host;
    s->facts.is_host_variable = s->is_variable && is_on_host && !s->is_const;
    s->facts.is_host_constant = s->is_variable && is_on_host && s->is_const;
    return s->token;
}

/* The brace of a namespace or of extern "C" that starts here, or NULL. It moves `*space` inside. An
 * inline namespace, like one with no name, adds nothing to it. */
static const kr_token *open_space(outliner *o, const kr_token *token, const char **space)
{
    if (kr_token_is(token, "extern") && token[1].kind == KR_TOKEN_STRING) {
        return kr_token_is(token + 2, "{") ? token + 2 : NULL;
    }
    scan s = {.outliner = o, .token = token};
    bool is_inline = accept(&s, "inline");
    if (!accept(&s, "namespace")) {
        return NULL;
    }
    skip_attributes(&s);
    const kr_token *name = s.token;
    while (s.token->kind == KR_TOKEN_NAME || at(&s, "::")) {
        s.token++;
    }
    if (!at(&s, "{")) {
        return NULL;
    }
    for (; name < s.token && !is_inline; name++) {
        if (name->kind == KR_TOKEN_NAME) {
            *space = kr_name_in_space(o->compiler, *space, name->text);
            if (strlen(*space) > MAX_SPACE_BYTES) {
                kr_reject(o->compiler, name->place,
                          "this namespace's full name has more than %d characters",
                          MAX_SPACE_BYTES);
            }
            kr_map_set(o->compiler, &o->unit->spaces, *space, o);
            kr_map_set(o->compiler, &o->unit->space_names, name->text, o);
        }
    }
    return s.token;
}

/* Outlines up to a closing brace or the end, and returns that token. */
static const kr_token *outline_space(outliner *o, const kr_token *token, const char *space)
{
    while (token->kind != KR_TOKEN_END && !kr_token_is(token, "}")) {
        const char *inner = space;
        const kr_token *brace = open_space(o, token, &inner);
        if (brace) {
            kr_descend(o->compiler, brace->place);
            token = outline_space(o, brace + 1, inner);
            kr_ascend(o->compiler);
            if (token++->kind == KR_TOKEN_END) {
                kr_reject(o->compiler, brace->place, "this '{' is never closed");
            }
            continue;
        }
        kr_declaration *declaration = kr_add_declaration(o->unit, token, space);
        scan s = {.outliner = o, .token = token, .facts = *declaration};
        token = scan_declaration(&s);
        *declaration = s.facts;
        declaration->end = (size_t)(token - o->unit->tokens.items);
    }
    return token;
}

void kr_outline_cpp(kr_unit *unit)
{
    outliner o = {.unit = unit, .compiler = unit->compiler};
    unit->is_host_member = kr_arena_allocate(&o.compiler->arena, unit->tokens.count, sizeof(bool));
    const kr_token *end = outline_space(&o, unit->tokens.items, "");
    if (end->kind != KR_TOKEN_END) {
        kr_reject(o.compiler, end->place, "this '}' closes nothing");
    }
}
