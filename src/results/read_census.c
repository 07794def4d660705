/* Jansson's tree of a text may take 80 times its size. So what has a limit is counted before that
 * is built, in a text that need not be sound. */
#include "base/number.h"
#include "base/words.h"
#include "results/read.h"
#include "results/read_parts.h"

enum {
    MOST_BRACKETS = 5000000,
    DEEPEST_LIST = 3 /* of those below */
};

typedef struct {
    const char *key; /* in its quotes */
    size_t depth;    /* the brackets around that */
    size_t most;
    size_t count; /* of the objects in all such lists */
} counted_list;

/* The closing quote, or the text's last byte. */
static const char *end_of_string(const char *quote, const char *end)
{
    const char *at = quote + 1;
    while (at < end && *at != '"') {
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    }
    return at < end ? at : end - 1;
}

static kr_status refuse(const kr_document *document, const char *at, size_t most, const char *what)
{
    size_t line = 1 + kr_count_newlines(document->text, at);
    return KR_FAIL(document->error, KR_BAD_INPUT, "%s:%zu: the file passes the limit of %s %s",
                   document->path, line, kr_label_count(most).text, what);
}

static counted_list *find_list(counted_list *list, const char *key, size_t depth)
{
    while (list->key && !(list->depth == depth && kr_starts_with(key, list->key))) {
        list++;
    }
    return list->key ? list : NULL;
}

kr_status kr_check_counts(const kr_document *document, size_t size_bytes)
{
    counted_list lists[] = {{"\"races\"", 1, KR_MOST_RACES, 0},
                            {"\"devices\"", 1, KR_MOST_DEVICES, 0},
                            {"\"lanes\"", DEEPEST_LIST, KR_MOST_LANES_IN_ALL, 0},
                            {0}};
    counted_list *inside[DEEPEST_LIST + 2] = {0}; /* by depth */
    const char *key = "";
    size_t depth = 0;
    size_t bracket_count = 0;
    const char *end = document->text + size_bytes;
    for (const char *at = document->text; at < end; at++) {
        if (*at == '"') {
            key = at;
            at = end_of_string(at, end);
        } else if (*at == '[' || *at == '{') {
            counted_list *list = depth < KR_COUNT(inside) ? inside[depth] : NULL;
            if (list && ++list->count > list->most) {
                return refuse(document, at, list->most, list->key);
            }
            if (++bracket_count > MOST_BRACKETS) {
                return refuse(document, at, MOST_BRACKETS, "lists and objects");
            }
            if (++depth < KR_COUNT(inside)) {
                inside[depth] = *at == '[' ? find_list(lists, key, depth - 1) : NULL;
            }
        } else if (*at == ']' || *at == '}') {
            depth -= depth > 0;
        }
    }
    return KR_OK;
}
