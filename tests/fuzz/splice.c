/* Changes to a source's bytes seldom get past the parser. So most changes put one of its words,
 * brackets or statements in the place of another. */
#include <ctype.h>

#include "fuzz/harness.h"

typedef struct {
    const char *start;
    const char *end;
} span;

static const char *const awkward_words[] = {"0",
                                            "1",
                                            "-1",
                                            "3",
                                            "64",
                                            "65536",
                                            "2147483647",
                                            "(-2147483647-1)",
                                            "4294967295u",
                                            "0.5",
                                            "1e308",
                                            "1e39f",
                                            "(1/0)",
                                            "void",
                                            "char",
                                            "double",
                                            "bool",
                                            "float4",
                                            "long",
                                            "auto",
                                            "this",
                                            "\"\"",
                                            "(-9223372036854775807-1)",
                                            "18446744073709551615u"};

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static span word_at(span text, const char *at)
{
    while (at < text.end && !is_in_word(*at)) {
        at++;
    }
    span word = {at, at};
    while (word.start > text.start && is_in_word(word.start[-1])) {
        word.start--;
    }
    while (word.end < text.end && is_in_word(*word.end)) {
        word.end++;
    }
    return word;
}

/* From behind the next of `openers` to the first of `enders` that is in no further bracket. */
static span span_between(span text, const char *at, const char *openers, const char *enders)
{
    while (at < text.end && !strchr(openers, *at++)) {
    }
    span found = {at, at};
    for (int depth = 0; found.end < text.end && (depth > 0 || !strchr(enders, *found.end));
         found.end++) {
        depth += (strchr("([{", *found.end) != NULL) - (strchr(")]}", *found.end) != NULL);
    }
    return found;
}

static span pick(span text, uint64_t kind, kr_random *random)
{
    const char *at = text.start + kr_random_below(random, (uint64_t)(text.end - text.start));
    switch (kind) {
    case 0: /* an operand */
        return span_between(text, at, "([,=", ")],;\n");
    case 1: /* a statement */
        return span_between(text, at, ";{", ";}");
    case 2:
        return span_between(text, at, "\n", "\n");
    default:
        return word_at(text, at);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t most_bytes, unsigned seed)
{
    kr_random random = kr_random_start(seed, 0);
    if (size_bytes == 0 || kr_random_below(&random, 4) == 0) {
        return LLVMFuzzerMutate(bytes, size_bytes, most_bytes);
    }
    const span text = {(char *)bytes, (char *)bytes + size_bytes};
    uint64_t kind = kr_random_below(&random, 5);
    const span old = pick(text, kind, &random);
    span other = pick(text, kind, &random);
    if (kr_random_below(&random, 5) == 0) {
        other.start = awkward_words[kr_random_below(&random, KR_COUNT(awkward_words))];
        other.end = strchr(other.start, '\0');
    }
    kr_text made = {0};
    kr_text_append_bytes(&made, text.start, (size_t)(old.start - text.start));
    kr_text_append_bytes(&made, other.start, (size_t)(other.end - other.start));
    kr_text_append_bytes(&made, old.end, (size_t)(text.end - old.end));
    size_bytes = kr_min(made.length, most_bytes);
    memcpy(bytes, kr_text_string(&made), size_bytes);
    kr_text_free(&made);
    return size_bytes;
}
