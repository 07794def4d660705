/* Which declarations some kernels may reach, judged by names. In doubt, one is reached. */
#include "lang/outline/outliner.h"

enum {
    MOST_ROUNDS = 32 /* of operators that bring in classes; then every operator is reached */
};

typedef struct {
    const kr_unit *unit;
    kr_compiler *compiler;
    bool *is_reached;
    size_t *waiting; /* every reached declaration, in the order found */
    size_t waiting_count;
    kr_map followed; /* names */
    kr_map launched; /* names that may be of a kernel that device code launches */
    kr_map hidden;   /* for a parameter's or a local's name, the token where its scope ends */
} search;

typedef struct {
    const kr_token *opening;
    const kr_token *end; /* of its scope, once that is needed */
    bool is_declaring;   /* so that a comma in it comes before another declared name */
} bracket;

static void reach(search *s, size_t index)
{
    const kr_declaration *declaration = &s->unit->declarations[index];
    if (!s->is_reached[index] && !declaration->is_host_function && !declaration->is_host_variable) {
        s->is_reached[index] = true;
        s->waiting[s->waiting_count++] = index;
    }
}

static void reach_mentions(search *s, const char *key, bool with_kernels)
{
    for (const kr_mention *m = kr_map_get(&s->unit->mentions, key); m; m = m->earlier) {
        if (with_kernels || !s->unit->declarations[m->declaration].is_kernel) {
            reach(s, m->declaration);
        }
    }
}

static void follow(search *s, const char *name)
{
    kr_arena *arena = &s->compiler->arena;
    if (kr_map_get(&s->followed, name)) {
        return;
    }
    kr_map_set(s->compiler, &s->followed, name, s);
    bool is_cuda = s->unit->language == KR_LANGUAGE_CUDA;
    reach_mentions(s, name, !is_cuda);
    if (is_cuda) {
        reach_mentions(s, kr_arena_format(arena, "%s::", name), false);
        reach_mentions(s, kr_arena_format(arena, "namespace %s", name), false);
    } else {
        reach_mentions(s, kr_tag_key(s->compiler, name), false);
    }
}

static void follow_launch(search *s, const char *name)
{
    if (!kr_map_get(&s->launched, name)) {
        kr_map_set(s->compiler, &s->launched, name, s);
        reach_mentions(s, name, true);
    }
}

static bool is_hidden(const search *s, const kr_token *name)
{
    const kr_token *until = kr_map_get(&s->hidden, name->text);
    return until && name < until;
}

static bool is_type_name(const search *s, const kr_token *token)
{
    const kr_mention *mention = kr_map_get(&s->unit->mentions, token->text);
    return mention ? s->unit->declarations[mention->declaration].is_type
                   : kr_is_among(token->text, "void bool char short int long float double signed "
                                              "unsigned uint size_t auto const volatile");
}

/* Whether this name, which is past the first token of its declaration, is surely being declared. */
static bool is_declared(const search *s, const kr_token *name, const kr_token *first,
                        const bracket *around)
{
    if (!kr_is_among(name[1].text, "= , ; ) [")) {
        return false;
    }
    const kr_token *before = name - 1;
    if (before->kind == KR_TOKEN_NAME) {
        return !kr_is_among(before->text, "return else do case goto sizeof new delete throw const "
                                          "volatile struct class union enum typename namespace");
    }
    if (kr_token_is(before, ">")) {
        return kr_token_is(name + 1, "=");
    }
    while (before > first && kr_is_among(before->text, "* &")) {
        before--;
    }
    if (kr_token_is(before, ",")) {
        return around->is_declaring;
    }
    return is_type_name(s, before) && !is_hidden(s, before);
}

/* The end of the scope of a name declared inside this bracket. */
static const kr_token *scope_end(const search *s, const kr_token *opening)
{
    const kr_token *end = kr_skip_brackets(s->compiler, opening);
    if (!kr_token_is(opening, "(")) {
        return end;
    }
    end += kr_token_is(end, "const");
    return kr_token_is(end, "{") ? kr_skip_brackets(s->compiler, end) : end;
}

/* Whether the name here means something of the file, and not a member, a parameter or a local. */
static bool is_free(search *s, const kr_token *name, const kr_token *first, bracket *around)
{
    if (name == first || kr_token_is(name - 1, "::") || kr_token_is(name + 1, "::")) {
        return true;
    }
    if (kr_token_is(name - 1, ".") || kr_token_is(name - 1, "->") || is_hidden(s, name)) {
        return false;
    }
    if (!around || !is_declared(s, name, first, around) || is_type_name(s, name)) {
        return true;
    }
    around->is_declaring = kr_token_is(around->opening, "{");
    around->end = around->end ? around->end : scope_end(s, around->opening);
    kr_map_set(s->compiler, &s->hidden, name->text, (void *)around->end);
    return false;
}

