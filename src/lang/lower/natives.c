/* Calls in the target's own words, which its dialect lists. */
#include "lang/lower/operations.h"

static bool serves(const kr_native *native, const char *name, kr_type_kind kind)
{
    return (native->kinds & 1U << kind) && kr_is_among(name, native->names);
}

static const char *plain_form(const kr_dialect *dialect, const char *name, kr_type_kind kind)
{
    for (size_t i = 0; i < dialect->native_count; i++) {
        if (serves(&dialect->natives[i], name, kind)) {
            return dialect->natives[i].form;
        }
    }
    return NULL;
}

static const char *find_form(kr_lowering *lowering, const char *name, kr_type_kind kind)
{
    const kr_dialect *dialect = lowering->dialect;
    for (size_t i = 0; i < dialect->extension_count; i++) {
        const kr_extension *extension = &dialect->extensions[i];
        if (serves(&extension->native, name, kind) &&
            extension->is_offered(lowering->compiler->target)) {
            if (extension->requirement) {
                kr_require(lowering->compiler, extension->requirement);
            }
            const char *form = extension->native.form;
            return form ? form : plain_form(dialect, name, KR_UINT);
        }
    }
    return plain_form(dialect, name, kind);
}

static void append_form(kr_text *text, const char *form, const char *name, const char *type_name)
{
    for (; *form; form++) {
        if (*form == '@' || *form == '#') {
            kr_text_append(text, *form == '@' ? name : type_name);
        } else {
            kr_text_repeat(text, *form, 1);
        }
    }
}

/* ---- Inline PTX, which is a statement, and so gets a function ---- */

static bool is_ptx(const char *form)
{
    return strchr(";}", form[strlen(form) - 1]);
}

static const char *ptx_type(kr_compiler *compiler, kr_type_kind kind)
{
    const kr_type *type = kr_scalar_type(kind);
    const char *sort = kr_is_real(type) ? "f" : kr_is_signed(type) ? "s" : "u";
    return kr_arena_format(&compiler->arena, "%s%u", sort, kr_bits_of(type));
}

/* PTX rounds up as rp and down as rm. */
static const char *ptx_name(kr_compiler *compiler, const char *name)
{
    char *dotted = kr_arena_copy(&compiler->arena, name, strlen(name));
    char *mode = strrchr(dotted, '_');
    if (mode && kr_is_among(mode, "_rn _rz _ru _rd")) {
        mode[0] = '.';
        mode[2] = "nzpm"[strcspn("nzud", mode + 2)];
    }
    return dotted;
}

static char constraint_of(const kr_type *type)
{
    if (kr_is_real(type)) {
        return type->kind == KR_FLOAT ? 'f' : 'd';
    }
    return kr_is_long(type) || type->kind == KR_POINTER ? 'l' : 'r';
}

/* No register holds a bool. */
static const kr_type *in_register(kr_compiler *compiler, const kr_type *type)
{
    return type->kind == KR_BOOL ? kr_scalar_type(KR_INT) : kr_unqualified(compiler, type);
}

/* `operands` are the result, if there is one, and then the arguments. */
static const char *asm_statement(kr_compiler *compiler, const char *instruction,
                                 const kr_builtin *builtin, kr_expr *const *operands, size_t count)
{
    bool has_result = count > 0 && builtin->signature[0] != 'v';
    bool is_pure = builtin->shape == KR_BY_COMPONENT || builtin->shape == KR_BY_VECTOR;
    kr_text text = {0};
    kr_text_format(&text, "__asm__%s(\"%s\"%s:", is_pure ? "" : " volatile", instruction,
                   strlen(instruction) > 40 ? "\n        " : " ");
    if (has_result) {
        kr_text_format(&text, " \"=%c\"($0)", constraint_of(operands[0]->type));
    }
    bool orders_memory = builtin->shape == KR_ATOMIC || builtin->shape == KR_FENCE ||
                         kr_same(builtin->name, "group_count");
    kr_text_append(&text, count > has_result || orders_memory ? " :" : "");
    for (size_t i = has_result; i < count; i++) {
        kr_text_format(&text, "%s \"%c\"(%s$%zu)", i > has_result ? "," : "",
                       constraint_of(operands[i]->type),
                       operands[i]->type->kind == KR_POINTER ? "(ulong)" : "", i);
    }
    kr_text_append(&text, orders_memory ? " : \"memory\")" : ")");
    return kr_text_finish(&text, &compiler->arena);
}

