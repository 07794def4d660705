/* Choosing each name's spelling. A name stays as it is unless the target reserves it, or it would
 * clash with or hide another; then it gets a number.
 *
 * A list of reserved words is a text of words and # comments. A word that ends in * reserves all
 * that start so, and one that starts with ^ is reserved at file scope only. */
#include <ctype.h>

#include "base/words.h"
#include "lang/lower/passes.h"

enum {
    MAX_NAME_BYTES = 200
};

typedef struct {
    kr_compiler *compiler;
    kr_map reserved;
    kr_map reserved_at_file_scope;
    const char **prefixes;
    size_t prefix_count;
    kr_map file_names;
    kr_map record_names;
    kr_map variable_names; /* as written, of all functions */
    kr_map labels;         /* the spellings of those that must change */
    kr_map counters;
} namer;

static void add(namer *n, kr_map *set, const char *word)
{
    kr_map_set(n->compiler, set, word, n);
}

static void read_reserved(namer *n, const char *list)
{
    for (const char *at = list; *(at += strspn(at, " \n"));) {
        size_t length = strcspn(at, *at == '#' ? "\n" : " \n");
        char *word = kr_arena_copy(&n->compiler->arena, at, length);
        at += length;
        if (word[0] == '^') {
            add(n, &n->reserved_at_file_scope, word + 1);
        } else if (word[0] != '#' && word[length - 1] == '*') {
            word[length - 1] = '\0';
            KR_APPEND(n->compiler, const char *, n->prefixes, n->prefix_count, word);
        } else {
            add(n, &n->reserved, word);
        }
    }
}

/* C++ names such as "grid::at<float>" as one word. */
static const char *as_word(kr_arena *arena, const char *name)
{
    char *word = kr_arena_copy(arena, name, strlen(name));
    size_t length = 0;
    bool has_gap = false;
    for (const char *at = name; *at; at++) {
        if (kr_is_in_name(*at) && has_gap) {
            word[length++] = '_';
        }
        if (kr_is_in_name(*at)) {
            word[length++] = *at;
        }
        has_gap = !kr_is_in_name(*at) && length > 0;
    }
    word[length] = '\0';
    return length > 0 && !isdigit((unsigned char)word[0]) ? word : "unnamed";
}

/* As most names are: a word of a fair length, with no two underscores in a row. */
static bool is_plain(const char *name)
{
    size_t length = 0;
    while (kr_is_in_name(name[length]) && (name[length] != '_' || name[length + 1] != '_')) {
        length++;
    }
    return !name[length] && length > 0 && length <= MAX_NAME_BYTES &&
           !isdigit((unsigned char)name[0]);
}

/* The name without what a number would not mend: a reserved start, or two underscores in a row. */
static const char *stem_of(namer *n, const char *name, bool is_generated)
{
    kr_arena *arena = &n->compiler->arena;
    bool is_word = is_plain(name);
    name = is_word ? name : as_word(arena, name);
    bool is_reserved = !is_generated && kr_starts_with(name, "kr_");
    for (size_t i = 0; i < n->prefix_count; i++) {
        is_reserved |= name[0] == n->prefixes[i][0] && kr_starts_with(name, n->prefixes[i]);
    }
    if (is_word && !is_reserved) {
        return name;
    }
    char *stem = kr_arena_format(arena, "%s%.*s", is_reserved ? "my_" : "", MAX_NAME_BYTES, name);
    size_t length = 0;
    for (const char *at = stem; *at; at++) {
        if (at[0] != '_' || at[1] != '_') {
            stem[length++] = *at;
        }
    }
    stem[length] = '\0';
    return stem;
}

static bool is_taken(const namer *n, const char *name)
{
    return kr_map_get(&n->reserved, name) || kr_map_get(&n->file_names, name);
}

/* A name that nothing else has, or will have. */
static const char *numbered(namer *n, const char *stem)
{
    unsigned *counter = kr_map_get(&n->counters, stem);
    if (!counter) {
        counter = KR_NEW(n->compiler, unsigned);
        kr_map_set(n->compiler, &n->counters, stem, counter);
    }
    const char *joint = stem[strlen(stem) - 1] == '_' ? "" : "_";
    const char *name;
    do {
        name = kr_arena_format(&n->compiler->arena, "%s%s%u", stem, joint, ++*counter);
    } while (is_taken(n, name) || kr_map_get(&n->variable_names, name));
    add(n, &n->file_names, name);
    return name;
}

