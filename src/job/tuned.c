/* The names that are tuned, and what each of them is to the job and to its sources. */
#include "base/names.h"
#include "base/words.h"
#include "job/tuning.h"

const kr_tuned *kr_tuned_find(const kr_job *root, const char *name)
{
    for (const kr_tuned *tuned = root->tuned; tuned < root->tuned + root->tuned_count; tuned++) {
        if (kr_is_named(tuned->name, name)) {
            return tuned;
        }
    }
    return NULL;
}

static bool is_same_list(const char *one, const char *other)
{
    one += strspn(one, " ");
    other += strspn(other, " ");
    size_t length = strcspn(one, "= ");
    return length == strcspn(other, "= ") && strncmp(one, other, length) == 0;
}

static bool is_replaced(const kr_assignments *options, const kr_assignment *list)
{
    for (const kr_assignment *later = list; later < options->items + options->count; later++) {
        if (list->file && !later->file && kr_is_named(later->name, "--tune") &&
            is_same_list(later->value, list->value)) {
            return true;
        }
    }
    return false;
}

kr_status kr_read_lists(kr_job *root, kr_error *error)
{
    const kr_assignments *options = &root->script->options;
    for (const kr_assignment *item = options->items; item < options->items + options->count;
         item++) {
        if (!kr_is_named(item->name, "--tune") || is_replaced(options, item)) {
            continue;
        }
        if (kr_space_add_list(&root->lists, item->value, root->arena, error) != KR_OK) {
            return kr_blame(item, error);
        }
        root->tuned[root->tuned_count] =
            (kr_tuned){.name = root->lists.axes[root->tuned_count].name, .option = *item};
        root->tuned_count++;
    }
    return KR_OK;
}

static void add_name(kr_strings *list, const char *name, const kr_job *root, kr_arena *arena)
{
    if (!kr_tuned_find(root, name)) {
        kr_strings_add(list, name, arena);
    }
}

static void add_names_in(kr_strings *list, const char *text, const kr_job *root, kr_arena *arena)
{
    for (const char *name; (name = kr_next_name(&text, arena));) {
        add_name(list, name, root, arena);
    }
}

static kr_status refuse_unused(const kr_job *root, const char *name, kr_strings *known,
                               kr_arena *arena, kr_error *error)
{
    const kr_script *script = root->script;
    if (kr_is_named(name, KR_LOCAL_AXIS)) {
        return KR_FAIL(
            error, KR_BAD_INPUT,
            "for your own sizes of group, give them a name, as in --local SIZE --tune SIZE=64,128");
    }
    for (size_t i = 0; i < script->given.count; i++) {
        add_name(known, script->given.items[i].name, root, arena);
        add_names_in(known, script->given.items[i].value, root, arena);
    }
    for (size_t i = 0; i < script->options.count; i++) {
        add_names_in(known, script->options.items[i].value, root, arena);
    }
    for (const kr_instruction *step = script->instructions;
         step < script->instructions + script->instruction_count; step++) {
        add_names_in(known, step->line.value ? step->line.value : kr_template_arguments(step), root,
                     arena);
    }
    kr_strings_add(known, NULL, arena);
    const char *nearest = kr_name_nearest(name, known->items);
    return nearest ? KR_FAIL(error, KR_BAD_INPUT, "nothing uses '%.80s'; did you mean '%.80s'?",
                             name, nearest)
                   : KR_FAIL(error, KR_BAD_INPUT, "nothing uses '%.80s'", name);
}

static bool is_template_argument(const kr_script *script, const char *name, kr_arena *arena)
{
    bool is = false;
    for (size_t i = 0; i < script->instruction_count; i++) {
        const char *text = kr_template_arguments(&script->instructions[i]);
        for (const char *word; (word = kr_next_name(&text, arena));) {
            is |= kr_is_named(word, name);
        }
    }
    return is;
}

/* The source is read with the first value of each list but that of `left_out`. */
static kr_status study_in(const kr_job *root, size_t index, const char *name, const char *left_out,
                          kr_arena *arena, kr_name_use *use, kr_error *error)
{
    kr_assignments all = {0};
    kr_assignments pinned = {0};
    for (size_t i = 0; i < root->lists.axis_count; i++) {
        const kr_axis *axis = &root->lists.axes[i];
        const kr_assignment first = {.name = axis->name, .value = axis->values[0]};
        kr_assignments_add(&all, first, arena);
        if (!kr_is_named(axis->name, left_out)) {
            kr_assignments_add(&pinned, first, arena);
        }
    }
    kr_source source = root->sources[index];
    kr_source_choose(&source, &all, &pinned, arena);
    return kr_study_name(&source, name, arena, use, error);
}

