/* Writing a compute shader, for OpenGL or for Vulkan. */
#include "lang/emit/glsl.h"

#include "lang/emit/openings.h"

extern const char kr_embedded_prelude_glsl[];

static bool is_vulkan(const kr_writer *writer)
{
    return writer->compiler->target->language == KR_LANGUAGE_VULKAN;
}

static void write_variable(kr_writer *writer, const kr_symbol *symbol, const kr_expr *value)
{
    /* GLSL must know no more constants than we do. */
    bool is_constant = value && !symbol->is_static && (symbol->type->qualifiers & KR_CONST) &&
                       (symbol->value || !kr_glsl_is_constant(value));
    kr_write(writer, is_constant ? "const " : "");
    kr_write(writer, symbol->is_precise ? "precise " : "");
    kr_glsl_declare(writer, symbol->type, symbol->spelling);
    if (value) {
        kr_write(writer, " = ");
        kr_write_expr(writer, value, KR_BINDS_AS_ASSIGNMENT);
    }
}

static void refuse_inner_labels(kr_writer *writer, const kr_stmt *list)
{
    for (const kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        if (stmt->kind == KR_STMT_CASE) {
            kr_refuse(writer->compiler, stmt->place, "a case label inside another statement");
        }
    }
}

/* Mesa takes such a continue for a break from the outer switch. */
static void refuse_deep_continues(kr_writer *writer, const kr_stmt *list, bool in_inner_switch)
{
    for (const kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        if (stmt->kind == KR_STMT_CONTINUE && in_inner_switch) {
            kr_refuse(writer->compiler, stmt->place, "a continue that leaves two switches");
        }
        if (!kr_is_loop(stmt)) {
            refuse_deep_continues(writer, stmt->body,
                                  in_inner_switch || stmt->kind == KR_STMT_SWITCH);
            refuse_deep_continues(writer, stmt->otherwise, in_inner_switch);
        }
    }
}

/* Whether it counts up by one between constants, in no more turns than its hint unrolls. */
static bool is_unrolled_whole(kr_compiler *compiler, const kr_stmt *loop)
{
    const kr_stmt *start = loop->start;
    int64_t first;
    int64_t end;
    return start && start->symbol && start->value && loop->value && loop->step &&
           loop->step->kind == KR_EXPR_STEP && loop->step->op[0] == '+' &&
           kr_root_of(loop->step->operands[0]) == start->symbol &&
           kr_is_operator(loop->value, "<") &&
           kr_root_of(loop->value->operands[0]) == start->symbol &&
           kr_fold_integer(compiler, start->value, &first) && first >= 0 &&
           kr_fold_integer(compiler, loop->value->operands[1], &end) && end >= first &&
           end - first <= loop->unroll;
}

static void write_unroll_hint(kr_writer *writer, const kr_stmt *loop)
{
    kr_compiler *compiler = writer->compiler;
    if (!compiler->target->has_unroll_attribute) {
        kr_note(compiler, "unroll hints are dropped: this driver's GLSL cannot say them");
    } else if (loop->unroll > 1 && !is_unrolled_whole(compiler, loop)) {
        kr_note(compiler, "the hint 'unroll %d' is dropped: GLSL can only unroll a whole loop",
                loop->unroll);
    } else {
        ((kr_glsl_state *)writer->target)->needs_unroll = true;
        kr_write_line(writer, loop->unroll == 1 ? "[[dont_unroll]]" : "[[unroll]]");
    }
}

static void before_statement(kr_writer *writer, const kr_stmt *stmt)
{
    kr_compiler *compiler = writer->compiler;
    if (stmt->kind == KR_STMT_GOTO || stmt->kind == KR_STMT_LABEL) {
        kr_refuse(compiler, stmt->place, "a goto into a block");
    }
    if (stmt->kind != KR_STMT_SWITCH) {
        refuse_inner_labels(writer, stmt->body);
        refuse_inner_labels(writer, stmt->otherwise);
    } else if (stmt->body && stmt->body->kind != KR_STMT_CASE) {
        kr_refuse(compiler, stmt->body->place, "a statement before a switch's first case");
    } else if (!is_vulkan(writer)) {
        refuse_deep_continues(writer, stmt->body, false);
    }
    if (stmt->unroll != 0) {
        write_unroll_hint(writer, stmt);
    }
}

static void write_function(kr_writer *writer, const kr_function *function)
{
    kr_write_format(writer, "\n%s %s(", kr_glsl_type(writer, function->result), function->spelling);
    for (size_t i = 0; i < function->parameter_count; i++) {
        kr_write_separator(writer, i);
        kr_write(writer, function->parameters[i]->is_reference ? "inout " : "");
        write_variable(writer, function->parameters[i], NULL);
    }
    kr_write(writer, ")");
    kr_write_body(writer, function);
}

typedef struct {
    bool has_return;
    bool has_barrier;
} findings;

static void find_return(void *context, kr_stmt *stmt)
{
    ((findings *)context)->has_return |= stmt->kind == KR_STMT_RETURN;
}

static void find_barrier(void *context, kr_expr *expr)
{
    ((findings *)context)->has_barrier |=
        expr->kind == KR_EXPR_NATIVE && strstr(expr->text, "barrier()");
}

