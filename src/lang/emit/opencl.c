/* Writing OpenCL C 1.2 that needs no header. */
#include "lang/emit/opencl.h"

#include "lang/survey.h"

typedef struct {
    bool in_arguments; /* of the kernel */
} opencl_state;

static void write_variable(kr_writer *writer, const kr_symbol *symbol, const kr_expr *value)
{
    kr_compiler *compiler = writer->compiler;
    const opencl_state *state = writer->target;
    const kr_type *type = symbol->type;
    if (symbol->is_static) {
        type = kr_qualified(compiler, kr_unqualified(compiler, type), KR_CONSTANT);
    }
    kr_opencl_write_declared(writer, type, symbol->spelling,
                             symbol->is_addressed || state->in_arguments ||
                                 (type->qualifiers & (KR_LOCAL | KR_CONSTANT)));
    if (symbol->alignment_bytes > kr_alignment_of(type)) {
        kr_opencl_write_alignment(writer, symbol->alignment_bytes);
    }
    if (value) {
        kr_write(writer, " = ");
        kr_opencl_write_initialiser(writer, value);
    }
}

static void write_constants(kr_writer *writer, const kr_program *program)
{
    kr_write(writer, program->static_count > 0 ? "\n" : "");
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_symbol *symbol = program->statics[i];
        const kr_expr *value = symbol->value
                                   ? symbol->value
                                   : kr_expr_zero(writer->compiler, symbol->type, symbol->place);
        if (symbol->type->kind == KR_INT && !kr_is_vector(symbol->type) && !symbol->is_addressed) {
            kr_write_format(writer, "enum { %s = ", symbol->spelling);
            kr_opencl_write_initialiser(writer, value);
            kr_write(writer, " };\n");
        } else {
            write_variable(writer, symbol, value);
            kr_write(writer, ";\n");
        }
    }
}

static bool has_precise_variable(const kr_function *function)
{
    for (size_t i = 0; i < function->variable_count; i++) {
        if (function->variables[i]->is_precise) {
            return true;
        }
    }
    return false;
}

static void write_function(kr_writer *writer, const kr_function *function, bool is_kernel)
{
    opencl_state *state = writer->target;
    const kr_type *result = kr_unqualified(writer->compiler, function->result);
    kr_opencl_write_before_name(writer, result, false);
    kr_write_format(writer, "%s(%s", function->spelling, function->parameter_count ? "" : "void");
    state->in_arguments = is_kernel;
    for (size_t i = 0; i < function->parameter_count; i++) {
        kr_write_separator(writer, i);
        write_variable(writer, function->parameters[i], NULL);
    }
    state->in_arguments = false;
    kr_write(writer, ")");
    kr_opencl_write_after_name(writer, result);
    kr_write_body_after(
        writer, has_precise_variable(function) ? "#pragma OPENCL FP_CONTRACT OFF\n" : "", function);
}

static void write_further_arguments(kr_writer *writer, const kr_program *program,
                                    const kr_entry *entry, const kr_translation *interface)
{
    const char *opening = "// After the source's own arguments it takes:\n";
    for (size_t i = 0; i < interface->parameter_count; i++) {
        const kr_parameter *parameter = &interface->parameters[i];
        if (parameter->kind != KR_TAKES_VARIABLE && parameter->kind != KR_TAKES_SHARED) {
            continue;
        }
        kr_write_format(writer, "%s//   %zu, %s: ", opening, i,
                        program->kernel->parameters[i]->spelling);
        opening = "";
        if (parameter->kind == KR_TAKES_VARIABLE) {
            kr_write_format(writer, "a buffer that holds the variable %s\n", parameter->name);
        } else if (entry->shared_bytes > 0) {
            kr_write_format(writer,
                            "no value, and the size of the dynamic shared memory, %u bytes\n",
                            entry->shared_bytes);
        } else {
            kr_write(writer, "no value, and the size of the dynamic shared memory\n");
        }
    }
}

static void write_opening(kr_writer *writer, const kr_program *program, const kr_entry *entry,
                          const kr_translation *interface)
{
    const kr_compiler *compiler = writer->compiler;
    const uint32_t *size = entry->local_size;
    kr_write_title(writer, program->kernel, entry);
    kr_write_format(writer,
                    "// It is OpenCL C 1.2. Enqueue %s with no global offset. The local size "
                    "is\n// CUDA's block",
                    program->kernel->spelling);
    if (size[0] > 0) {
        kr_write_format(writer, ", %u x %u x %u", size[0], size[1], size[2]);
    }
    kr_write(writer, ", and the global size is CUDA's grid times that.\n");
    write_further_arguments(writer, program, entry, interface);

    bool uses_double = kr_survey_program(program).first_double.path;
    kr_write(writer, uses_double || compiler->requirement_count > 0 ? "\n" : "");
    kr_write(writer, uses_double ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "");
    for (size_t i = 0; i < compiler->requirement_count; i++) {
        kr_write_line(writer, compiler->requirements[i]);
    }
}

static const char *write_program(kr_compiler *compiler, const kr_program *program,
                                 const kr_entry *entry, const kr_translation *interface)
{
    static const kr_syntax syntax = {kr_opencl_write_expression, write_variable,
                                     kr_write_unroll_pragma};
    opencl_state state = {0};
    kr_writer writer = {.compiler = compiler, .syntax = &syntax, .target = &state};
    write_opening(&writer, program, entry, interface);
    kr_opencl_write_records(&writer, program);
    write_constants(&writer, program);
    for (size_t i = 0; i + 1 < program->function_count; i++) {
        /* Not static: PoCL 3.1 gives a static helper that it does not inline a __local array of its
         * own in place of the kernel's. */
        kr_write(&writer, "\n");
        write_function(&writer, program->functions[i], false);
    }

    /* The compiler learns the group's size only where CUDA's is given a bound on it. */
    const uint32_t *size = entry->local_size;
    kr_write(&writer, "\n__kernel ");
    if (program->kernel->has_launch_bounds && size[0] > 0) {
        kr_write_format(&writer, "__attribute__((reqd_work_group_size(%u, %u, %u)))\n", size[0],
                        size[1], size[2]);
    }
    write_function(&writer, program->kernel, true);
    return program->kernel->spelling;
}

const kr_emitter kr_opencl_emitter = {&kr_opencl_dialect, write_program};
