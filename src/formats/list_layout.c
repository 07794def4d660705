#include "formats/list_layout.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "formats/csv_dialect.h"
#include "formats/csv_grid.h"
#include "formats/encoding.h"
#include "formats/list_columns.h"
#include "formats/records.h"
#include "formats/scan.h"

enum {
    SAMPLED_ROWS = 50,
    ID_ROW_WEIGHT = 3 /* a row that starts with two ids is the best sign of a separator */
};

static bool is_percent_comment(const char *line)
{
    return line[strspn(line, " \t\"")] == '%';
}

static void skip_line(kr_csv_cursor *cursor)
{
    cursor->next += strcspn(cursor->next, "\n");
    cursor->next += *cursor->next == '\n';
    cursor->line++;
}

kr_status kr_list_next_row(kr_csv_cursor *cursor, kr_csv_row *row, kr_error *error)
{
    while (*cursor->next) {
        if (is_percent_comment(cursor->next)) {
            skip_line(cursor);
            continue;
        }
        KR_TRY(kr_csv_next_row(cursor, row, error));
        for (size_t i = 2; i < row->width; i++) {
            row->width = row->cells[i][0] == '%' ? i : row->width;
        }
        /* A spreadsheet quotes a comment that has a separator in it. */
        if (!kr_csv_is_blank(row) && !(row->width == 1 && kr_starts_with(row->cells[0], "# "))) {
            return KR_OK;
        }
    }
    row->width = 0;
    return KR_OK;
}

static bool starts_with_ids(const kr_csv_row *row)
{
    uint64_t id;
    return row->width >= 2 && kr_read_whole(row->cells[0], &id) &&
           kr_read_whole(row->cells[1], &id);
}

static kr_csv_cursor find_separator(const char *text, kr_csv_row *row)
{
    if (strncasecmp(text + (*text == '"'), "sep=", 4) == 0) {
        return kr_csv_find_separator(text, 0, row);
    }
    kr_csv_cursor best = {text, 1, KR_CSV_BLANKS};
    size_t best_score = 0;
    for (const char *separator = kr_csv_separators; *separator; separator++) {
        kr_csv_cursor cursor = {text, 1, *separator};
        kr_error ignored;
        size_t score = 0;
        for (size_t i = 0; i < SAMPLED_ROWS && kr_list_next_row(&cursor, row, &ignored) == KR_OK;
             i++) {
            bool splits = row->width >= 2 && !strchr(row->cells[0], '{') && *row->cells[1] != '{';
            score += starts_with_ids(row) ? ID_ROW_WEIGHT : splits;
        }
        /* Blanks also split a title, and a name such as "New York". */
        if (score > best_score + (*separator == KR_CSV_BLANKS ? best_score / 2 : 0)) {
            best = (kr_csv_cursor){text, 1, *separator};
            best_score = score;
        }
    }
    return best;
}

/* Between blanks, the words of a title such as "Roads of region 5" are cells too. */
static bool has_values(const kr_csv_row *row)
{
    size_t numbers = kr_csv_count_numbers(row);
    if (row->width >= 3 && *row->cells[2] == '{') {
        return true;
    }
    return numbers > 0 &&
           (row->start.separator != KR_CSV_BLANKS || row->width <= 3 || 2 * numbers >= row->width);
}

/* pandas heads an index and columns that have no names with ",0,1,2". */
static bool numbers_the_columns(const kr_csv_row *row)
{
    return *row->cells[0] == '\0' && kr_csv_counts_from_zero(row, 1);
}

/* Finds a header that names both ends, above any row of ids. Beneath other edges between names,
 * "u v" is one more of them. */
static kr_status find_named_header(kr_list_finder *search, kr_error *error)
{
    kr_csv_row *row = search->row;
    kr_csv_cursor cursor = search->start;
    bool below_pair = false;
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        KR_TRY(kr_list_next_row(&cursor, row, error));
        if (row->width == 0 || starts_with_ids(row)) {
            break;
        }
        kr_csv_cursor line = row->start;
        bool is_pair = row->width == 2;
        if (kr_list_names_both_ends(line, row) && !(below_pair && is_pair)) {
            search->header = line;
            search->layout->is_named = true;
            search->layout->first_row = cursor;
            break;
        }
        below_pair |= is_pair;
    }
    return KR_OK;
}

