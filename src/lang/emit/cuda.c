/* Writing CUDA C that needs no header. */
#include "lang/emit/cuda.h"

#include <math.h>

#include "lang/emit/openings.h"
#include "lang/tree/typing.h"

enum {
    VECTOR_BYTES = 16
};

typedef struct {
    bool has_own_vector[KR_DOUBLE + 1][KR_MAX_WIDTH + 1];
    bool copies_volatile[KR_DOUBLE + 1][KR_MAX_WIDTH + 1];
    const kr_expr *unread; /* the lvalue about to be written, when its value is not wanted */
    bool in_constant;      /* where no function may be called */
} cuda_state;

static const char *scalar_name(kr_type_kind kind)
{
    static const char *const names[] = {
        "void", "bool",     "signed char", "unsigned char",      "short", "unsigned short",
        "int",  "unsigned", "long long",   "unsigned long long", "float", "double",
    };
    return names[kind];
}

/* CUDA's vectors of three, and of 32 bytes, are not laid out as OpenCL's are. */
static bool needs_own_vector(const kr_type *type)
{
    return type->width == 3 || kr_size_of(type) > 16;
}

static const char *base_name(kr_writer *writer, const kr_type *type)
{
    kr_compiler *compiler = writer->compiler;
    if (type->kind == KR_RECORD) {
        return type->record->spelling;
    }
    if (!kr_is_vector(type)) {
        return type->is_address && type->kind == KR_ULONG ? "size_t" : scalar_name(type->kind);
    }
    if (needs_own_vector(type)) {
        ((cuda_state *)writer->target)->has_own_vector[type->kind][type->width] = true;
        return kr_arena_format(&compiler->arena, "kr_%s", kr_type_name(compiler, type));
    }
    return kr_arena_format(&compiler->arena, "%s%s%u", kr_kind_name(type->kind),
                           kr_is_long(type) ? "long" : "", type->width);
}

/* `name` may be empty, for a cast. */
static void write_declared(kr_writer *writer, const kr_type *type, const char *name)
{
    kr_arena *arena = &writer->compiler->arena;
    for (; type->element; type = type->element) {
        if (type->kind == KR_ARRAY) {
            name =
                kr_arena_format(arena, name[0] == '*' ? "(%s)[%u]" : "%s[%u]", name, type->length);
        } else {
            name = kr_arena_format(arena, "*%s%s%s", type->qualifiers & KR_CONST ? "const " : "",
                                   type->qualifiers & KR_RESTRICT ? "__restrict__ " : "", name);
        }
    }
    kr_write_format(writer, "%s%s%s%s%s", type->qualifiers & KR_CONST ? "const " : "",
                    type->qualifiers & KR_VOLATILE ? "volatile " : "", base_name(writer, type),
                    name[0] ? " " : "", name);
}

/* With its conversion spelled out, for where C++ would choose an overload or object to it. */
static const kr_expr *exact(kr_writer *writer, const kr_expr *expr)
{
    if (expr->kind != KR_EXPR_CONVERT) {
        return expr;
    }
    kr_expr *spelled = kr_expr_like(writer->compiler, expr, expr->operands);
    spelled->is_implicit = false;
    return spelled;
}

/* C++ gives a struct no way to be copied to or from volatile memory. */
static void refuse_volatile_copy(kr_writer *writer, const kr_expr *expr)
{
    if (expr->type->kind == KR_RECORD && (expr->type->qualifiers & KR_VOLATILE) &&
        expr->kind != KR_EXPR_LIST) {
        kr_refuse(writer->compiler, expr->place, "copying a whole volatile struct");
    }
}

static void write_initialiser(kr_writer *writer, const kr_expr *value, bool is_part)
{
    const cuda_state *state = writer->target;
    refuse_volatile_copy(writer, value);
    if (value->kind != KR_EXPR_LIST || (kr_is_vector(value->type) && !state->in_constant)) {
        kr_write_expr(writer, is_part ? exact(writer, value) : value, KR_BINDS_AS_ASSIGNMENT);
        return;
    }
    kr_write(writer, "{");
    for (size_t i = 0; i < value->count; i++) {
        kr_write_separator(writer, i);
        write_initialiser(writer, value->operands[i], true);
    }
    kr_write(writer, "}");
}

