/* The ranking of cards, in words and as a table. */
#include "report/recommendation_parts.h"

enum {
    MOST_COMMANDS = 12
};

static const char *const merit_titles[KR_MERIT_KINDS] = {"speed", "work a joule",
                                                         "work for the money"};

static kr_strings firsts_by(kr_writer *writer, kr_merit_kind kind)
{
    const kr_ranking *ranking = &writer->advice->ranking;
    kr_strings names = {0};
    for (size_t i = 0; i < ranking->card_count; i++) {
        if (ranking->cards[i].merits[kind].place == 1) {
            kr_strings_add(&names, ranking->cards[i].name, writer->arena);
        }
    }
    return names;
}

/* A card that is not ranked, or has no price or no reading, might have led. */
static const char *word_field(const kr_ranking *ranking, kr_merit_kind kind)
{
    static const char *const fields[KR_MERIT_KINDS] = {"", ", of those that were metered",
                                                       ", of those with a price"};
    const char *field = "";
    for (size_t i = 0; i < ranking->card_count; i++) {
        if (ranking->cards[i].unranked) {
            field = ", of those that can be ranked";
        } else if (ranking->cards[i].merits[kind].place == 0) {
            return fields[kind];
        }
    }
    return field;
}

void kr_write_best_cards(kr_writer *writer)
{
    const kr_ranking *ranking = &writer->advice->ranking;
    kr_text text = {0};
    for (kr_merit_kind kind = 0; kind < KR_MERIT_KINDS; kind++) {
        const kr_strings names = firsts_by(writer, kind);
        if (names.count > 0) {
            kr_text_format(&text, "%s%s %s in %s%s", text.length > 0 ? "; " : "",
                           kr_listed(writer, names, "and"),
                           names.count > 1 ? "cannot be told apart" : "leads", merit_titles[kind],
                           word_field(ranking, kind));
        }
    }
    if (text.length > 0) {
        kr_say(writer, KR_PASSAGE_PARAGRAPH, "Of the cards, over the %s that they share: %s.",
               kr_label_counted(ranking->workload_count, "workload").text,
               kr_text_finish(&text, writer->arena));
    }
}

static const char *word_merit(kr_writer *writer, const kr_merit *merit)
{
    return merit->place == 0
               ? "unknown"
               : kr_arena_format(writer->arena, "#%zu: %s", merit->place,
                                 kr_ratio_within(writer, merit->value, merit->low, merit->high));
}

static void write_table(kr_writer *writer)
{
    const kr_ranking *ranking = &writer->advice->ranking;
    const bool has_prices = writer->advice->needs.price_count > 0;
    const kr_merit_kind end = has_prices ? KR_MERIT_KINDS : KR_BY_MONEY;
    kr_plain_table table = {.column_count = 2 + end + has_prices,
                            .word_columns = ~(UINT64_C(1) << (2 + end))};
    kr_plain_table_add(&table, "card", writer->arena);
    kr_plain_table_add(&table, "API", writer->arena);
    for (kr_merit_kind kind = 0; kind < end; kind++) {
        kr_plain_table_add(&table, merit_titles[kind], writer->arena);
    }
    if (has_prices) {
        kr_plain_table_add(&table, "price", writer->arena);
    }
    for (const kr_ranked_card *card = ranking->cards; card < ranking->cards + ranking->card_count;
         card++) {
        if (card->unranked) {
            continue;
        }
        kr_plain_table_add(&table, card->name, writer->arena);
        kr_plain_table_add(&table, kr_apis[card->api].title, writer->arena);
        for (kr_merit_kind kind = 0; kind < end; kind++) {
            kr_plain_table_add(&table, word_merit(writer, &card->merits[kind]), writer->arena);
        }
        if (has_prices) {
            kr_plain_table_add(&table,
                               card->price > 0
                                   ? kr_arena_format(writer->arena, "%.10g", card->price)
                                   : "not given",
                               writer->arena);
        }
    }
    kr_add_table(writer, table);
}

static void write_limits(kr_writer *writer)
{
    const kr_ranking *ranking = &writer->advice->ranking;
    kr_say(writer, KR_PASSAGE_ITEM,
           "The intervals allow each card's run a drift of 1%%. Several runs of a card show any "
           "more.");
    if (ranking->energy_workload_count == 0) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "Work a joule needs two cards that ran one of these problems with --energy.");
    } else {
        kr_say(
            writer, KR_PASSAGE_ITEM,
            "Work a joule is over %s, by each card's own counter. Cards within 5%% share a place.",
            kr_label_counted(ranking->energy_workload_count, "workload").text);
    }
    if (firsts_by(writer, KR_BY_MONEY).count == 0) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "Work for the money needs --price 'CARD=PRICE' for two of these cards or more.");
    }
    if (ranking->disturbed_count > 0) {
        kr_say(writer, KR_PASSAGE_ITEM, "The figures of %s are in doubt, and they count here.",
               kr_label_counted(ranking->disturbed_count, "race").text);
    }
    if (ranking->single_precision_count > 0) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "%s here did no double arithmetic, in which cards differ far more.",
               kr_label_counted(ranking->single_precision_count, "workload").text);
    }
}

static void write_unshared(kr_writer *writer)
{
    const kr_ranking *ranking = &writer->advice->ranking;
    if (ranking->unshared_count == 0) {
        return;
    }
    kr_say(writer, KR_PASSAGE_PARAGRAPH,
           "%s no problem of %s with the same parameters on every card. Default sizes adapt to the "
           "device, so run %s on each card, each time to a new file:",
           ranking->problem_count > 0 ? "Some work is left out, as there is"
                                      : "The cards cannot be ranked, as there is",
           kr_listed(writer, (kr_strings){ranking->unshared, ranking->unshared_count}, "or"),
           ranking->unshared_count == 1              ? "this"
           : ranking->unshared_count > MOST_COMMANDS ? "commands such as these"
                                                     : "these");
    for (size_t i = 0; i < kr_min(ranking->unshared_count, MOST_COMMANDS); i++) {
        kr_say(writer, KR_PASSAGE_COMMAND, "%s", ranking->commands[i]);
    }
}

void kr_write_cards(kr_writer *writer)
{
    const kr_ranking *ranking = &writer->advice->ranking;
    if (ranking->problem_count > 0) {
        kr_say(
            writer, KR_PASSAGE_PARAGRAPH,
            "Geometric means over the %s of %s that all these cards ran in %s mode, each card by "
            "its fastest API that meets the needs. The best card has 1, and 95%% intervals are in "
            "brackets. Cards that cannot be told apart share a place.",
            kr_label_counted(ranking->problem_count, "problem").text,
            kr_label_counted(ranking->workload_count, "workload").text,
            kr_mode_names[ranking->mode]);
        write_table(writer);
        write_limits(writer);
    } else if (ranking->unshared_count == 0 &&
               ranking->card_count + writer->advice->needs.price_count > 0) {
        kr_say(writer, KR_PASSAGE_PARAGRAPH,
               "A ranking needs two models of GPU that ran this work in one mode, and meet the "
               "needs.");
    }
    for (size_t i = 0; i < ranking->card_count; i++) {
        if (ranking->cards[i].unranked) {
            kr_say(writer, KR_PASSAGE_ITEM, "%s is not ranked: %s.", ranking->cards[i].name,
                   ranking->cards[i].unranked);
        }
    }
    write_unshared(writer);
}