/* A row beneath the header, such as "-,-,km" or "-----". */
static bool gives_units(const kr_csv_row *row)
{
    bool dashes = true;
    for (size_t i = 0; i < row->width; i++) {
        dashes &= row->cells[i][strspn(row->cells[i], "-")] == '\0';
    }
    return dashes || (kr_csv_decorates_header(row) && !isalpha((unsigned char)*row->cells[0]));
}

static bool is_spoiled_edge(const kr_csv_row *row)
{
    return row->width <= 3 && !numbers_the_columns(row) && !gives_units(row) &&
           (kr_csv_is_spoiled_value(row->cells[0]) ||
            kr_csv_is_spoiled_value(row->cells[row->width - 1]));
}

/* With no such header, the edges start at the first row of values, and the line above may head
 * them. Where that would drop lines that look like edges between names, they start at the top. */
static kr_status find_first_row(kr_list_finder *search, kr_error *error)
{
    kr_csv_row *row = search->row;
    kr_csv_cursor cursor = search->start;
    kr_csv_cursor above = {0};
    size_t above_width = 0;
    size_t above_count = 0;
    for (;; above_count++) {
        KR_TRY(kr_list_next_row(&cursor, row, error));
        if (row->width == 0 || above_count == SAMPLED_ROWS) {
            return KR_OK;
        }
        if (has_values(row) && !numbers_the_columns(row)) {
            break;
        }
        if (is_spoiled_edge(row)) {
            return KR_OK;
        }
        if (!above.next || !gives_units(row)) {
            above = row->start;
            above_width = row->width;
        }
    }
    bool heads = above.next && (above_width == row->width ||
                                (above_width + 1 == row->width && *above.next == '"'));
    if (kr_csv_count_numbers(row) >= 2 || (heads && above_count == 1 && row->width > 2)) {
        search->layout->first_row = row->start;
        search->header = heads ? above : search->header;
        if (above.next) {
            kr_notes_add(search->notes, "Line %zu of %s was taken for a %s.", above.line,
                         search->path, heads ? "header" : "title");
        }
    }
    return KR_OK;
}

/* Counts the rows from `cursor` on, or gives 0 if one is not an edge between ids up to `nodes`. */
static uint64_t count_edges(kr_csv_cursor cursor, uint64_t nodes, kr_csv_row *row)
{
    kr_error ignored;
    for (uint64_t count = 0; kr_list_next_row(&cursor, row, &ignored) == KR_OK; count++) {
        uint64_t ends[2];
        if (row->width == 0) {
            return count;
        }
        if (row->width < 2 || row->width > 3 || !kr_read_whole(row->cells[0], &ends[0]) ||
            !kr_read_whole(row->cells[1], &ends[1]) || kr_max(ends[0], ends[1]) > nodes) {
            break;
        }
    }
    return 0;
}

/* Textbooks and contests put the numbers of nodes and edges first, on one line or on two. They are
 * passed over where they fit the rest, and are unlike its edges. */
static kr_status skip_counts(const kr_list_finder *search, kr_error *error)
{
    kr_csv_row *row = search->row;
    kr_csv_cursor cursor = search->layout->first_row;
    uint64_t counts[2];
    for (size_t found = 0; found < KR_COUNT(counts);) {
        KR_TRY(kr_list_next_row(&cursor, row, error));
        if (row->width == 0 || found + row->width > KR_COUNT(counts)) {
            return KR_OK;
        }
        for (size_t i = 0; i < row->width; i++) {
            if (!kr_read_whole(row->cells[i], &counts[found++])) {
                return KR_OK;
            }
        }
    }
    size_t width = row->width;
    size_t line = row->start.line;
    kr_csv_cursor edges = cursor;
    KR_TRY(kr_list_next_row(&cursor, row, error));
    bool could_be_edge = row->width == width;
    if ((!could_be_edge || counts[1] > counts[0]) && counts[1] > 0 &&
        count_edges(edges, could_be_edge ? counts[0] : UINT64_MAX, row) == counts[1]) {
        search->layout->first_row = edges;
        kr_notes_add(search->notes,
                     "The numbers up to line %zu of %s were taken for counts of nodes and edges.",
                     line, search->path);
    }
    return KR_OK;
}