static void write_list(kr_writer *writer, const kr_expr *list)
{
    bool is_call = kr_is_vector(list->type) && !needs_own_vector(list->type);
    kr_write_format(writer, is_call ? "make_%s(" : "%s{", base_name(writer, list->type));
    for (size_t i = 0; i < list->count; i++) {
        kr_write_separator(writer, i);
        write_initialiser(writer, list->operands[i], !is_call);
    }
    kr_write(writer, is_call ? ")" : "}");
}

static int write_real(kr_writer *writer, const kr_expr *literal)
{
    bool is_float = literal->type->kind == KR_FLOAT;
    if (isfinite(literal->real)) {
        return kr_write_real(writer, literal, is_float ? "f" : "");
    }
    bool is_nan = isnan(literal->real);
    kr_write_format(writer, "%s%s", literal->real < 0 ? "-" : "", is_float ? "" : "(double)");
    if (((const cuda_state *)writer->target)->in_constant) {
        kr_write_format(writer, "(%d.0f / 0.0f)", !is_nan);
    } else {
        kr_write_format(writer, "__int_as_float(%s)", is_nan ? "0x7FC00000" : "0x7F800000");
    }
    return KR_BINDS_AS_PREFIX;
}

static int write_integer(kr_writer *writer, const kr_expr *literal)
{
    static const char *const suffixes[] = {"", "u", "ll", "ull"};
    kr_type_kind kind = literal->type->kind;
    if (kind == KR_POINTER) {
        kr_write(writer, "(");
        write_declared(writer, kr_unqualified(writer->compiler, literal->type), "");
        kr_write(writer, ")0");
        return KR_BINDS_AS_PREFIX;
    }
    return kr_write_integer(writer, literal, kind < KR_INT ? "" : suffixes[kind - KR_INT]);
}

static bool is_volatile_vector(const kr_expr *expr)
{
    return kr_is_vector(expr->type) && (expr->type->qualifiers & KR_VOLATILE) &&
           (expr->kind == KR_EXPR_SYMBOL || expr->kind == KR_EXPR_INDEX ||
            expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_DEREFERENCE);
}

/* CUDA's vectors are structs too, and are copied by components. `value` is NULL for a load. */
static int write_volatile_copy(kr_writer *writer, const kr_expr *vector, const kr_expr *value)
{
    cuda_state *state = writer->target;
    state->copies_volatile[vector->type->kind][vector->type->width] = true;
    state->unread = vector;
    kr_write(writer, value ? "kr_store(" : "kr_load(");
    kr_write_expr(writer, vector, KR_BINDS_AS_ASSIGNMENT);
    if (value) {
        kr_write(writer, ", ");
        kr_write_expr(writer, value, KR_BINDS_AS_ASSIGNMENT);
    }
    kr_write(writer, ")");
    return KR_BINDS_AS_POSTFIX;
}

static int write_expression(kr_writer *writer, const kr_expr *expr)
{
    cuda_state *state = writer->target;
    if (expr->kind == KR_EXPR_ASSIGN && is_volatile_vector(expr->operands[0])) {
        return write_volatile_copy(writer, expr->operands[0], expr->operands[1]);
    }
    if (is_volatile_vector(expr) && expr != state->unread) {
        return write_volatile_copy(writer, expr, NULL);
    }
    state->unread =
        expr->kind == KR_EXPR_SWIZZLE || expr->kind == KR_EXPR_ADDRESS ? expr->operands[0] : NULL;
    bool copies_operands = expr->kind == KR_EXPR_ASSIGN || expr->kind == KR_EXPR_CALL;
    for (size_t i = 0; copies_operands && i < expr->count; i++) {
        refuse_volatile_copy(writer, expr->operands[i]);
    }
    if (expr->kind == KR_EXPR_CALL && expr->function->op) {
        const kr_expr *first = exact(writer, expr->operands[0]);
        return expr->count == 1 ? kr_write_prefix(writer, expr->function->op, first)
                                : kr_write_infix(writer, expr->function->op, first,
                                                 exact(writer, expr->operands[1]));
    }
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
        return write_integer(writer, expr);
    case KR_EXPR_REAL:
        return write_real(writer, expr);
    case KR_EXPR_LIST:
        write_list(writer, expr);
        return KR_BINDS_AS_POSTFIX;
    case KR_EXPR_CONVERT:
        if (expr->is_implicit) {
            return write_expression(writer, expr->operands[0]);
        }
        kr_write(writer, "(");
        write_declared(writer, expr->type, "");
        return kr_write_prefix(writer, ")", expr->operands[0]);
    case KR_EXPR_NATIVE:
        for (size_t i = 0; i < expr->count; i++) {
            expr->operands[i]->is_implicit = false;
        }
        return kr_write_common(writer, expr);
    default:
        return kr_write_common(writer, expr);
    }
}

