/* A source cut into its declarations, with the names that each declares, and nothing parsed. So
 * what a kernel does not reach may hold anything. */
#ifndef KR_LANG_OUTLINE_OUTLINE_H
#define KR_LANG_OUTLINE_OUTLINE_H

#include "lang/preprocess/preprocess.h"

/* One declaration at file or namespace scope. The braces of a namespace or of extern "C", and the
 * words before them, are in none. */
typedef struct {
    size_t first; /* its tokens, from `template` on where it has that */
    size_t end;
    const char *space; /* its namespace, such as "a::b"; "" for the file's */
    bool is_template;
    bool is_kernel;
    bool is_module_variable; /* __constant__, __device__ or __managed__, and no function */
    bool is_host_function;   /* in CUDA: neither __device__, __global__ nor constexpr */
    bool is_host_variable;   /* in CUDA: in no memory of the device, and not const */
    bool is_host_constant;   /* in CUDA: in no memory of the device, and const but not constexpr */
    bool is_type;            /* in CUDA: it declares a class, an enum or a typedef */
    const char *operator_name; /* in CUDA: "operator+" for such a function outside a class */
    const char **variables;    /* the names that a module variable's declaration declares */
    size_t variable_count;
} kr_declaration;

/* One name that one declaration declares. */
typedef struct kr_mention {
    struct kr_mention *earlier;
    size_t declaration;
} kr_mention;

/* Mentions are kept by their last name alone, whatever their namespace. A tag is kept as "struct
 * NAME", and in CUDA as "NAME" too. There, besides: an operator is "operator+", a member that is
 * defined outside its class is "CLASS::", a namespace's alias is "namespace NAME", `using a::b` and
 * `using b = ...` are "b", and every `using namespace` is "using namespace". Explicit
 * instantiations mention nothing, nor does what a class declares within itself. */
typedef struct kr_unit {
    kr_compiler *compiler;
    const kr_source *source;
    kr_language language;
    kr_tokens tokens;
    kr_declaration *declarations;
    size_t declaration_count;
    kr_map mentions;
    kr_map spaces;        /* a key for each namespace, by its full name */
    kr_map space_names;   /* and by its last name */
    const char **kernels; /* with their namespaces, each once, in order, ending in NULL */
    size_t kernel_count;
    bool *is_host_member; /* in CUDA, for each token: it is of a host function inside a class */
} kr_unit;

kr_unit *kr_unit_open(kr_compiler *compiler, const kr_source *source);

/* The directives that are read before a source. */
const char *kr_predefined_macros(kr_compiler *compiler, const kr_source *source);

/* Fills a zeroed `skimming`, as far as it can. It comes back after a failure too. */
kr_status kr_try_skimming(kr_compiler *compiler, const kr_source *source, kr_skimming *skimming);

/* kernel_names.c. A kernel's name as `kernels` has it, then a template's arguments with the
 * source's macros expanded. One in a namespace also answers to its last name, where that tells it
 * apart. A name that fits none comes back as it is. */
#define KR_KERNEL_NAME_PATH "the kernel's name"
const char *kr_full_kernel_name(const kr_unit *unit, const char *name);

/* For each declaration, whether those kernels may reach it, judged by names alone. The list ends in
 * NULL, and its names may have template arguments. Host functions and variables are never reached.
 */
const bool *kr_unit_reach(const kr_unit *unit, const char *const *kernels);

/* The token after the bracket that closes the one at `opening`. */
const kr_token *kr_skip_brackets(kr_compiler *compiler, const kr_token *opening);

static inline bool kr_opens(const kr_token *token)
{
    return token->text[0] == '(' || token->text[0] == '[' || token->text[0] == '{';
}

static inline bool kr_closes(const kr_token *token)
{
    return token->text[0] == ')' || token->text[0] == ']' || token->text[0] == '}';
}

/* The next token, past all that this one opens. */
static inline const kr_token *kr_step_over(kr_compiler *compiler, const kr_token *token)
{
    return kr_opens(token) ? kr_skip_brackets(compiler, token) : token + 1;
}

/* The token after the > or >> that closes the < at `opening`, or NULL where none does. */
const kr_token *kr_skip_angles(kr_compiler *compiler, const kr_token *opening);
const char *kr_tag_key(kr_compiler *compiler, const char *tag);

/* device_code.c. A CUDA source as NVRTC gets it: fills in `text` and `symbols`. Where includes were
 * not found, the text's first line is this mark and a sentence on them. */
#define KR_MISSING_INCLUDES_MARK "// Note: "
void kr_extract_device_code(kr_compiler *compiler, const kr_source *source, const kr_entry *entry,
                            kr_translation *translation);

/* inline_includes.c. An OpenCL source as its driver gets it: fills in `text`. That is the source as
 * written, in UTF-8, with the includes that we would take put in their places. */
void kr_inline_includes(kr_compiler *compiler, const kr_source *source,
                        kr_translation *translation);

#endif
