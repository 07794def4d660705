/* All that a shader declares before its functions: structs, buffers, scalars and variables. */
#include <math.h>

#include "lang/emit/glsl.h"
#include "lang/emit/openings.h"
#include "lang/lower/layouts.h"

static void write_member(kr_writer *writer, const kr_type *type, const char *name)
{
    kr_write(writer, "    ");
    kr_glsl_declare(writer, type, name);
    kr_write(writer, ";\n");
}

static void write_record(kr_writer *writer, const kr_record *record)
{
    kr_write_format(writer, "\nstruct %s {\n", record->spelling);
    if (record->holds_union) {
        write_member(writer, kr_bits_type(writer->compiler, record), "bits");
    } else if (record->member_count == 0) {
        write_member(writer, kr_scalar_type(KR_INT), "kr_nothing");
    }
    for (size_t i = 0; i < record->member_count && !record->holds_union; i++) {
        write_member(writer, record->members[i].type, record->members[i].spelling);
    }
    kr_write(writer, "};\n");
}

static void write_block(kr_writer *writer, const kr_program *program, const kr_symbol *buffer,
                        unsigned binding)
{
    unsigned qualifiers = buffer->type->qualifiers;
    bool is_coherent = buffer->is_written && program->orders_global_memory;
    kr_write_format(writer, "layout(std430, binding = %u) %s%s%s%sbuffer kr_buffer_%u { ", binding,
                    buffer->is_written ? "" : "readonly ",
                    (qualifiers & KR_RESTRICT) || buffer->is_module_variable ? "restrict " : "",
                    is_coherent || (qualifiers & KR_VOLATILE) ? "coherent " : "",
                    qualifiers & KR_VOLATILE ? "volatile " : "", binding);
    kr_glsl_declare(writer, buffer->type, buffer->spelling);
    kr_write(writer, "; };\n");
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_symbol *view = program->statics[i];
        if (view->origin == buffer) {
            kr_write_format(writer, "layout(std430, binding = %u) readonly buffer kr_view_%zu { ",
                            binding, i);
            kr_glsl_declare(writer, view->type, view->spelling);
            kr_write(writer, "; };\n");
        }
    }
}

static void write_buffer(kr_writer *writer, const kr_program *program, const kr_symbol *buffer,
                         unsigned binding, bool offers_pointers)
{
    kr_compiler *compiler = writer->compiler;
    bool has_pointer =
        offers_pointers && binding < KR_MAX_POINTERS && kr_glsl_may_be_pointer(program, buffer);
    if (has_pointer) {
        compiler->pointer_bindings |= UINT64_C(1) << binding;
        ((kr_glsl_state *)writer->target)->pointers[binding] = buffer;
        kr_write_format(writer, "#ifdef %s\nlayout(location = %u) uniform %s *%s;\n#else\n",
                        KR_POINTERS_MACRO, binding, kr_glsl_type(writer, buffer->type->element),
                        buffer->spelling);
    }
    write_block(writer, program, buffer, binding);
    kr_write(writer, has_pointer ? "#endif\n" : "");
}

/* The first symbol that stands for a parameter, from `*next` on among the kernel's. It is NULL for
 * a variable that lowering has left unused. */
static const kr_symbol *symbol_for(const kr_program *program, const kr_parameter *parameter,
                                   size_t *next)
{
    const kr_function *kernel = program->kernel;
    if (parameter->kind == KR_TAKES_VARIABLE) {
        for (size_t i = 0; i < program->static_count; i++) {
            const kr_symbol *symbol = program->statics[i];
            if (symbol->is_module_variable && kr_same(symbol->origin->name, parameter->name)) {
                return symbol;
            }
        }
    }
    if (parameter->kind > KR_TAKES_BUFFER || *next == kernel->parameter_count) {
        return NULL;
    }
    const kr_symbol *first = kernel->parameters[*next];
    while (*next < kernel->parameter_count && kernel->parameters[*next]->origin == first->origin) {
        ++*next;
    }
    return first;
}

