/* Which column of a list is which, for list_layout.c, which finds its header and its first row. */
#ifndef KR_FORMATS_LIST_COLUMNS_H
#define KR_FORMATS_LIST_COLUMNS_H

#include "formats/list_layout.h"

typedef struct {
    const char *path;
    kr_notes *notes;
    kr_csv_row *row;
    kr_list_layout *layout;
    kr_csv_cursor start;
    kr_csv_cursor header; /* with no text if there is none */
} kr_list_finder;

/* Whether a heading such as "Edge_Weight (km)" has this name. */
bool kr_list_has_name(const char *heading, const char *name);

/* Leaves the line in `row`, split by whichever separator shows a source and a target. An edge
 * between nodes that have such names, as in "u v 3", has a number or attributes too. */
bool kr_list_names_both_ends(kr_csv_cursor line, kr_csv_row *row);

/* R heads any table "V1", "V2" and so on, and so says nothing of what it holds. */
bool kr_list_has_default_names(const kr_list_finder *search);

/* Settles the layout's width and places, and whether it is a list at all. */
kr_status kr_list_place_columns(const kr_list_finder *search, size_t first_width, kr_error *error);

#endif
