#include "formats/list_columns.h"

#include <ctype.h>

#include "formats/csv_dialect.h"
#include "formats/decimal.h"
#include "formats/encoding.h"

enum {
    INDEXED_WIDTH = 4 /* an index, two nodes and a weight */
};

/* In small letters, with no sign between words. A weight's names come in order of preference. */
static const char *const *const role_names[KR_LIST_ROLE_COUNT] = {
    (const char *const[]){"source",   "from",       "src",   "fromnodeid", "fromnode", "fromid",
                          "sourceid", "sourcenode", "srcid", "origin",     "start",    "startnode",
                          "startid",  "u",          "i",     "row",        "node1",    "id1",
                          "nodea",    "vertex1",    "v1",    NULL},
    (const char *const[]){"target",   "to",         "dst",     "tonodeid",    "tonode", "toid",
                          "targetid", "targetnode", "dstid",   "destination", "dest",   "end",
                          "endnode",  "endid",      "j",       "column",      "col",    "node2",
                          "id2",      "nodeb",      "vertex2", "v2",          "v",      NULL},
    (const char *const[]){"weight", "weights", "edgeweight", "w", "cost", "distance", "dist",
                          "length", "value", "val", "data", "v", NULL},
    (const char *const[]){"type", NULL},
};

bool kr_list_has_name(const char *heading, const char *name)
{
    for (; *heading && *heading != '(' && *heading != '['; heading++) {
        if (!strchr(" _-.:'", *heading) && tolower((unsigned char)*heading) != *name++) {
            return false;
        }
    }
    return *name == '\0';
}

/* A wide table may head its columns with the alphabet, so there a lone letter is no name. */
static size_t find_role(const kr_csv_row *row, kr_list_role role)
{
    for (const char *const *name = role_names[role]; *name; name++) {
        bool counts = (*name)[1] != '\0' || row->width <= INDEXED_WIDTH;
        for (size_t i = 0; counts && i < row->width; i++) {
            if (kr_list_has_name(row->cells[i], *name)) {
                return i;
            }
        }
    }
    return KR_LIST_ABSENT;
}

bool kr_list_names_both_ends(kr_csv_cursor line, kr_csv_row *row)
{
    for (const char *separator = kr_csv_separators; *separator; separator++) {
        kr_csv_split(line, *separator, row);
        if (find_role(row, KR_LIST_SOURCE) != KR_LIST_ABSENT &&
            find_role(row, KR_LIST_TARGET) != KR_LIST_ABSENT) {
            return kr_csv_count_numbers(row) == 0 && (row->width < 3 || *row->cells[2] != '{');
        }
    }
    return false;
}

/* Gives the roles their places, and says how many cells at the start are an index. */
static size_t read_header(const kr_list_finder *search, size_t first_width)
{
    kr_csv_row *row = search->row;
    kr_list_layout *layout = search->layout;
    if (!layout->is_named || !kr_list_names_both_ends(search->header, row)) {
        kr_csv_split(search->header, search->header.separator, row);
    }
    /* R quotes its row names, and gives them no heading at all. */
    size_t unheaded = row->width + 1 == first_width && *layout->first_row.next == '"' &&
                      *search->header.next == '"';
    size_t indexed = unheaded || *row->cells[0] == '\0' || kr_starts_with(row->cells[0], "Unnamed");
    for (kr_list_role role = 0; role < KR_LIST_ROLE_COUNT; role++) {
        size_t place = find_role(row, role);
        layout->places[role] = place == KR_LIST_ABSENT ? place : place + unheaded;
    }
    layout->width = row->width + unheaded;
    layout->width_line = search->header.line;
    if (!layout->is_named) {
        layout->places[KR_LIST_SOURCE] = indexed;
        layout->places[KR_LIST_TARGET] = indexed + 1;
    }
    return indexed;
}

/* Where no heading says "weight", the one other column of numbers is taken. */
static kr_status choose_weight(const kr_list_finder *search, size_t indexed, kr_error *error)
{
    kr_csv_row *row = search->row;
    size_t *places = search->layout->places;
    kr_csv_split(search->layout->first_row, search->start.separator, row);
    size_t last_end = kr_max(places[KR_LIST_SOURCE], places[KR_LIST_TARGET]);
    for (size_t i = kr_max(indexed, last_end + 1); i < kr_min(row->width, search->layout->width);
         i++) {
        if (!kr_is_decimal(row->cells[i])) {
            continue;
        }
        if (places[KR_LIST_WEIGHT] != KR_LIST_ABSENT) {
            row->start = search->header;
            return KR_FAIL(error, KR_BAD_INPUT,
                           "column %zu or %zu may hold the weights; head one of them 'weight'",
                           places[KR_LIST_WEIGHT] + 1, i + 1);
        }
        places[KR_LIST_WEIGHT] = i;
    }
    if (search->layout->width > indexed + 2) {
        if (places[KR_LIST_WEIGHT] == KR_LIST_ABSENT) {
            kr_notes_add(search->notes, "No column of %s is headed 'weight', so each weight is 1.",
                         search->path);
        } else {
            kr_notes_add(search->notes, "Column %zu of %s was taken for the weights.",
                         places[KR_LIST_WEIGHT] + 1, search->path);
        }
    }
    return KR_OK;
}

/* An adjacency matrix names its first row as it does its first column. */
static bool labels_both_axes(const kr_list_finder *search)
{
    kr_csv_row *row = search->row;
    kr_csv_split(search->header, search->header.separator, row);
    if (row->width < 2 || kr_is_decimal(row->cells[1])) {
        return false;
    }
    kr_label heading = kr_label_excerpt(row->cells[1]);
    kr_csv_split(search->layout->first_row, search->header.separator, row);
    return row->width > 0 && strcmp(kr_label_excerpt(row->cells[0]).text, heading.text) == 0;
}

kr_status kr_list_place_columns(const kr_list_finder *search, size_t first_width, kr_error *error)
{
    kr_list_layout *layout = search->layout;
    size_t *places = layout->places;
    if (!search->header.next || layout->has_attributes) {
        layout->width = layout->has_attributes ? 3 : first_width;
        layout->width_line = layout->first_row.line;
        layout->is_list = layout->width <= 3 || layout->is_konect;
        places[KR_LIST_SOURCE] = 0;
        places[KR_LIST_TARGET] = 1;
        places[KR_LIST_WEIGHT] = layout->width > 2 ? 2 : KR_LIST_ABSENT;
        places[KR_LIST_DIRECTION] = KR_LIST_ABSENT;
        return KR_OK;
    }
    if (!layout->is_named && labels_both_axes(search)) {
        return KR_OK;
    }
    size_t indexed = read_header(search, first_width);
    size_t weight = places[KR_LIST_WEIGHT];
    bool has_weight = weight != KR_LIST_ABSENT && weight != places[KR_LIST_SOURCE] &&
                      weight != places[KR_LIST_TARGET];
    layout->is_list = layout->is_named || has_weight || layout->width <= indexed + 3;
    places[KR_LIST_WEIGHT] = has_weight ? weight : KR_LIST_ABSENT;
    return has_weight || !layout->is_list ? KR_OK : choose_weight(search, indexed, error);
}

bool kr_list_has_default_names(const kr_list_finder *search)
{
    return kr_list_names_both_ends(search->header, search->row) &&
           kr_list_has_name(search->row->cells[find_role(search->row, KR_LIST_SOURCE)], "v1");
}