static void write_variable(kr_writer *writer, const kr_symbol *symbol, const kr_expr *value)
{
    const kr_type *type = symbol->type;
    kr_write(writer, type->qualifiers & KR_LOCAL ? "__shared__ " : "");
    if (symbol->alignment_bytes > kr_alignment_of(type)) {
        kr_write_format(writer, "__align__(%u) ", symbol->alignment_bytes);
    }
    if (symbol->size_macro) {
        write_declared(writer, type->element, kr_sized_name(writer, symbol));
    } else {
        write_declared(writer, type, symbol->spelling);
    }
    if (value) {
        kr_write(writer, " = ");
        write_initialiser(writer, value, false);
    }
}

static void write_records(kr_writer *writer, const kr_program *program)
{
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        if (!record->is_complete || record->holds_address) {
            kr_write_format(writer, "\n%s %s;\n", record->is_union ? "union" : "struct",
                            record->spelling);
        }
    }
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        if (!record->is_complete) {
            continue;
        }
        kr_write(writer, record->is_union ? "\nunion " : "\nstruct ");
        if (record->is_realigned) {
            kr_write_format(writer, "__align__(%u) ", record->alignment_bytes);
        }
        kr_write_format(writer, "%s {\n", record->spelling);
        for (size_t k = 0; k < record->member_count; k++) {
            const kr_member *member = &record->members[k];
            kr_write(writer, "    ");
            if (member->alignment_bytes > kr_alignment_of(member->type)) {
                kr_write_format(writer, "__align__(%u) ", member->alignment_bytes);
            }
            const kr_type *type = kr_unqualified(writer->compiler, member->type);
            type = kr_qualified(writer->compiler, type, member->type->qualifiers & KR_VOLATILE);
            write_declared(writer, type, member->spelling);
            kr_write(writer, ";\n");
        }
        kr_write(writer, "};\n");
    }
}

static void write_constants(kr_writer *writer, const kr_program *program)
{
    cuda_state *state = writer->target;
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

static void find_goto(void *context, kr_stmt *stmt)
{
    *(bool *)context |= stmt->kind == KR_STMT_GOTO;
}

/* Whether a jump may come from before a statement of the list. */
static bool is_passed(const kr_stmt *list, const kr_stmt *passed)
{
    bool is_found = false;
    for (const kr_stmt *stmt = list; stmt != passed; stmt = stmt->next) {
        kr_stmt alone = *stmt;
        alone.next = NULL;
        kr_visit(&(kr_visitor){.statement = find_goto, .context = &is_found}, &alone);
        is_found |= stmt->kind == KR_STMT_CASE;
    }
    return is_found;
}

/* C++ lets no jump pass the initialisation of a struct, so it is assigned afterwards. */
static void split_initialisations(kr_compiler *compiler, kr_stmt *list)
{
    const kr_stmt *last_label = NULL;
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        last_label = stmt->kind == KR_STMT_LABEL || stmt->kind == KR_STMT_CASE ? stmt : last_label;
        split_initialisations(compiler, stmt->body);
        split_initialisations(compiler, stmt->otherwise);
    }
    for (kr_stmt *stmt = list; last_label && stmt != last_label; stmt = stmt->next) {
        kr_symbol *symbol = stmt->symbol;
        const kr_type *element = symbol && stmt->value ? kr_innermost(symbol->type) : NULL;
        if (!element || !(element->record || kr_is_vector(element))) {
            continue;
        }
        if (symbol->type->kind == KR_ARRAY) {
            if (is_passed(list, stmt)) {
                kr_refuse(compiler, stmt->place, "a jump past the initialiser of '%s'",
                          symbol->name);
            }
            continue;
        }
        symbol->type = kr_unqualified(compiler, symbol->type);
        kr_stmt *assignment = kr_stmt_new(
            compiler, KR_STMT_EXPRESSION, stmt->place,
            kr_assign(compiler, NULL, kr_expr_symbol(compiler, symbol, stmt->place), stmt->value));
        assignment->next = stmt->next;
        stmt->next = assignment;
        stmt->value = NULL;
    }
}

