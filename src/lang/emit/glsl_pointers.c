/* Which buffers NVIDIA's OpenGL should read through pointers, and how.
 *
 * It checks every access to a block against its range, whatever the context asks. That is nearly
 * free, except in `inside ? a[i] : 0`: a load with two conditions gets a branch, and is no longer
 * in flight beside its neighbours. A pointer is not checked, but its wider address can cost 2%.
 * So only a kernel with such a load gets them. */
#include "lang/emit/glsl.h"

typedef struct {
    const kr_program *program;
    bool is_found;
} search;

/* Nothing orders a read through a pointer against a write to a block, so it must be of memory that
 * the source promises nothing writes. Numbers and vectors are laid out alike in both. */
bool kr_glsl_may_be_pointer(const kr_program *program, const kr_symbol *buffer)
{
    const kr_type *element = buffer->type->element;
    bool may = !buffer->is_written && !buffer->is_module_variable &&
               (buffer->type->qualifiers & (KR_RESTRICT | KR_VOLATILE)) == KR_RESTRICT && element &&
               kr_is_number(element) && !kr_is_long(element) && element->width != 3;
    for (size_t i = 0; may && i < program->static_count; i++) {
        may = program->statics[i]->origin != buffer;
    }
    return may;
}

static void find_load(void *context, kr_expr *expr)
{
    search *s = context;
    s->is_found |= expr->kind == KR_EXPR_SYMBOL && expr->symbol->is_interface &&
                   kr_glsl_may_be_pointer(s->program, expr->symbol);
}

static void find_conditional_load(void *context, kr_expr *expr)
{
    const search *s = context;
    for (size_t arm = 1; expr->kind == KR_EXPR_CONDITIONAL && arm <= 2 && !s->is_found; arm++) {
        kr_visit_expr(&(kr_visitor){.expression = find_load, .context = context},
                      expr->operands[arm]);
    }
}

bool kr_glsl_gains_by_pointers(const kr_program *program)
{
    search s = {program, false};
    for (size_t i = 0; i < program->function_count; i++) {
        kr_visit(&(kr_visitor){.expression = find_conditional_load, .context = &s},
                 program->functions[i]->body);
    }
    return s.is_found;
}

/* A subscript has 32 bits, so each sum is widened to an address of its own. From a pointer that has
 * been moved, as the source's may be, constant steps cost nothing. */
void kr_glsl_define_stepping(kr_writer *writer)
{
    kr_write(writer, "#ifdef " KR_POINTERS_MACRO "\n"
                     "#define kr_stepped(buffer, start, step) (buffer + (start))[step]\n"
                     "#else\n"
                     "#define kr_stepped(buffer, start, step) buffer[(start) + (step)]\n"
                     "#endif\n");
}

static bool is_pointer(const kr_glsl_state *state, const kr_expr *expr)
{
    bool is = false;
    for (size_t i = 0; expr->kind == KR_EXPR_SYMBOL && i < KR_MAX_POINTERS; i++) {
        is |= state->pointers[i] == expr->symbol;
    }
    return is;
}

/* An unsigned sum may rightly wrap round, which the address would not. */
bool kr_glsl_write_stepping(kr_writer *writer, const kr_expr *expr)
{
    if (expr->kind != KR_EXPR_INDEX || !is_pointer(writer->target, expr->operands[0])) {
        return false;
    }
    const kr_expr *sum = expr->operands[1];
    if (!kr_is_operator(sum, "+") || sum->type->kind != KR_INT) {
        return false;
    }
    kr_write_format(writer, "kr_stepped(%s", expr->operands[0]->symbol->spelling);
    for (size_t i = 0; i < sum->count; i++) {
        kr_write(writer, ", ");
        kr_write_expr(writer, sum->operands[i], KR_BINDS_AS_ASSIGNMENT);
    }
    kr_write(writer, ")");
    return true;
}
