/* Writing CUDA C that needs no header. */
#include "lang/emit/cuda.h"

#include "lang/emit/openings.h"
#include "lang/tree/typing.h"

static void write_variable(kr_writer *writer, const kr_symbol *symbol, const kr_expr *value)
{
    const kr_type *type = symbol->type;
    kr_write(writer, type->qualifiers & KR_LOCAL ? "__shared__ " : "");
    if (symbol->alignment_bytes > kr_alignment_of(type)) {
        kr_write_format(writer, "__align__(%u) ", symbol->alignment_bytes);
    }
    if (symbol->size_macro) {
        kr_cuda_write_declared(writer, type->element, kr_sized_name(writer, symbol));
    } else {
        kr_cuda_write_declared(writer, type, symbol->spelling);
    }
    if (value) {
        kr_write(writer, " = ");
        kr_cuda_write_initialiser(writer, value, false);
    }
}

static void write_constants(kr_writer *writer, const kr_program *program)
{
    kr_cuda_state *state = writer->target;
    state->in_constant = true;
    kr_write(writer, program->static_count > 0 ? "\n" : "");
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_symbol *symbol = program->statics[i];
        bool is_number = kr_is_number(symbol->type) && !kr_is_vector(symbol->type);
        if (symbol->kind == KR_SYMBOL_ENUMERATOR) {
            kr_write(writer, "const ");
        } else if (!(symbol->type->qualifiers & KR_LOCAL)) {
            kr_write(writer, is_number ? "__device__ " : "__constant__ ");
        }
        write_variable(writer, symbol, symbol->value);
        kr_write(writer, ";\n");
    }
    state->in_constant = false;
}

static void write_function(kr_writer *writer, const kr_function *function)
{
    kr_arena *arena = &writer->compiler->arena;
    kr_cuda_split_initialisations(writer->compiler, function->body);
    if (function->result->element && function->result->element->kind == KR_ARRAY) {
        kr_refuse(writer->compiler, function->place,
                  "a function that returns a pointer to an array");
    }
    kr_cuda_write_declared(writer, function->result,
                           function->op ? kr_arena_format(arena, "operator%s", function->op)
                                        : function->spelling);
    kr_write(writer, "(");
    for (size_t i = 0; i < function->parameter_count; i++) {
        kr_write_separator(writer, i);
        write_variable(writer, function->parameters[i], NULL);
    }
    kr_write(writer, ")");
    kr_write_body(writer, function);
}

static const char *write_program(kr_compiler *compiler, const kr_program *program,
                                 const kr_entry *entry, const kr_translation *interface)
{
    (void)interface;
    static const kr_syntax syntax = {kr_cuda_write_expression, write_variable,
                                     kr_write_unroll_pragma};
    kr_cuda_state state = {0};
    kr_writer writer = {.compiler = compiler, .syntax = &syntax, .target = &state};
    const uint32_t *size = entry->local_size;
    kr_cuda_restrict_constants(compiler, program->kernel);
    kr_cuda_align_widened_arrays(program);
    kr_cuda_write_records(&writer, program);
    write_constants(&writer, program);
    for (size_t i = 0; i + 1 < program->function_count; i++) {
        kr_write(&writer, "\nstatic __device__ inline ");
        write_function(&writer, program->functions[i]);
    }
    kr_write(&writer, "\nextern \"C\" __global__ ");
    if (size[0] > 0) {
        kr_write_format(&writer, "__launch_bounds__(%u)\n", size[0] * size[1] * size[2]);
    }
    write_function(&writer, program->kernel);

    const char *code = kr_take_output(&writer);
    kr_write_title(&writer, program->kernel, entry);
    kr_write_format(&writer, "// It needs no header. Launch %s with a block for each work-group",
                    program->kernel->spelling);
    if (size[0] > 0) {
        kr_write_format(&writer, ", of %u x %u x %u threads", size[0], size[1], size[2]);
    }
    kr_write(&writer, ".\n");
    kr_write_preliminaries(&writer, program);
    kr_cuda_write_vector_support(&writer, &state);
    kr_write(&writer, code);
    return program->kernel->spelling;
}

const kr_emitter kr_cuda_emitter = {&kr_cuda_dialect, write_program};
