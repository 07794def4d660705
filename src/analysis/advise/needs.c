#include "analysis/advise/needs.h"

#include <ctype.h>

#include "base/number.h"
#include "base/words.h"

static const double least_amount = 1e-9;
static const double most_amount = 1e15;

/* NAME or NAME=AMOUNT. The amount is left alone where there is none. */
static kr_status read_amount(const char *item, const char *kind, const char **name, double *amount,
                             kr_arena *arena, kr_error *error)
{
    const char *sign = strrchr(item, '=');
    *name = kr_trimmed(item, sign ? (size_t)(sign - item) : strlen(item), arena);
    if (!**name) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' has no name", item);
    }
    const char *digits = sign ? kr_trimmed(sign + 1, strlen(sign + 1), arena) : NULL;
    if (digits && (kr_parse_real(digits, amount, error) != KR_OK || *amount < least_amount ||
                   *amount > most_amount)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the %s of '%s' must be a plain number from %g to %g, and not '%s'", kind,
                       *name, least_amount, most_amount, digits);
    }
    return KR_OK;
}

static kr_status add_interest(const char *item, kr_needs *needs, kr_arena *arena, kr_error *error)
{
    kr_interest interest = {.weight = 1};
    KR_TRY(read_amount(item, "weight", &interest.word, &interest.weight, arena, error));
    for (size_t i = 0; i < needs->interest_count; i++) {
        if (strcmp(needs->interests[i].word, interest.word) == 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "'%s' is named twice", interest.word);
        }
    }
    if (needs->interest_count == KR_MOST_INTERESTS) {
        return KR_FAIL(error, KR_BAD_INPUT, "it takes at most %d names", KR_MOST_INTERESTS);
    }
    needs->interests =
        kr_arena_grow(arena, needs->interests, needs->interest_count, sizeof interest);
    needs->interests[needs->interest_count++] = interest;
    return KR_OK;
}

static kr_status add_topic(char *word, bool is_vendor, kr_needs *needs, kr_error *error)
{
    kr_topic first = is_vendor ? KR_TOPIC_NVIDIA : KR_TOPIC_DOUBLE;
    kr_topic end = is_vendor ? KR_TOPIC_DOUBLE : KR_TOPIC_LEARNING;
    for (char *letter = word; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    kr_text known = {0};
    for (kr_topic topic = first; topic < end; topic++) {
        if (strcmp(word, kr_topic_name(topic)) == 0) {
            needs->topics |= 1U << topic;
            kr_text_free(&known);
            return KR_OK;
        }
        kr_text_format(&known, "%s%s", topic == first ? "" : ", ", kr_topic_name(topic));
    }
    kr_error_set(error, "'%s' is not one of %s", word, kr_text_string(&known));
    kr_text_free(&known);
    return KR_BAD_INPUT;
}

static kr_status add_list(const kr_assignment *option, kr_needs *needs, kr_arena *arena,
                          kr_error *error)
{
    for (const char *rest = option->value;; rest++) {
        size_t length = strcspn(rest, ",");
        char *item = kr_trimmed(rest, length, arena);
        if (!*item) {
            return KR_FAIL(error, KR_BAD_INPUT, "'%s' has an empty item", option->value);
        }
        KR_TRY(strcmp(option->name, "--for") == 0
                   ? add_interest(item, needs, arena, error)
                   : add_topic(item, strcmp(option->name, "--vendors") == 0, needs, error));
        rest += length;
        if (!*rest) {
            return KR_OK;
        }
    }
}

/* A comma may be part of a card's name or a slip in its price, so each card has its own option. */
static kr_status add_price(const char *item, kr_needs *needs, kr_arena *arena, kr_error *error)
{
    if (!strchr(item, '=') || strchr(item, '=') != strrchr(item, '=')) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' is not one CARD=PRICE: give --price 'RTX 4070=599' for each card",
                       item);
    }
    kr_price price = {0};
    KR_TRY(read_amount(item, "price", &price.card, &price.price, arena, error));
    needs->prices = kr_arena_grow(arena, needs->prices, needs->price_count, sizeof price);
    needs->prices[needs->price_count++] = price;
    return KR_OK;
}

kr_status kr_needs_read(const kr_assignments *options, kr_needs *needs, kr_arena *arena,
                        kr_error *error)
{
    *needs = (kr_needs){0};
    for (size_t i = 0; i < options->count; i++) {
        const kr_assignment *option = &options->items[i];
        if ((strcmp(option->name, "--price") == 0
                 ? add_price(option->value, needs, arena, error)
                 : add_list(option, needs, arena, error)) != KR_OK) {
            kr_error_add_context(error, "%s", option->name);
            return KR_BAD_INPUT;
        }
    }
    return KR_OK;
}
