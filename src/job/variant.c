/* A job with values for its tuned names, as if the user had written them in. */
#include "job/tuning.h"

void kr_source_choose(kr_source *source, const kr_assignments *chosen, const kr_assignments *pinned,
                      kr_arena *arena)
{
    const kr_source before = *source;
    const char **defines =
        kr_arena_allocate(arena, pinned->count + before.define_count, sizeof *defines);
    for (size_t i = 0; i < pinned->count; i++) {
        defines[i] = kr_arena_format(arena, "%s=%s", pinned->items[i].name, pinned->items[i].value);
    }
    source->defines = defines;
    source->define_count = source->pinned_count = pinned->count;
    for (size_t i = 0; i < before.define_count; i++) {
        const char *define = before.defines[i];
        if (!kr_assignment_find(chosen, kr_macro_name(define, arena))) {
            defines[source->define_count++] = define;
            source->pinned_count += i < before.pinned_count;
        }
    }
}

const char *kr_template_arguments(const kr_instruction *launch)
{
    return launch->kernel ? launch->kernel + strcspn(launch->kernel, "<") : "";
}

/* A template's parameter often has the tuned name itself, and so that cannot be a macro. */
static const char *fill_in_arguments(const kr_job *variant, const kr_instruction *launch)
{
    kr_text text = {0};
    const char *written = launch->kernel;
    const char *at = kr_template_arguments(launch);
    for (const char *name; (name = kr_next_name(&at, variant->arena));) {
        const kr_assignment *chosen = kr_assignment_find(&variant->chosen, name);
        if (chosen) {
            kr_text_append_bytes(&text, written, (size_t)(at - written) - strlen(name));
            kr_text_append(&text, chosen->value);
            written = at;
        }
    }
    kr_text_append(&text, written);
    return kr_text_finish(&text, variant->arena);
}

static kr_assignments copy_of(const kr_assignments *list, kr_arena *arena)
{
    kr_assignments copy = {0};
    for (size_t i = 0; i < list->count; i++) {
        kr_assignments_add(&copy, list->items[i], arena);
    }
    return copy;
}

static void give(kr_script *script, const kr_assignment *chosen)
{
    const kr_assignment *earlier = kr_assignment_find(&script->given, chosen->name);
    if (earlier) {
        script->given.items[earlier - script->given.items] = *chosen;
    } else {
        kr_assignments_add(&script->given, *chosen, &script->arena);
    }
}

static void give_local_size(kr_script *script, const char *sizes)
{
    for (size_t i = 0; i < script->instruction_count; i++) {
        if (kr_takes_local_axis(script, i)) {
            kr_assignments_add(&script->instructions[i].own,
                               (kr_assignment){.name = "--local", .value = sizes}, &script->arena);
        }
    }
}

static void choose_macros(kr_job *variant, size_t index)
{
    const kr_assignments *chosen = &variant->chosen;
    kr_assignments pinned = {0};
    for (size_t i = 0; i < chosen->count; i++) {
        const kr_tuned *tuned = kr_tuned_find(variant->root, chosen->items[i].name);
        if (tuned && tuned->macro_sources >> index & 1) {
            kr_assignments_add(&pinned, chosen->items[i], variant->arena);
        }
    }
    variant->sources[index] = variant->root->sources[index];
    kr_source_choose(&variant->sources[index], chosen, &pinned, variant->arena);
}

kr_job *kr_variant_new(kr_job *root, const kr_assignments *given, const kr_assignments *chosen)
{
    kr_job *variant = kr_allocate(1, sizeof *variant);
    kr_script *script = variant->script = kr_allocate(1, sizeof *script);
    *script = *root->script;
    script->arena = (kr_arena){0};
    variant->root = root;
    variant->arena = &script->arena;
    variant->macros = kr_arena_allocate(variant->arena, 1, sizeof *variant->macros);
    script->given = copy_of(given, variant->arena);
    for (size_t i = 0; i < chosen->count; i++) {
        const kr_assignment *item = &chosen->items[i];
        kr_assignments_add(
            &variant->chosen,
            (kr_assignment){.name = kr_arena_format(variant->arena, "%s", item->name),
                            .value = kr_arena_format(variant->arena, "%s", item->value)},
            variant->arena);
    }
    for (kr_instruction *step = script->instructions;
         step < script->instructions + script->instruction_count; step++) {
        step->own = copy_of(&step->own, variant->arena);
        step->kernel = step->kernel ? fill_in_arguments(variant, step) : NULL;
    }
    for (size_t i = 0; i < chosen->count; i++) {
        const kr_assignment *item = &variant->chosen.items[i];
        const kr_tuned *tuned = kr_tuned_find(root, item->name);
        if (!tuned) {
            give_local_size(script, item->value);
        } else if (tuned->is_plain) {
            give(script, item);
        }
    }
    while (variant->source_count < root->source_count) {
        choose_macros(variant, variant->source_count++);
    }
    return variant;
}

kr_status kr_variant_open(kr_job *variant, kr_error *error)
{
    const kr_job *root = variant->root;
    if (root->tuned_count == 0) {
        /* Only the size of its groups is its own. */
        memcpy(variant->kernels, root->kernels, sizeof variant->kernels);
        variant->notes = root->notes;
        return KR_OK;
    }
    KR_TRY(kr_find_kernels(variant, error));
    for (size_t i = 0; i < variant->source_count; i++) {
        KR_TRY(kr_note_overrides(variant, &variant->sources[i], error));
    }
    return KR_OK;
}