static kr_status study(kr_job *root, kr_tuned *tuned, kr_arena *scratch, kr_error *error)
{
    const kr_script *script = root->script;
    const kr_assignment *given = kr_assignment_find(&script->given, tuned->name);
    bool is_used =
        kr_job_mentions(script, tuned->name) || is_template_argument(script, tuned->name, scratch);
    kr_strings known = {0};
    for (size_t i = 0; i < root->source_count; i++) {
        kr_name_use use;
        kr_name_use alone;
        study_in(root, i, tuned->name, tuned->name, scratch, &alone, error);
        kr_status status = study_in(root, i, tuned->name, "", scratch, &use, error);
        KR_TRY(use.is_used || use.definition || alone.definition ? KR_OK : status);
        is_used |= use.is_used;
        if (!given && (alone.definition || (use.is_used && !use.declaration))) {
            tuned->macro_sources |= UINT32_C(1) << i;
            tuned->has_definition |= alone.definition != NULL;
        } else if (use.declaration) {
            tuned->declaration = kr_arena_format(root->arena, "%s", use.declaration);
        }
        if (!given && use.obstacle) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s, so it cannot be tuned", use.obstacle);
        }
        for (const char *const *name = use.names; *name; name++) {
            add_name(&known, *name, root, scratch);
        }
    }
    tuned->is_plain = tuned->macro_sources == 0 || tuned->declaration;
    if (given && kr_is_filling(given->value)) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is a buffer; tune a name in its formula",
                       tuned->name);
    }
    return is_used ? KR_OK : refuse_unused(root, tuned->name, &known, scratch, error);
}

/* Turns that nothing tells apart may leave the same answer, however few they are. */
static kr_status check_turns(const kr_script *script, const char *name, kr_error *error)
{
    for (const kr_instruction *step = script->instructions;
         step < script->instructions + script->instruction_count; step++) {
        if (step->verb == KR_DO_REPEAT && !step->counter && kr_is_named(step->turns, name)) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "it counts the turns of a loop, so the least would win by doing less "
                           "work; sweep it, as in %s=1,2",
                           name);
        }
    }
    return KR_OK;
}

kr_status kr_study_lists(kr_job *root, kr_error *error)
{
    for (kr_tuned *tuned = root->tuned; tuned < root->tuned + root->tuned_count; tuned++) {
        kr_arena scratch = {0};
        kr_status status = study(root, tuned, &scratch, error);
        kr_arena_free(&scratch);
        if (status != KR_OK || check_turns(root->script, tuned->name, error) != KR_OK) {
            return kr_blame(&tuned->option, error);
        }
    }
    return KR_OK;
}

kr_status kr_check_tuned(const kr_job *variant, kr_error *error)
{
    const kr_job *root = variant->root;
    const kr_script *script = root->script;
    for (const kr_tuned *tuned = root->tuned; tuned < root->tuned + root->tuned_count; tuned++) {
        const char *name = tuned->name;
        if (tuned->macro_sources != 0 || kr_job_passes(variant, name) ||
            is_template_argument(script, name, variant->arena)) {
            continue;
        }
        if (kr_assignment_find(&script->given, name) || !tuned->declaration) {
            if (!kr_job_mentions(script, name)) {
                kr_error_set(error, "no launch takes '%s'", name);
                return kr_blame(&tuned->option, error);
            }
        } else {
            kr_error_set(error,
                         "%s: %s is declared here, where no value of ours can reach it; make it a "
                         "macro, a template argument or a parameter of the kernel",
                         tuned->declaration, name);
            return kr_blame(&tuned->option, error);
        }
    }
    return KR_OK;
}

bool kr_offer_macro(kr_job *root, const char *name)
{
    if (kr_tuned_find(root, name)) {
        return true;
    }
    kr_tuned tuned = {.name = kr_arena_format(root->arena, "%s", name)};
    bool is_plain_number =
        root->tuned_count < KR_MAX_AXES && !kr_assignment_find(&root->script->given, name);
    kr_arena scratch = {0};
    for (size_t i = 0; i < root->source_count; i++) {
        kr_name_use use;
        kr_error ignored;
        is_plain_number &=
            kr_study_name(&root->sources[i], name, &scratch, &use, &ignored) == KR_OK &&
            !use.obstacle && !use.has_names;
        tuned.macro_sources |= (uint32_t)(use.definition_count > 0) << i;
    }
    kr_arena_free(&scratch);
    if (!is_plain_number || tuned.macro_sources == 0) {
        return false;
    }
    root->tuned[root->tuned_count++] = tuned;
    return true;
}