static void read_declaration(search *s, const kr_declaration *declaration)
{
    const kr_unit *unit = s->unit;
    const kr_token *first = &unit->tokens.items[declaration->first];
    bracket open[KR_MAX_NESTING];
    size_t depth = 0;
    const kr_token *callee = first;
    s->hidden = (kr_map){0};
    for (size_t i = declaration->first; i < declaration->end; i++) {
        const kr_token *token = &unit->tokens.items[i];
        if (unit->is_host_member && unit->is_host_member[i]) {
            continue;
        }
        if (depth > 0 &&
            (kr_token_is(token, ";") || kr_token_is(token, "<") || kr_token_is(token, "{"))) {
            open[depth - 1].is_declaring = false;
        }
        if (kr_opens(token)) {
            if (depth == KR_MAX_NESTING) {
                kr_reject(s->compiler, token->place, "nested more than %d deep", KR_MAX_NESTING);
            }
            open[depth++] = (bracket){.opening = token};
        } else if (kr_closes(token)) {
            depth -= depth > 0;
        } else if (kr_token_is(token, "<<<")) {
            for (; callee < token; callee++) {
                follow_launch(s, callee->text);
            }
        } else if (kr_token_is(token, ";")) {
            callee = token;
        } else if (token->kind == KR_TOKEN_NAME &&
                   is_free(s, token, first, depth > 0 ? &open[depth - 1] : NULL)) {
            follow(s, token->text);
        }
    }
}

/* An operator is used without its name, so it counts once all the classes in its heading do. */
static bool may_apply(const search *s, const kr_declaration *declaration)
{
    const kr_token *tokens = s->unit->tokens.items;
    for (size_t i = declaration->first; i < declaration->end && !kr_token_is(&tokens[i], "{");
         i++) {
        const kr_token *token = &tokens[i];
        if (kr_map_get(&s->unit->mentions, token->text) && !kr_map_get(&s->followed, token->text) &&
            !declaration->is_template &&
            kr_map_get(&s->unit->mentions, kr_tag_key(s->compiler, token->text))) {
            return false;
        }
    }
    return true;
}

/* Starts from a text such as a::kernel<Point, SIZE>. */
static void start_from(search *s, const char *text)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
    const char *arguments = text + strcspn(text, "<");
    const char *last = arguments;
    while (last > text && last[-1] != ':') {
        last--;
    }
    const char *space =
        kr_arena_copy(&s->compiler->arena, text, (size_t)(last - text) - (last > text + 1 ? 2 : 0));
    const char *name = kr_arena_copy(&s->compiler->arena, last, strspn(last, letters));
    for (const kr_mention *m = kr_map_get(&s->unit->mentions, name); m; m = m->earlier) {
        if (last == text || kr_same(s->unit->declarations[m->declaration].space, space)) {
            reach(s, m->declaration);
        }
    }
    for (const char *at = arguments; *at;) {
        size_t length = strspn(at, letters);
        if (length > 0) {
            follow(s, kr_arena_copy(&s->compiler->arena, at, length));
        }
        at += kr_max(length, 1);
    }
}

kr_reach kr_reach_from(const kr_unit *unit, const char *const *kernels)
{
    kr_arena *arena = &unit->compiler->arena;
    search s = {
        .unit = unit,
        .compiler = unit->compiler,
        .is_reached = kr_arena_allocate(arena, unit->declaration_count, sizeof(bool)),
        .waiting = kr_arena_allocate(arena, unit->declaration_count, sizeof(size_t)),
    };
    for (; *kernels; kernels++) {
        start_from(&s, *kernels);
    }
    reach_mentions(&s, "using namespace", false);
    for (size_t done = 0, round = 0; done < s.waiting_count; round++) {
        while (done < s.waiting_count) {
            read_declaration(&s, &unit->declarations[s.waiting[done++]]);
        }
        for (size_t i = 0; i < unit->declaration_count; i++) {
            const kr_declaration *declaration = &unit->declarations[i];
            if (declaration->operator_name && !s.is_reached[i] &&
                (round == MOST_ROUNDS || may_apply(&s, declaration))) {
                reach(&s, i);
            }
        }
    }
    return (kr_reach){s.is_reached, s.followed};
}

const bool *kr_unit_reach(const kr_unit *unit, const char *const *kernels)
{
    return kr_reach_from(unit, kernels).is_reached;
}
