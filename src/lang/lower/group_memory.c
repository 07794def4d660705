/* Group memory whose size is chosen at the launch. A port is built for one launch, so each __local
 * argument, and CUDA's extern __shared__ array, becomes a static array of the entry's size. */
#include <ctype.h>

#include "lang/lower/passes.h"
#include "lang/survey.h"

enum {
    EXAMPLE_BYTES = 4096, /* where the size is left to the port's reader */
};

typedef struct {
    kr_compiler *compiler;
    const kr_symbol *parameter; /* NULL for extern __shared__ */
    kr_symbol *array;
} replacement;

static const char *macro_for(kr_compiler *compiler, const char *name)
{
    char *macro = kr_arena_format(&compiler->arena, "KR_%s_BYTES", name);
    size_t length = 0;
    for (const char *at = macro; *at; at++) {
        if (isalnum((unsigned char)at[0]) || isalnum((unsigned char)at[1])) {
            macro[length++] = isalnum((unsigned char)*at) ? *at : '_';
        }
    }
    macro[length] = '\0';
    return macro;
}

/* `size_bytes` is NULL when it is not known. */
static void give_size(kr_compiler *compiler, kr_symbol *array, const kr_type *element,
                      const uint32_t *size_bytes)
{
    uint64_t length = kr_divide_up(size_bytes ? *size_bytes : EXAMPLE_BYTES, kr_size_of(element));
    array->type = kr_array_type(compiler, element, kr_max(length, 1), array->place);
    kr_align_for_vectors(array); /* kernels count on it */
    array->size_macro = size_bytes ? NULL : macro_for(compiler, array->name);
}

static kr_expr *start_of(const replacement *r, kr_place place)
{
    kr_expr *start = kr_decay(r->compiler, kr_expr_symbol(r->compiler, r->array, place));
    return kr_convert(r->compiler, start, r->parameter->type);
}

static kr_expr *replace(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    const replacement *r = context;
    if (expr->kind == KR_EXPR_SYMBOL && expr->symbol == r->array) {
        expr->type = r->array->type;
    }
    return expr->kind == KR_EXPR_SYMBOL && expr->symbol == r->parameter ? start_of(r, expr->place)
                                                                        : expr;
}

static void replace_argument(kr_compiler *compiler, kr_function *kernel, kr_symbol *parameter,
                             const uint32_t *size_bytes)
{
    const kr_type *pointed = parameter->type->element;
    const kr_type *element =
        kr_is_complete(pointed) ? kr_unqualified(compiler, pointed) : kr_scalar_type(KR_UCHAR);
    replacement r = {compiler, parameter,
                     kr_symbol_new(compiler, parameter->name, element, parameter->place)};
    r.array->is_static = true;
    give_size(compiler, r.array,
              kr_qualified(compiler, element, pointed->qualifiers & (KR_LOCAL | KR_VOLATILE)),
              size_bytes);
    if (!parameter->is_written && !parameter->is_addressed) {
        kr_rewrite(kernel->body, replace, &r);
        return;
    }
    r.array->name = kr_arena_format(&compiler->arena, "%s_memory", parameter->name);
    kr_stmt *declaration = kr_stmt_declaring(compiler, parameter, start_of(&r, parameter->place));
    declaration->next = kernel->body;
    kernel->body = declaration;
}

static void size_extern_shared(kr_lowering *lowering, kr_symbol *array)
{
    const uint32_t *size_bytes = &lowering->entry->shared_bytes;
    give_size(lowering->compiler, array, array->type->element, *size_bytes ? size_bytes : NULL);
    for (size_t i = 0; i < lowering->program->function_count; i++) {
        kr_rewrite(lowering->program->functions[i]->body, replace,
                   &(replacement){.compiler = lowering->compiler, .array = array});
    }
}

void kr_size_group_memory(kr_lowering *lowering)
{
    const kr_program *program = lowering->program;
    const uint32_t *sizes = lowering->entry->local_argument_bytes;
    kr_function *kernel = program->kernel;
    size_t kept_count = 0;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        kr_symbol *parameter = kernel->parameters[i];
        if (kr_is_local_argument(parameter)) {
            replace_argument(lowering->compiler, kernel, parameter, sizes ? &sizes[i] : NULL);
        } else {
            kernel->parameters[kept_count++] = parameter;
        }
    }
    kernel->parameter_count = kept_count;
    for (size_t i = 0; i < program->static_count; i++) {
        if (program->statics[i]->is_extern_shared) {
            size_extern_shared(lowering, program->statics[i]);
        }
    }
}
