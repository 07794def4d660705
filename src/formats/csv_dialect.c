#include "formats/csv_dialect.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    SAMPLED_ROWS = 50,
    PURE_ROW_WEIGHT = 3 /* a row of nothing but numbers is the best sign of a separator */
};

const char kr_csv_separators[] = {'\t', ';', '|', ',', KR_CSV_BLANKS, '\0'};

void kr_csv_split(kr_csv_cursor start, char separator, kr_csv_row *row)
{
    kr_error ignored;
    start.separator = separator;
    if (kr_csv_next_row(&start, row, &ignored) != KR_OK) {
        row->width = 0;
    }
}

/* How many of the wanted numbers the first rows yield. */
static size_t score_separator(kr_csv_cursor cursor, size_t wanted, kr_csv_row *row)
{
    kr_error ignored;
    size_t score = 0;
    size_t rows = 0;
    while (*cursor.next && cursor.line <= KR_CSV_MOST_LINES_ABOVE + 1 && rows < SAMPLED_ROWS &&
           kr_csv_next_part(&cursor, row, &ignored) == KR_OK) {
        size_t numbers = row->cell_count > 1 ? kr_csv_count_numbers(row) : 0;
        score += kr_min(numbers, wanted) * (numbers == row->width ? PURE_ROW_WEIGHT : 1);
        rows += row->unfinished ? SAMPLED_ROWS : numbers > 0;
    }
    return score;
}

kr_csv_cursor kr_csv_find_separator(const char *text, size_t wanted, kr_csv_row *row)
{
    const char *hint = text + (*text == '"');
    if (strncasecmp(hint, "sep=", 4) == 0 && hint[4] && strchr(",;|:\t ", hint[4])) {
        return (kr_csv_cursor){hint + strcspn(hint, "\n"), 1, hint[4]};
    }
    kr_csv_cursor best = {text, 1, ','};
    size_t best_score = 0;
    for (const char *separator = kr_csv_separators; *separator; separator++) {
        kr_csv_cursor cursor = {text, 1, *separator};
        size_t score = score_separator(cursor, wanted, row);
        /* Blanks split whatever tabs do, and "Body 1" too, so they must win clearly. */
        if (score > (*separator == KR_CSV_BLANKS ? 2 * best_score : best_score)) {
            best = cursor;
            best_score = score;
        }
    }
    return best;
}

size_t kr_csv_split_headings(kr_csv_cursor start, kr_columns columns, kr_csv_row *row)
{
    kr_csv_split(start, start.separator, row);
    size_t most = kr_columns_count_named(columns, row->cells, row->width);
    char best = start.separator;
    for (const char *separator = kr_csv_separators; *separator; separator++) {
        kr_csv_split(start, *separator, row);
        size_t named = kr_columns_count_named(columns, row->cells, row->width);
        if (named > most) {
            most = named;
            best = *separator;
        }
    }
    kr_csv_split(start, best, row);
    return most;
}

bool kr_csv_decorates_header(const kr_csv_row *row)
{
    bool decorated = false;
    for (size_t i = 0; i < row->width; i++) {
        const char *cell = row->cells[i];
        bool bracketed = (*cell == '(' || *cell == '[') && isalpha((unsigned char)cell[1]);
        bool unit = bracketed || kr_is_unit(cell);
        bool dashes = cell[strspn(cell, "-=+:|[]()")] == '\0';
        if (!unit && !dashes) {
            return false;
        }
        decorated |= unit || strstr(cell, "---") || strstr(cell, "===");
    }
    return decorated;
}

const char *kr_csv_skip_label(const char *comment)
{
    const char *end = comment += strspn(comment, "#");
    while (isalpha((unsigned char)*end) || *end == ' ') {
        end++;
    }
    return *end == ':' ? end + 1 : comment;
}

bool kr_csv_counts_from_zero(const kr_csv_row *row, size_t first)
{
    for (size_t i = first; i < row->width; i++) {
        char number[24];
        kr_format(number, sizeof number, "%zu", i - first);
        if (strcmp(row->cells[i], number) != 0) {
            return false;
        }
    }
    return row->width > first;
}

kr_status kr_csv_check_not_summary(const kr_csv_row *row, kr_error *error)
{
    static const char *const labels[] = {"total", "totals", "total:", "sum", "mean", "average"};
    for (size_t place = 0; place < row->width; place++) {
        const char *cell = row->cells[place];
        for (size_t i = 0; isalpha((unsigned char)*cell) && i < KR_COUNT(labels); i++) {
            if (strcasecmp(cell, labels[i]) == 0) {
                return KR_FAIL(error, KR_BAD_INPUT,
                               "'%s' looks like a summary of the other rows; remove or rename it",
                               cell);
            }
        }
    }
    return KR_OK;
}
