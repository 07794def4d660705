/* Attributes, in the spellings of GCC, CUDA and C++. */
#include "lang/parse/parser.h"

enum {
    MAX_ALIGNMENT_BYTES = 4096
};

static const char harmless[] =
    "always_inline noinline unused used const pure "
    "vec_type_hint work_group_size_hint nosvm fallthrough convergent maybe_unused "
    "nodiscard likely unlikely noreturn deprecated hot cold flatten nothrow nonnull may_alias "
    "visibility warn_unused_result dllexport launch_bounds maxnreg "
    "num_simd_work_items num_compute_units max_work_group_size amdgpu_flat_work_group_size "
    "amdgpu_waves_per_eu amdgpu_num_vgpr amdgpu_num_sgpr intel_reqd_sub_group_size "
    "max_global_work_dim "
    "xcl_pipeline_loop xcl_pipeline_workitems xcl_dataflow xcl_array_partition xcl_loop_tripcount "
    "optnone nodebug";

/* Those that stand with their arguments and nothing around them. */
static bool is_bare_attribute(const kr_parser *parser, const kr_token *token)
{
    return token->kind == KR_TOKEN_NAME && kr_token_is(token + 1, "(") &&
           kr_is_among(token->text, parser->grammar->is_cpp
                                        ? "alignas __align__ __builtin_align__ __launch_bounds__ "
                                          "__maxnreg__ __cluster_dims__"
                                        : "_Alignas");
}

static bool is_wrapper(const kr_token *token)
{
    return token->text[0] == '_' &&
           kr_is_among(token->text, "__attribute__ __attribute __declspec") &&
           kr_token_is(token + 1, "(");
}

static bool is_standard_list(const kr_token *token)
{
    return kr_token_is(token, "[") && kr_token_is(token + 1, "[");
}

const kr_token *kr_skip_attributes(const kr_parser *parser, const kr_token *token)
{
    while (is_wrapper(token) || is_bare_attribute(parser, token) || is_standard_list(token)) {
        token = kr_skip_brackets(parser->compiler, token + (token->kind == KR_TOKEN_NAME));
    }
    return token;
}

static uint32_t parse_bounded(kr_parser *parser, const char *what, int64_t lowest, int64_t highest)
{
    kr_place place = kr_here(parser);
    int64_t value = kr_parse_constant(parser, what);
    if (value < lowest || value > highest) {
        kr_reject(parser->compiler, place, "%s cannot be %lld", what, (long long)value);
    }
    return (uint32_t)value;
}

static uint32_t parse_alignment(kr_parser *parser)
{
    kr_place place = kr_here(parser);
    if (parser->grammar->starts_type(parser, parser->token)) {
        const kr_type *type = kr_parse_type_name(parser);
        parser->grammar->complete(parser, type);
        return kr_alignment_of(type);
    }
    uint32_t bytes = parse_bounded(parser, "an alignment", 1, MAX_ALIGNMENT_BYTES);
    if (bytes & (bytes - 1)) {
        kr_reject(parser->compiler, place, "an alignment must be a power of two");
    }
    return bytes;
}

static void parse_unroll_count(kr_parser *parser, void *count)
{
    *(int *)count = (int)parse_bounded(parser, "an unroll count", 0, INT32_MAX);
}

/* __const__ is another spelling of const, and so on. */
static const char *without_underscores(const kr_parser *parser, const char *name)
{
    const size_t mark = strlen("__");
    size_t length = strlen(name);
    return length > 2 * mark && kr_starts_with(name, "__") && kr_same(name + length - mark, "__")
               ? kr_arena_copy(&parser->compiler->arena, name + mark, length - 2 * mark)
               : name;
}

static void parse_attribute(kr_parser *parser, kr_attributes *attributes)
{
    kr_place place = kr_here(parser);
    parser->token += kr_token_is(parser->token + 1, "::") ? 2 : 0;
    if (parser->token->kind != KR_TOKEN_NAME) {
        kr_expected(parser, "an attribute");
    }
    const char *name = without_underscores(parser, parser->token++->text);
    bool has_arguments = kr_peek(parser, "(") && !kr_token_is(parser->token + 1, ")");
    const kr_token *end =
        kr_peek(parser, "(") ? kr_skip_brackets(parser->compiler, parser->token) : parser->token;
    parser->token += has_arguments;
    if (kr_same(name, "opencl_unroll_hint")) {
        attributes->unroll = has_arguments ? 0 : KR_UNROLL_FULLY;
        const kr_failure *failure =
            has_arguments ? kr_try(parser, parse_unroll_count, &attributes->unroll) : NULL;
        if (failure && !parser->grammar->is_cpp) { /* CUDA only warns, and ignores the hint */
            kr_raise(parser, failure);
        }
    } else if (kr_same(name, "reqd_work_group_size")) {
        for (int i = 0; i < 3; i++) {
            attributes->required_size[i] = parse_bounded(parser, "a group's size", 1, INT32_MAX);
            kr_expect(parser, i < 2 ? "," : ")");
        }
    } else if (has_arguments && kr_is_among(name, "aligned align alignas _Alignas builtin_align")) {
        attributes->alignment_bytes =
            (uint32_t)kr_max(attributes->alignment_bytes, parse_alignment(parser));
    } else if (kr_same(name, "packed") && attributes->may_be_packed) {
        attributes->is_packed = true;
    } else if (kr_same(name, "overloadable")) {
        attributes->is_overloadable = true;
    } else if (!kr_is_among(name, harmless)) {
        kr_refuse(parser->compiler, place, "the attribute '%s'", name);
    }
    parser->token = end;
}

static void parse_list(kr_parser *parser, kr_attributes *attributes)
{
    const kr_token *end = kr_skip_brackets(parser->compiler, parser->token);
    const char *opening = parser->token++->text;
    kr_accept(parser, opening);
    while (parser->token->kind == KR_TOKEN_NAME) {
        parse_attribute(parser, attributes);
        kr_accept(parser, ",");
    }
    kr_expect(parser, opening[0] == '(' ? ")" : "]");
    parser->token = end;
}

void kr_parse_attributes(kr_parser *parser, kr_attributes *attributes)
{
    for (;;) {
        if (is_bare_attribute(parser, parser->token)) {
            parse_attribute(parser, attributes);
        } else if (is_wrapper(parser->token) || is_standard_list(parser->token)) {
            parser->token += parser->token->kind == KR_TOKEN_NAME;
            parse_list(parser, attributes);
        } else {
            return;
        }
    }
}