static void write_buffers(kr_writer *writer, const kr_program *program, const kr_entry *entry,
                          const kr_translation *interface)
{
    kr_write(writer, "\n");
    bool offers_pointers =
        writer->compiler->target->has_buffer_pointers && kr_glsl_gains_by_pointers(program);
    unsigned binding = 0;
    size_t next = 0;
    for (size_t i = 0; i < interface->parameter_count - entry->watch_loops; i++) {
        const kr_parameter *parameter = &interface->parameters[i];
        const kr_symbol *symbol = symbol_for(program, parameter, &next);
        if (parameter->is_unbound) {
            kr_write_format(writer, "// %s is never used, and has no binding.\n", symbol->spelling);
        } else if (parameter->kind == KR_TAKES_BUFFER || parameter->kind == KR_TAKES_VARIABLE) {
            if (symbol) {
                write_buffer(writer, program, symbol, binding, offers_pointers);
            }
            binding++;
        }
    }
    if (entry->watch_loops) {
        kr_write_format(writer,
                        "layout(std430, binding = %u) buffer kr_buffer_%u { uint kr_watch[]; };\n",
                        binding, binding);
    }
    if (writer->compiler->pointer_bindings) {
        kr_glsl_define_stepping(writer);
    }
}

/* `*end_bytes` is where GLSL has got to in the block. */
static void write_scalar(kr_writer *writer, const kr_symbol *scalar, uint32_t offset_bytes,
                         uint32_t *end_bytes)
{
    const kr_type *type = scalar->type;
    for (; kr_round_up(*end_bytes, kr_alignment_of(type)) < offset_bytes; *end_bytes += 4) {
        kr_write_format(writer, "    uint kr_padding_%u;\n", *end_bytes);
    }
    kr_write(writer, "    ");
    kr_glsl_declare(writer, type, scalar->spelling);
    kr_write_format(writer, "; // at byte %u\n", offset_bytes);
    *end_bytes = offset_bytes + kr_bits_of(type) / 8 * type->width;
}

static void write_scalars(kr_writer *writer, const kr_program *program,
                          const kr_translation *interface)
{
    kr_write(writer, writer->compiler->target->language == KR_LANGUAGE_VULKAN
                         ? "\nlayout(push_constant)"
                         : "\nlayout(std140, binding = 0)");
    kr_write(writer, " uniform kr_scalars {\n");
    uint32_t end_bytes = 0;
    size_t next = 0;
    for (size_t i = 0; i < interface->parameter_count; i++) {
        const kr_parameter *parameter = &interface->parameters[i];
        size_t first = next;
        symbol_for(program, parameter, &next);
        for (size_t k = first; k < next && parameter->kind == KR_TAKES_SCALAR; k++) {
            write_scalar(writer, program->kernel->parameters[k],
                         k == first ? parameter->offset_bytes : end_bytes, &end_bytes);
        }
    }
    kr_write(writer, "};\n");
}

static void find_non_finite(void *context, kr_expr *expr)
{
    *(bool *)context |= expr->kind == KR_EXPR_REAL && !isfinite(expr->real);
}

static void write_static(kr_writer *writer, const kr_symbol *symbol)
{
    bool needs_call = false; /* which a const may not make */
    kr_visit_expr(&(kr_visitor){.expression = find_non_finite, .context = &needs_call},
                  symbol->value);
    kr_write(writer, symbol->value && !needs_call ? "const " : "");
    kr_write(writer, symbol->type->qualifiers & KR_LOCAL ? "shared " : "");
    if (symbol->size_macro) {
        kr_glsl_declare(writer, symbol->type->element, kr_sized_name(writer, symbol));
    } else {
        writer->syntax->variable(writer, symbol, symbol->value);
    }
    kr_write(writer, ";\n");
}

void kr_glsl_write_declarations(kr_writer *writer, const kr_program *program, const kr_entry *entry,
                                const kr_translation *interface)
{
    for (size_t i = 0; i < program->record_count; i++) {
        write_record(writer, program->records[i]);
    }
    write_buffers(writer, program, entry, interface);
    if (interface->scalar_bytes > 0) {
        write_scalars(writer, program, interface);
    }
    const char *gap = "\n";
    for (size_t i = 0; i < program->static_count; i++) {
        if (!program->statics[i]->is_interface) {
            kr_write(writer, gap);
            gap = "";
            write_static(writer, program->statics[i]);
        }
    }
}