/* KONECT opens with "% sym unweighted", and may go on with "% EDGES NODES NODES". SNAP says
 * "# Undirected graph" and "# Nodes: 3 Edges: 5". Others name their columns in a comment. */
static kr_status read_comment(kr_list_finder *search, kr_csv_cursor line, size_t width,
                              kr_error *error)
{
    static const char undirected[] = "Undirected graph";
    kr_list_layout *layout = search->layout;
    const char *text = line.next + strspn(line.next, " \t\"%#");
    bool konect = line.line == 1 && is_percent_comment(line.next);
    if (konect && kr_starts_with(text, "bip ")) {
        search->row->start = line;
        return KR_FAIL(error, KR_BAD_INPUT,
                       "a bipartite KONECT graph numbers both its sides from 1; give each node an "
                       "id of its own, and remove this line");
    }
    konect = konect && (kr_starts_with(text, "sym ") || kr_starts_with(text, "asym "));
    layout->is_konect |= konect;
    layout->is_undirected |=
        (konect && *text == 's') || strncasecmp(text, undirected, strlen(undirected)) == 0;
    if (layout->is_konect && line.line == 2 && kr_scan_whole(text, &layout->promised)) {
        layout->promise_line = line.line;
    }
    const char *count = memmem(text, strcspn(text, "\n"), "Edges: ", strlen("Edges: "));
    if (count && kr_scan_whole(count + strlen("Edges: "), &layout->promised)) {
        layout->promise_line = line.line;
    }
    /* "# from to" names the columns, and "# source to target" does not. */
    line.next = kr_csv_skip_label(text);
    if (!search->header.next && kr_list_names_both_ends(line, search->row) &&
        search->row->width == width &&
        !kr_list_has_name(search->row->cells[1], "to") ==
            !kr_list_has_name(search->row->cells[0], "from")) {
        search->header = line;
        layout->is_named = true;
    }
    return KR_OK;
}

static kr_status read_comments(kr_list_finder *search, size_t width, kr_error *error)
{
    kr_csv_cursor line = search->start;
    for (; line.next < search->layout->first_row.next && line.line <= KR_CSV_MOST_LINES_ABOVE;
         skip_line(&line)) {
        if (is_percent_comment(line.next) || line.next[strspn(line.next, " \t\"")] == '#') {
            KR_TRY(read_comment(search, line, width, error));
        }
    }
    return KR_OK;
}

kr_status kr_list_find_layout(const char *path, const char *text, bool is_graph, kr_csv_row *row,
                              kr_list_layout *layout, kr_notes *notes, kr_error *error)
{
    kr_list_finder search = {path, notes, row, layout, .start = find_separator(text, row)};
    *layout = (kr_list_layout){.first_row = search.start};
    kr_status status = find_named_header(&search, error);
    if (status == KR_OK && layout->is_named && kr_list_has_default_names(&search)) {
        layout->is_named = false;
    }
    if (!is_graph && !layout->is_named) {
        return KR_OK;
    }
    KR_TRY(status);
    if (!search.header.next) {
        KR_TRY(find_first_row(&search, error));
    }
    if (!search.header.next) {
        KR_TRY(skip_counts(&search, error));
    }
    kr_csv_cursor cursor = layout->first_row;
    do {
        KR_TRY(kr_list_next_row(&cursor, row, error));
    } while (search.header.next && row->width > 0 && gives_units(row));
    if (row->width == 0) {
        row->start.line = kr_max(search.header.line, 1);
        return KR_FAIL(error, KR_BAD_INPUT, "the file has no %s", is_graph ? "edges" : "entries");
    }
    size_t first_width = row->width;
    layout->first_row = row->start;
    layout->has_attributes = first_width > 2 && *row->cells[2] == '{';
    KR_TRY(read_comments(&search, first_width, error));
    return kr_list_place_columns(&search, first_width, error);
}
