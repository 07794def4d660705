/* Lists with a row for each edge of a graph, or for each entry of a matrix. */
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "formats/csv_dialect.h"
#include "formats/encoding.h"
#include "formats/list_layout.h"
#include "formats/matrix_formats.h"
#include "formats/nodes.h"
#include "formats/records.h"
#include "formats/scan.h"

/* The rows are read twice: to check them and learn their style, and to take them. */
typedef struct {
    const char *path;
    kr_notes *notes;
    kr_entries *entries;
    kr_csv_row *row;
    kr_list_layout layout;
    kr_decimal_style style;
    kr_nodes nodes;
    uint64_t row_count;
    uint64_t id_count; /* of the ends that are numbers */
    uint64_t lowest;   /* of a matrix's indices */
    uint64_t highest;
} reader;

static const char *cell_of(const reader *list, kr_list_role role)
{
    size_t place = list->layout.places[role];
    return place < list->row->width ? list->row->cells[place] : "";
}

/* Reads the weight from a Python dictionary, in which NumPy 2 writes np.float64(2.5). */
static kr_status read_attributes(const reader *list, double *weight, kr_error *error)
{
    const kr_csv_row *row = list->row;
    const char *line = row->start.next;
    size_t length = strcspn(line, "\n");
    const char *open = memchr(line, '{', length);
    if (!open || *cell_of(list, KR_LIST_WEIGHT) != '{' || !memchr(line, '}', length)) {
        return KR_FAIL(error, KR_BAD_INPUT, "expected two nodes and {attributes}, but found '%s'",
                       kr_label_excerpt(line).text);
    }
    const char *key = memmem(line, length, "'weight':", strlen("'weight':"));
    key = key ? key : memmem(line, length, "\"weight\":", strlen("\"weight\":"));
    if (!key) {
        if (open[1] != '}') {
            kr_notes_add(list->notes, "An edge of %s that has attributes but no 'weight' weighs 1.",
                         list->path);
        }
        return KR_OK;
    }
    const char *value = key + strlen("'weight':");
    value += strspn(value, " '\"");
    const char *number = kr_starts_with(value, "np.") ? value + strcspn(value, "(\n") : value;
    const char *end = kr_scan_real(number + (*number == '('), weight);
    if (!end || !*end || !strchr(",})'\" ", *end)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the weight is not a finite number: '%s'",
                       kr_label_excerpt(value).text);
    }
    return KR_OK;
}

static kr_status read_weight(const reader *list, double *weight, kr_error *error)
{
    *weight = 1;
    if (list->layout.has_attributes) {
        return read_attributes(list, weight, error);
    }
    if (list->layout.places[KR_LIST_WEIGHT] == KR_LIST_ABSENT) {
        return KR_OK;
    }
    kr_number number;
    KR_TRY(kr_decimal_read(&list->style, cell_of(list, KR_LIST_WEIGHT),
                           (kr_number_type){KR_NUMBER_REAL, sizeof(double)}, &number, error));
    *weight = number.as_real;
    return KR_OK;
}

static kr_status observe_end(reader *list, const char *cell, kr_error *error)
{
    if (list->entries->is_graph) {
        list->id_count += kr_is_decimal(cell);
        return *cell ? KR_OK : KR_FAIL(error, KR_BAD_INPUT, "a node is missing");
    }
    uint64_t index;
    if (!kr_read_whole(cell, &index) || index >= KR_MATRIX_MOST) {
        return KR_FAIL(error, KR_BAD_INPUT, "index '%s' is out of range, or not a whole number",
                       kr_label_excerpt(cell).text);
    }
    list->lowest = kr_min(list->lowest, index);
    list->highest = kr_max(list->highest, index);
    return KR_OK;
}