static kr_function *write_ptx_function(kr_compiler *compiler, const char *name,
                                       const char *instruction, const kr_expr *use)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    kr_place place = use->place;
    kr_function *function = kr_function_new(compiler, name, use->type, place);
    kr_expr *operands[1 + KR_COUNT(names)];
    size_t count = 0;
    kr_stmt **end = &function->body;
    kr_symbol *result = NULL;
    if (use->type->kind != KR_VOID) {
        result = kr_symbol_new(compiler, "result", in_register(compiler, use->type), place);
        operands[count++] = kr_expr_symbol(compiler, result, place);
        *end = kr_stmt_declaring(compiler, result, NULL);
        end = &(*end)->next;
    }
    for (size_t i = 0; i < kr_min(use->count, KR_COUNT(names)); i++) {
        const kr_type *type = in_register(compiler, use->operands[i]->type);
        operands[count++] =
            kr_expr_symbol(compiler, kr_add_parameter(compiler, function, names[i], type), place);
    }
    const char *text = asm_statement(compiler, instruction, use->builtin, operands, count);
    kr_expr *statement =
        kr_expr_native(compiler, text, kr_scalar_type(KR_VOID), place, operands, count);
    statement->has_effects = true;
    *end = kr_stmt_new(compiler, KR_STMT_EXPRESSION, place, statement);
    if (result) {
        kr_add_variable(compiler, function, result);
        kr_expr *value = kr_coerce(compiler, kr_expr_symbol(compiler, result, place), use->type);
        (*end)->next = kr_stmt_new(compiler, KR_STMT_RETURN, place, value);
    }
    function->is_lowered = true;
    return function;
}

static kr_expr *call_ptx(kr_lowering *lowering, const char *form, kr_type_kind kind,
                         const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const kr_builtin *builtin = expr->builtin;
    const char *name =
        kr_arena_format(&compiler->arena, "kr_%s%s%s", builtin->name, builtin->kinds ? "_" : "",
                        builtin->kinds ? kr_kind_name(kind) : "");
    kr_function *function = kr_map_get(&lowering->generated, name);
    if (!function) {
        kr_note(compiler, "what CUDA has and OpenCL lacks is said in inline PTX, for NVIDIA alone");
        kr_text text = {0};
        append_form(&text, form, ptx_name(compiler, builtin->name), ptx_type(compiler, kind));
        function =
            write_ptx_function(compiler, name, kr_text_finish(&text, &compiler->arena), expr);
        kr_map_set(compiler, &lowering->generated, name, function);
    }
    return kr_call_instead(compiler, function, expr);
}

kr_expr *kr_native_call(kr_lowering *lowering, const char *name, kr_type_kind kind,
                        const kr_expr *expr)
{
    kr_compiler *compiler = lowering->compiler;
    const char *form = find_form(lowering, name, kind);
    if (!form || is_ptx(form)) {
        return form ? call_ptx(lowering, form, kind, expr) : NULL;
    }
    kr_text text = {0};
    append_form(&text, form, name + (kr_starts_with(name, "native_") ? strlen("native_") : 0),
                kr_type_name(compiler, expr->type));
    for (size_t i = 0; i < expr->count && !strchr(form, '('); i++) {
        kr_text_format(&text, "%s$%zu%s", i == 0 ? "(" : ", ", i, i + 1 == expr->count ? ")" : "");
    }
    kr_expr *call = kr_expr_native(compiler, kr_text_finish(&text, &compiler->arena), expr->type,
                                   expr->place, expr->operands, expr->count);
    call->has_effects = expr->has_effects;
    call->builtin = expr->kind == KR_EXPR_BUILTIN ? expr->builtin : NULL;
    return call;
}