static void write_function(kr_writer *writer, const kr_function *function)
{
    kr_arena *arena = &writer->compiler->arena;
    split_initialisations(writer->compiler, function->body);
    if (function->result->element && function->result->element->kind == KR_ARRAY) {
        kr_refuse(writer->compiler, function->place,
                  "a function that returns a pointer to an array");
    }
    write_declared(writer, function->result,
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

/* Nothing writes __constant memory during a launch. Told so, CUDA reads it by its read-only cache.
 */
static void restrict_constants(kr_compiler *compiler, const kr_function *kernel)
{
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        kr_symbol *parameter = kernel->parameters[i];
        if (parameter->type->element && (parameter->type->element->qualifiers & KR_CONSTANT)) {
            parameter->type = kr_qualified(compiler, parameter->type, KR_RESTRICT);
        }
    }
}

static void find_widening(void *context, kr_expr *expr)
{
    const kr_type *from = expr->kind == KR_EXPR_CONVERT ? expr->operands[0]->type->element : NULL;
    const kr_type *to = expr->type->element;
    *(bool *)context |=
        from && to && !(to->qualifiers & KR_GLOBAL) && kr_alignment_of(to) > kr_alignment_of(from);
}

static void align_arrays(kr_symbol *const *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (symbols[i]->type->kind == KR_ARRAY) {
            symbols[i]->alignment_bytes =
                (uint32_t)kr_max(symbols[i]->alignment_bytes, VECTOR_BYTES);
        }
    }
}

/* A kernel that reads an array as vectors has had luck with its alignment, which a port may not. */
static void align_widened_arrays(const kr_program *program)
{
    bool widens = false;
    for (size_t i = 0; i < program->function_count; i++) {
        kr_visit(&(kr_visitor){.expression = find_widening, .context = &widens},
                 program->functions[i]->body);
    }
    for (size_t i = 0; widens && i < program->function_count; i++) {
        align_arrays(program->functions[i]->variables, program->functions[i]->variable_count);
    }
    align_arrays(program->statics, widens ? program->static_count : 0);
}

static void write_volatile_helpers(kr_writer *writer, const kr_type *vector)
{
    const char *name = base_name(writer, vector);
    kr_write_format(
        writer, "\nstatic __device__ inline %s kr_load(const volatile %s &from)\n{\n    return {",
        name, name);
    for (unsigned i = 0; i < vector->width; i++) {
        kr_write_format(writer, "%sfrom.%c", i > 0 ? ", " : "", "xyzw"[i]);
    }
    kr_write_format(writer,
                    "};\n}\n\nstatic __device__ inline %s kr_store(volatile %s &to, %s value)\n{\n",
                    name, name, name);
    for (unsigned i = 0; i < vector->width; i++) {
        kr_write_format(writer, "    to.%c = value.%c;\n", "xyzw"[i], "xyzw"[i]);
    }
    kr_write(writer, "    return value;\n}\n");
}

static void write_vector_support(kr_writer *writer, const cuda_state *state)
{
    for (kr_type_kind kind = KR_CHAR; kind <= KR_DOUBLE; kind++) {
        for (unsigned width = 2; width <= KR_MAX_WIDTH; width++) {
            const kr_type *type = kr_vector_type(kind, width);
            if (state->has_own_vector[kind][width]) {
                kr_write_format(writer, "\nstruct __align__(%u) %s {\n    %s x, y, z%s;\n};\n",
                                kr_size_of(type), base_name(writer, type), scalar_name(kind),
                                width == 4 ? ", w" : "");
            }
            if (state->copies_volatile[kind][width]) {
                write_volatile_helpers(writer, type);
            }
        }
    }
}

static const char *write_program(kr_compiler *compiler, const kr_program *program,
                                 const kr_entry *entry, const kr_translation *interface)
{
    (void)interface;
    static const kr_syntax syntax = {write_expression, write_variable, kr_write_unroll_pragma};
    cuda_state state = {0};
    kr_writer writer = {.compiler = compiler, .syntax = &syntax, .target = &state};
    const uint32_t *size = entry->local_size;
    restrict_constants(compiler, program->kernel);
    align_widened_arrays(program);
    write_records(&writer, program);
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
    write_vector_support(&writer, &state);
    kr_write(&writer, code);
    return program->kernel->spelling;
}

const kr_emitter kr_cuda_emitter = {&kr_cuda_dialect, write_program};