static kr_status observe_row(reader *list, kr_error *error)
{
    const kr_csv_row *row = list->row;
    const kr_list_layout *layout = &list->layout;
    if (row->width < 2) {
        return KR_FAIL(error, KR_BAD_INPUT, "expected %s, but found '%s'",
                       list->entries->is_graph ? "an edge's two nodes" : "a row and a column",
                       kr_label_excerpt(row->start.next).text);
    }
    bool narrow = row->width < layout->width && row->cell_count < layout->width;
    if (!layout->has_attributes && (narrow || row->width > layout->width)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the row has %zu values, but line %zu has %zu: '%s'",
                       row->width, layout->width_line, layout->width,
                       kr_label_excerpt(row->start.next).text);
    }
    if (*cell_of(list, KR_LIST_SOURCE) == '\0' || *cell_of(list, KR_LIST_TARGET) == '\0') {
        KR_TRY(kr_csv_check_not_summary(row, error));
    }
    list->row_count++;
    KR_TRY(observe_end(list, cell_of(list, KR_LIST_SOURCE), error));
    KR_TRY(observe_end(list, cell_of(list, KR_LIST_TARGET), error));
    if (layout->has_attributes || layout->places[KR_LIST_WEIGHT] == KR_LIST_ABSENT) {
        return KR_OK;
    }
    return kr_decimal_observe(&list->style, cell_of(list, KR_LIST_WEIGHT), error);
}

static kr_status take_edge(reader *list, kr_error *error)
{
    kr_entry edge;
    KR_TRY(kr_nodes_find(&list->nodes, cell_of(list, KR_LIST_SOURCE), &edge.row, error));
    KR_TRY(kr_nodes_find(&list->nodes, cell_of(list, KR_LIST_TARGET), &edge.column, error));
    KR_TRY(read_weight(list, &edge.value, error));
    bool both_ways = list->layout.is_undirected ||
                     strcasecmp(cell_of(list, KR_LIST_DIRECTION), "undirected") == 0;
    if (both_ways && edge.row != edge.column) {
        KR_TRY(kr_entries_add(list->entries, (kr_entry){edge.column, edge.row, edge.value}, error));
    }
    return kr_entries_add(list->entries, edge, error);
}

static kr_status take_entry(reader *list, kr_error *error)
{
    uint64_t row;
    uint64_t column;
    double value;
    kr_read_whole(cell_of(list, KR_LIST_SOURCE), &row);
    kr_read_whole(cell_of(list, KR_LIST_TARGET), &column);
    KR_TRY(read_weight(list, &value, error));
    kr_entry entry = {(uint32_t)(row - list->lowest), (uint32_t)(column - list->lowest), value};
    return kr_entries_add(list->entries, entry, error);
}

/* Leaves the last row's line in `row->start`. */
static kr_status visit_rows(reader *list, kr_status (*visit)(reader *, kr_error *), kr_error *error)
{
    for (kr_csv_cursor cursor = list->layout.first_row, last = cursor;; last = list->row->start) {
        KR_TRY(kr_list_next_row(&cursor, list->row, error));
        if (list->row->width == 0) {
            list->row->start = last;
            return KR_OK;
        }
        KR_TRY(visit(list, error));
    }
}

/* A first row of sizes, "NODES NODES EDGES" or "NODES EDGES", would pass for an edge. The first is
 * Matrix Market less its banner, which alone says whether edges go both ways. */
static kr_status check_first_row(reader *list, kr_error *error)
{
    kr_csv_row *row = list->row;
    kr_csv_split(list->layout.first_row, list->layout.first_row.separator, row);
    if (list->layout.width_line == row->start.line && row->start.separator == ',' &&
        kr_csv_counts_from_zero(row, 0)) {
        kr_notes_add(
            list->notes,
            "Line %zu of %s counts from 0, and was taken for an edge, not for pandas' header.",
            row->start.line, list->path);
    }
    uint64_t nodes;
    uint64_t edges;
    if (list->layout.is_named || row->width < 2 || !kr_read_whole(row->cells[0], &nodes) ||
        !kr_read_whole(row->cells[row->width - 1], &edges) || edges + 1 != list->row_count ||
        nodes + (row->width == 2 ? 2 : 1) < list->nodes.count || edges < 2) {
        return KR_OK;
    }
    if (row->width == 3 && strcmp(row->cells[0], row->cells[1]) == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' may be an edge or the sizes of a matrix; put the header "
                       "'source target weight' above it, or a Matrix Market banner",
                       kr_label_excerpt(row->start.next).text);
    }
    if (row->width == 2) {
        kr_notes_add(list->notes, "Line %zu of %s was taken for an edge, not for counts.",
                     row->start.line, list->path);
    }
    return KR_OK;
}

