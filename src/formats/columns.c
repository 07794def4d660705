#include "formats/columns.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "formats/encoding.h"

/* A bare word after a name must be one of these: "x_au" is x, but "x_error" is not. */
static const char *const units[] = {
    "m",  "cm", "km", "au", "pc",  "kpc", "mpc",  "ly",   "s",     "d",    "day",
    "yr", "g",  "kg", "ms", "kms", "mps", "msun", "msol", "solar", "suns", "per",
};

static const char *skip_joiners(const char *text)
{
    return text + strspn(text, " _-.\t\n");
}

bool kr_is_unit(const char *text)
{
    text += strncasecmp(text, "in ", 3) == 0 ? 3 : 0;
    do {
        text += strspn(text, " _/");
        size_t length = strcspn(text, " _/");
        bool known = false;
        for (size_t i = 0; i < KR_COUNT(units); i++) {
            known |= strlen(units[i]) == length && strncasecmp(text, units[i], length) == 0;
        }
        if (!known) {
            return false;
        }
        text += length;
    } while (*text);
    return true;
}

static bool spells(const char *heading, const char *name)
{
    heading += *heading == '\'';
    for (name = skip_joiners(name); *name; name = skip_joiners(name + 1)) {
        heading = skip_joiners(heading);
        if (tolower((unsigned char)*heading) != tolower((unsigned char)*name)) {
            return false;
        }
        heading++;
    }
    const char *rest = heading + strspn(heading, " _-.\t\n/,:'*");
    return *rest == '\0' || *rest == '(' || *rest == '[' || (rest != heading && kr_is_unit(rest));
}

bool kr_column_is_named(const kr_column *column, const char *heading)
{
    return spells(heading, column->name) || (column->alias && spells(heading, column->alias));
}

/* The first heading from `start` on that names the column, or `count`. */
static size_t find(const kr_column *column, const char *const *headings, size_t start, size_t count)
{
    while (start < count && !kr_column_is_named(column, headings[start])) {
        start++;
    }
    return start;
}

size_t kr_columns_count_named(kr_columns columns, const char *const *headings, size_t heading_count)
{
    size_t named = 0;
    for (size_t i = 0; i < columns.count; i++) {
        named += find(&columns.items[i], headings, 0, heading_count) < heading_count;
    }
    return named;
}

void kr_columns_join(kr_columns columns, const char *separator, kr_text *text)
{
    for (size_t i = 0; i < columns.count; i++) {
        kr_text_format(text, "%s%s", i > 0 ? separator : "", columns.items[i].name);
    }
}

/* Ends the message with the list of the columns. */
static kr_status refuse_with_names(kr_columns columns, kr_error *error)
{
    kr_text names = {0};
    kr_columns_join(columns, ", ", &names);
    kr_error_set(error, "%s (the columns needed are %s)", error->message, kr_text_string(&names));
    kr_text_free(&names);
    return KR_BAD_INPUT;
}

kr_status kr_columns_locate(kr_columns columns, const char *const *headings, size_t heading_count,
                            size_t *places, kr_error *error)
{
    for (size_t i = 0; i < columns.count; i++) {
        const kr_column *column = &columns.items[i];
        places[i] = find(column, headings, 0, heading_count);
        if (places[i] == heading_count) {
            kr_error_set(error, "no column is named '%s'", column->name);
            return refuse_with_names(columns, error);
        }
        size_t twin = find(column, headings, places[i] + 1, heading_count);
        if (twin < heading_count) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "'%s' is named twice, by columns %zu ('%s') and %zu ('%s')",
                           column->name, places[i] + 1, kr_label_excerpt(headings[places[i]]).text,
                           twin + 1, kr_label_excerpt(headings[twin]).text);
        }
    }
    return KR_OK;
}

kr_status kr_columns_refuse_width(kr_columns columns, size_t found, kr_error *error)
{
    kr_error_set(error, "a row has %zu value%s, not %zu%s", found, found == 1 ? "" : "s",
                 columns.count, found > columns.count ? ", and no names tell which to take" : "");
    return refuse_with_names(columns, error);
}

kr_status kr_column_check(const kr_column *column, double value, kr_error *error)
{
    if (!isfinite(value)) {
        return KR_FAIL(error, KR_BAD_INPUT, "%g is not a finite number", value);
    }
    if (column->non_negative && value < 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "%.15g is negative", value);
    }
    if (column->largest > 0 && fabs(value) > column->largest) {
        return KR_FAIL(error, KR_BAD_INPUT, "%.15g is beyond the largest magnitude allowed, %.9g",
                       value, column->largest);
    }
    return KR_OK;
}

kr_status kr_columns_allocate(kr_columns columns, size_t row_count, kr_table *table,
                              kr_error *error)
{
    double *values = calloc(row_count, columns.count * sizeof *values);
    if (!values) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s rows are too many for the free memory",
                       kr_label_count(row_count).text);
    }
    *table = (kr_table){.row_count = row_count, .column_count = columns.count, .values = values};
    return KR_OK;
}
