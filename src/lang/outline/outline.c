/* Opening a source, and what the outlines of both languages stand on. */
#include "lang/cuda/library.h"
#include "lang/outline/outliner.h"

extern const char kr_embedded_c_limits_cl[];
extern const char kr_embedded_nvcc_macros_cuh[];
extern const char kr_embedded_predefined_cl[];

enum {
    DEFAULT_CUDA_ARCHITECTURE = 750
};

const kr_token *kr_skip_brackets(kr_compiler *compiler, const kr_token *opening)
{
    /* Braces are matched alone, so that a stray bracket in a body is reported where it is. */
    bool is_brace = opening->text[0] == '{';
    const kr_token *token = opening + 1;
    for (size_t depth = 1; depth > 0; token++) {
        if (token->kind == KR_TOKEN_END) {
            kr_reject(compiler, opening->place, "this '%s' is never closed", opening->text);
        }
        if (!is_brace || token->text[0] == '{' || token->text[0] == '}') {
            depth = depth + kr_opens(token) - kr_closes(token);
        }
    }
    return token;
}

static const kr_token *skip_angles(kr_compiler *compiler, const kr_token *opening,
                                   bool spaced_ones_compare)
{
    enum {
        MOST_STEPS = 2000 /* so that a long chain of comparisons is not searched again and again */
    };
    const kr_token *token = opening + 1;
    for (int depth = 1, step = 0; depth > 0; step++) {
        bool is_body = kr_token_is(token, "{") && !kr_token_is(token + 1, "}");
        if (token->kind == KR_TOKEN_END || kr_token_is(token, ";") || kr_closes(token) || is_body ||
            step == MOST_STEPS) {
            return NULL;
        }
        bool compares = spaced_ones_compare && token->follows_space && token[1].follows_space;
        depth += kr_token_is(token, "<") && token[-1].kind == KR_TOKEN_NAME && !compares;
        depth -= kr_token_is(token, ">") + 2 * kr_token_is(token, ">>");
        token = kr_step_over(compiler, token);
    }
    return token;
}

const kr_token *kr_skip_angles(kr_compiler *compiler, const kr_token *opening)
{
    const kr_token *end = skip_angles(compiler, opening, false);
    return end ? end : skip_angles(compiler, opening, true);
}

const char *kr_tag_key(kr_compiler *compiler, const char *tag)
{
    return kr_arena_format(&compiler->arena, "struct %s", tag);
}

kr_declaration *kr_add_declaration(kr_unit *unit, const kr_token *first, const char *space)
{
    kr_declaration next = {.first = (size_t)(first - unit->tokens.items), .space = space};
    KR_APPEND(unit->compiler, kr_declaration, unit->declarations, unit->declaration_count, next);
    return &unit->declarations[unit->declaration_count - 1];
}

void kr_add_mention(kr_unit *unit, const char *name)
{
    kr_mention *earlier = kr_map_get(&unit->mentions, name);
    if (!earlier || earlier->declaration != unit->declaration_count - 1) {
        kr_mention *latest = KR_NEW(unit->compiler, kr_mention);
        *latest = (kr_mention){earlier, unit->declaration_count - 1};
        kr_map_set(unit->compiler, &unit->mentions, name, latest);
    }
}

void kr_add_kernel(kr_unit *unit, const char *name)
{
    KR_APPEND(unit->compiler, const char *, unit->kernels, unit->kernel_count, name);
}

const char *kr_predefined_macros(kr_compiler *compiler, const kr_source *source)
{
    if (source->language == KR_LANGUAGE_CUDA) {
        uint32_t architecture = source->cuda_architecture;
        return kr_arena_format(&compiler->arena, "#define __CUDA_ARCH__ %u\n%s%s",
                               architecture ? architecture : DEFAULT_CUDA_ARCHITECTURE,
                               kr_embedded_nvcc_macros_cuh, kr_cuda_predefined(&compiler->arena));
    }
    return kr_arena_format(&compiler->arena, "%s%s%s",
                           compiler->target->has_double ? "#define cl_khr_fp64 1\n" : "",
                           kr_embedded_c_limits_cl, kr_embedded_predefined_cl);
}

kr_status kr_try_skimming(kr_compiler *compiler, const kr_source *source, kr_skimming *skimming)
{
    compiler->status = KR_OK;
    compiler->nesting = 0;
    if (setjmp(compiler->failed) == 0) {
        kr_skim(compiler, source, kr_predefined_macros(compiler, source), skimming);
    }
    return compiler->status;
}

kr_unit *kr_unit_of(kr_compiler *compiler, const kr_source *source, kr_tokens tokens)
{
    kr_unit *unit = KR_NEW(compiler, kr_unit);
    *unit = (kr_unit){
        .compiler = compiler, .source = source, .language = source->language, .tokens = tokens};
    if (unit->language == KR_LANGUAGE_CUDA) {
        kr_outline_cpp(unit);
    } else {
        kr_outline_c(unit);
    }
    kr_add_kernel(unit, NULL);
    unit->kernel_count--;
    return unit;
}

/* Whether the source leans on the parts of C++'s library that nvcc includes unasked. */
static bool lacks_standard(const kr_unit *unit)
{
    if (unit->language != KR_LANGUAGE_CUDA || kr_map_get(&unit->mentions, "integral_constant")) {
        return false;
    }
    const kr_token *end = unit->tokens.items + unit->tokens.count;
    for (const kr_token *token = unit->tokens.items; token + 3 < end; token++) {
        if (kr_token_is(token, "std") && kr_token_is(token + 1, "::") &&
            (kr_token_is(token + 3, "<") ||
             kr_is_among(token[2].text,
                         "true_type false_type min max clamp swap move make_pair"))) {
            return true;
        }
    }
    return false;
}

kr_unit *kr_unit_open(kr_compiler *compiler, const kr_source *source)
{
    const char *first = kr_predefined_macros(compiler, source);
    kr_unit *unit = kr_unit_of(compiler, source, kr_preprocess(compiler, source, first));
    if (!lacks_standard(unit)) {
        return unit;
    }
    first = kr_arena_format(&compiler->arena, "%s\n#include <type_traits>\n", first);
    return kr_unit_of(compiler, source, kr_preprocess(compiler, source, first));
}

void kr_check_output(kr_compiler *compiler, kr_place place)
{
    if (compiler->output.length > KR_MAX_OUTPUT_BYTES) {
        kr_reject(compiler, place, "with its includes the source is larger than %d MiB",
                  KR_MAX_OUTPUT_BYTES >> 20);
    }
}