/* Without a loop, the driver takes every item past every barrier, returned or not. */
static bool must_wait_for_group(const kr_writer *writer, const kr_program *program,
                                const kr_translation *interface)
{
    findings found = {0};
    if (!writer->compiler->target->ends_groups_early || !(interface->uses & KR_USES_LOOPS)) {
        return false;
    }
    kr_visit(&(kr_visitor){.statement = find_return, .context = &found}, program->kernel->body);
    for (size_t i = 0; i < program->function_count; i++) {
        kr_visit(&(kr_visitor){.expression = find_barrier, .context = &found},
                 program->functions[i]->body);
    }
    return found.has_return && found.has_barrier;
}

static void write_functions(kr_writer *writer, const kr_program *program, const kr_entry *entry,
                            bool waits)
{
    const kr_function *kernel = program->kernel;
    for (size_t i = 0; i + 1 < program->function_count; i++) {
        write_function(writer, program->functions[i]);
    }
    bool is_wrapped = entry->watch_loops || waits;
    kr_write_format(writer, "\nvoid %s()", is_wrapped ? kernel->spelling : "main");
    kr_write_body(writer, kernel);
    if (!is_wrapped) {
        return;
    }
    const char *probe = entry->watch_loops ? "    kr_probe_loops();\n" : "";
    kr_write_format(writer, "\nvoid main()\n{\n%s    %s();\n%s",
                    waits ? "    kr_finished_items = 0u;\n    barrier();\n" : "", kernel->spelling,
                    probe);
    if (waits) {
        kr_write_format(writer, "    kr_wait_for_group();\n%s", probe);
    }
    kr_write(writer, "}\n");
}

static void write_prelude(kr_writer *writer, const char *code)
{
    for (const char *gap = strstr(kr_embedded_prelude_glsl, "\n\n"); gap;) {
        const char *start = gap + 1;
        gap = strstr(start, "\n\n");
        const char *name = strstr(start, "kr_");
        if (strstr(code, kr_arena_copy(&writer->compiler->arena, name, strcspn(name, "(") + 1))) {
            kr_write_format(writer, "%.*s", (int)(gap ? (size_t)(gap - start) + 1 : strlen(start)),
                            start);
        }
    }
}

/* glslang knows the conversions between doubles and 64-bit integers only from 4.50 on. */
static int version_for(const kr_writer *writer, const char *code)
{
    return is_vulkan(writer) || strstr(code, "64BitsToDouble(") || strstr(code, "doubleBitsTo")
               ? 450
               : 430;
}

static void write_opening(kr_writer *writer, const kr_program *program, const kr_entry *entry,
                          const char *code)
{
    const kr_glsl_state *state = writer->target;
    const uint32_t *size = entry->local_size;
    kr_write_format(writer, "#version %d\n", version_for(writer, code));
    kr_write_title(writer, program->kernel, entry);
    kr_write_format(writer,
                    "// Dispatch a work group for each %s. Bind the buffers %s.\n"
                    "// The scalars are %s.\n",
                    writer->compiler->language == KR_LANGUAGE_CUDA ? "block" : "of OpenCL's",
                    is_vulkan(writer) ? "as storage buffers of set 0" : "as shader storage buffers",
                    is_vulkan(writer) ? "push constants" : "a uniform buffer at binding 0");
    if (entry->watch_loops) {
        kr_write_format(
            writer, "// Set kr_watch to {0, %d}. The first becomes 1 if the driver cut a loop.\n",
            KR_LOOP_PROBE_TURNS);
    }
    kr_write(writer, state->needs_int64 ? "#extension GL_ARB_gpu_shader_int64 : require\n" : "");
    kr_write(writer,
             state->needs_unroll ? "#extension GL_EXT_control_flow_attributes : require\n" : "");
    kr_write_preliminaries(writer, program);
    if (!is_vulkan(writer) && strstr(code, "barrier()")) {
        kr_write(writer,
                 "\n// Mesa moves a read of shared memory past a barrier that has no fence.\n"
                 "#ifdef GL_MESA_shader_integer_functions\n"
                 "#define barrier() (memoryBarrierShared(), barrier())\n#endif\n");
    }
    if (size[0] > 0) {
        kr_write_format(writer,
                        "\nlayout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n",
                        size[0], size[1], size[2]);
    } else {
        kr_write_format(writer,
                        "\n// The source does not fix a group's size. Set it here.\n"
                        "layout(local_size_x = %d, local_size_y = 1, local_size_z = 1) in;\n",
                        KR_EXAMPLE_GROUP);
    }
}

static const char *write_program(kr_compiler *compiler, const kr_program *program,
                                 const kr_entry *entry, const kr_translation *interface)
{
    static const kr_syntax syntax = {kr_glsl_expression, write_variable, before_statement};
    kr_glsl_state state = {0};
    kr_writer writer = {.compiler = compiler, .syntax = &syntax, .target = &state};
    kr_glsl_write_declarations(&writer, program, entry, interface);
    bool waits = must_wait_for_group(&writer, program, interface);
    kr_write(&writer, waits ? "shared uint kr_finished_items;\n" : "");
    const char *declarations = kr_take_output(&writer);
    write_functions(&writer, program, entry, waits);
    const char *functions = kr_take_output(&writer);

    write_opening(&writer, program, entry, functions);
    kr_write(&writer, declarations);
    write_prelude(&writer, functions);
    kr_write(&writer, functions);
    return "main";
}

const kr_emitter kr_glsl_emitter = {&kr_glsl_dialect, write_program};
