/* The pragmas that mean something to a kernel. The rest are passed over. */
#include "lang/preprocess/preprocessor.h"

/* The stack of #pragma pack. */
struct kr_packing {
    struct kr_packing *outer;
    const char *bytes; /* empty for the natural layout */
};

typedef struct pushed_macro {
    struct pushed_macro *earlier;
    void *macro;
} pushed_macro;

bool kr_is_packing(const kr_preprocessor *preprocessor)
{
    return preprocessor->packing && preprocessor->packing->bytes[0];
}

static void obey_pack(kr_preprocessor *preprocessor, kr_tokens line, kr_place place)
{
    kr_compiler *compiler = preprocessor->compiler;
    struct kr_packing *top = preprocessor->packing;
    struct kr_packing *next = KR_NEW(compiler, struct kr_packing);
    *next = (struct kr_packing){top ? top->outer : NULL, ""};
    line = kr_expand_all(preprocessor, line, false);
    for (size_t i = 1; i < line.count; i++) {
        const kr_token *token = &line.items[i];
        if (kr_token_is(token, "push") && top) {
            *next = (struct kr_packing){top, top->bytes};
        } else if (kr_token_is(token, "pop") && next->outer) {
            *next = *next->outer;
        } else if (token->kind == KR_TOKEN_NUMBER) {
            next->bytes = token->text;
        }
    }
    preprocessor->packing = next;
    kr_record_directive(preprocessor,
                        kr_arena_format(&compiler->arena, "#pragma pack(%s)", next->bytes), place);
}

static void push_or_pop_macro(kr_preprocessor *preprocessor, bool pushes, const char *name)
{
    kr_compiler *compiler = preprocessor->compiler;
    pushed_macro *top = kr_map_get(&preprocessor->pushed_macros, name);
    if (pushes) {
        pushed_macro *pushed = KR_NEW(compiler, pushed_macro);
        *pushed = (pushed_macro){top, kr_map_get(&preprocessor->macros, name)};
        kr_map_set(compiler, &preprocessor->pushed_macros, name, pushed);
    } else if (top) {
        kr_map_set(compiler, &preprocessor->macros, name, top->macro);
        kr_map_set(compiler, &preprocessor->pushed_macros, name, top->earlier);
    }
}

static kr_tokens unroll_hint(kr_preprocessor *preprocessor, kr_tokens line, const kr_token *start)
{
    kr_compiler *compiler = preprocessor->compiler;
    kr_tokens count = {line.items + 1, line.count - 1};
    count.count -= count.count > 0 && kr_token_is(&count.items[count.count - 1], ";");
    const char *text = kr_arena_format(
        &compiler->arena, "__attribute__((opencl_unroll_hint(%s)))",
        kr_token_is(line.items, "unroll") ? kr_spell_tokens(compiler, count, false) : "1");
    kr_tokens hint = kr_lex_at(preprocessor, text, line.items[0].place);
    hint.items[0].follows_blank_line = start->follows_blank_line;
    return hint;
}

kr_tokens kr_obey_pragma(kr_preprocessor *preprocessor, kr_tokens line, const kr_token *start)
{
    kr_compiler *compiler = preprocessor->compiler;
    const char *name = line.count > 0 ? line.items[0].text : "";
    if (kr_is_among(name, "unroll nounroll")) {
        return unroll_hint(preprocessor, line, start);
    }
    if (kr_same(name, "once")) {
        preprocessor->file->known->is_once = true;
    } else if (kr_same(name, "pack")) {
        obey_pack(preprocessor, line, start->place);
    } else if (kr_is_among(name, "push_macro pop_macro") && line.count > 2 &&
               line.items[2].kind == KR_TOKEN_STRING) {
        push_or_pop_macro(preprocessor, kr_same(name, "push_macro"),
                          kr_unquote(compiler, &line.items[2]));
    } else if (kr_same(kr_spell_tokens(compiler, line, false), "OPENCL FP_CONTRACT OFF")) {
        kr_note(compiler, "FP_CONTRACT OFF is dropped: multiplies and adds may be fused");
    }
    return (kr_tokens){0};
}