static kr_status take_graph(reader *list, kr_error *error)
{
    const kr_list_layout *layout = &list->layout;
    bool is_short = layout->promise_line && list->row_count < layout->promised;
    if (is_short && layout->is_konect) {
        return kr_records_refuse_shortfall(list->row_count, layout->promised, "edges",
                                           layout->promise_line, error);
    }
    /* People often keep a SNAP file's comments above a part of its edges. */
    if (is_short) {
        kr_notes_add(list->notes, "%s may be truncated: it has %s edges, and line %zu says %s.",
                     list->path, kr_label_count(list->row_count).text, layout->promise_line,
                     kr_label_count(layout->promised).text);
    }
    if (list->row_count == 3 && layout->width == 3 && list->id_count == 6 && !layout->is_named) {
        kr_notes_add(list->notes, "%s was read as three edges, not as an adjacency matrix.",
                     list->path);
    }
    list->nodes.numbered = list->id_count > list->row_count;
    KR_TRY(visit_rows(list, take_edge, error));
    KR_TRY(check_first_row(list, error));
    if (layout->is_undirected) {
        kr_notes_add(list->notes, "%s says that it is undirected, so each edge goes both ways.",
                     list->path);
    }
    if (!list->nodes.numbered && layout->width_line == layout->first_row.line) {
        kr_notes_add(list->notes, "The nodes of %s have names, and line %zu was taken for an edge.",
                     list->path, layout->first_row.line);
    }
    KR_TRY(kr_nodes_sort(&list->nodes, list->entries, error));
    kr_nodes_note_lookalikes(&list->nodes, list->path, list->notes);
    return KR_OK;
}

/* A list states neither its size nor its first index. */
static kr_status take_matrix(reader *list, kr_error *error)
{
    uint64_t size = list->highest + 1 - list->lowest;
    KR_TRY(kr_entries_set_size(list->entries, size, size, list->row_count, error));
    kr_notes_add(list->notes,
                 "%s was read as the entries of a square matrix of %s rows, counted from %d.",
                 list->path, kr_label_count(size).text, (int)list->lowest);
    return visit_rows(list, take_entry, error);
}

static kr_status read_list(reader *list, kr_error *error)
{
    KR_TRY(visit_rows(list, observe_row, error));
    kr_decimal_settle(&list->style, list->layout.first_row.separator);
    KR_TRY(list->entries->is_graph ? take_graph(list, error) : take_matrix(list, error));
    return kr_entries_merge(list->entries, error);
}

kr_status kr_list_read(const char *path, const char *text, kr_entries *entries, kr_graph *nodes,
                       kr_notes *notes, kr_error *error)
{
    kr_notes list_notes = {0};
    reader list = {path,
                   &list_notes,
                   entries,
                   .row = kr_csv_row_new(strlen(text)),
                   .nodes = {.graph = nodes},
                   .lowest = 1};
    kr_status status = kr_list_find_layout(path, text, entries->is_graph, list.row, &list.layout,
                                           list.notes, error);
    if (status == KR_OK && list.layout.is_list) {
        status = read_list(&list, error);
        kr_notes_merge(notes, &list_notes);
    }
    if (status != KR_OK) {
        kr_error_add_context(error, "%s:%zu", path, list.row->start.line);
    }
    kr_nodes_free(&list.nodes);
    free(list.row);
    bool is_table = status == KR_OK && !list.layout.is_list;
    return is_table ? kr_csv_read_matrix(path, text, entries, notes, error) : status;
}