static const char *name_at_file_scope(namer *n, const char *name, bool is_generated)
{
    const char *stem = stem_of(n, name, is_generated);
    if (is_taken(n, stem) || kr_map_get(&n->reserved_at_file_scope, stem)) {
        return numbered(n, stem);
    }
    add(n, &n->file_names, stem);
    return stem;
}

static void name_members(namer *n, const kr_record *record)
{
    for (size_t i = 0; i < record->member_count; i++) {
        add(n, &n->variable_names, record->members[i].name);
    }
    for (size_t i = 0; i < record->member_count; i++) {
        kr_member *member = &record->members[i];
        const char *stem = stem_of(n, member->name, false);
        const void *owner = kr_map_get(&n->record_names, stem);
        bool is_free = kr_same(stem, member->name) && !kr_map_get(&n->reserved, stem) && !owner;
        member->spelling = is_free ? stem : numbered(n, stem);
    }
}

static void name_variables(namer *n, const kr_function *function)
{
    /* Those that may hide another come second, and must be the only ones of their name. */
    kr_map used = {0};
    for (int shadows = 0; shadows < 2; shadows++) {
        for (size_t i = 0; i < function->variable_count; i++) {
            kr_symbol *symbol = function->variables[i];
            if (symbol->spelling || (symbol->shadows || symbol->is_temporary) != shadows) {
                continue;
            }
            const char *stem = stem_of(n, symbol->name, false);
            bool must_be_alone = shadows || !kr_same(stem, symbol->name);
            bool clashes = must_be_alone && (kr_map_get(&used, stem) ||
                                             (!shadows && kr_map_get(&n->variable_names, stem)));
            symbol->spelling = clashes || is_taken(n, stem) ? numbered(n, stem) : stem;
            add(n, &used, symbol->spelling);
        }
    }
}

static void name_label(void *context, kr_stmt *stmt)
{
    namer *n = context;
    if (!stmt->label) {
        return;
    }
    kr_arena *arena = &n->compiler->arena;
    const char *stem = stem_of(n, stmt->label, true);
    if (kr_same(stem, stmt->label) && !kr_map_get(&n->reserved, stem)) {
        return;
    }
    char *spelling = kr_map_get(&n->labels, stmt->label);
    if (!spelling) {
        spelling =
            kr_arena_format(arena, "kr_label%zu_%s", n->labels.count + 1, stem + (stem[0] == '_'));
        kr_map_set(n->compiler, &n->labels, stmt->label, spelling);
    }
    stmt->label = spelling;
}

void kr_choose_names(kr_lowering *lowering)
{
    const kr_program *program = lowering->program;
    kr_function *kernel = program->kernel;
    namer n = {.compiler = lowering->compiler};
    read_reserved(&n, lowering->dialect->reserved_words);
    for (size_t i = 0; i < program->function_count; i++) {
        for (size_t k = 0; k < program->functions[i]->variable_count; k++) {
            add(&n, &n.variable_names, program->functions[i]->variables[k]->name);
        }
    }
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        kr_symbol *symbol = kernel->parameters[i];
        symbol->spelling =
            symbol->is_interface ? name_at_file_scope(&n, symbol->name, false) : NULL;
    }
    for (size_t i = program->function_count; i-- > 0;) {
        kr_function *function = program->functions[i];
        function->spelling = name_at_file_scope(&n, function->name, function->is_generated);
    }
    for (size_t i = 0; i < program->static_count; i++) {
        program->statics[i]->spelling = name_at_file_scope(&n, program->statics[i]->name, false);
    }
    for (size_t i = 0; i < program->record_count; i++) {
        kr_record *record = program->records[i];
        const char *name = record->name ? record->name : "unnamed";
        if (kr_map_get(&n.reserved, name)) {
            name = kr_arena_format(&n.compiler->arena, "%s_struct", name);
        }
        record->spelling = name_at_file_scope(&n, name, false);
        add(&n, &n.record_names, record->spelling);
    }
    for (size_t i = 0; i < program->record_count; i++) {
        name_members(&n, program->records[i]);
    }
    for (size_t i = 0; i < program->function_count; i++) {
        name_variables(&n, program->functions[i]);
        kr_visit(&(kr_visitor){.statement = name_label, .context = &n},
                 program->functions[i]->body);
    }
}
