/* Where each kind of chart hands in its figures, and the words that their captions share. */
#ifndef KR_REPORT_CHARTS_ALBUM_H
#define KR_REPORT_CHARTS_ALBUM_H

#include "base/words.h"
#include "report/charts/canvas.h"
#include "report/charts/charts.h"
#include "report/charts/stints.h"

typedef struct {
    kr_charts charts;
    kr_arena *arena;  /* of the charts */
    kr_arena scratch; /* for all else */
    size_t counts[KR_CHART_KINDS];
    size_t left_out[KR_CHART_KINDS];
} kr_album;

typedef struct {
    kr_chart_kind kind;
    const kr_panel *panel; /* NULL for a chart of several */
    const char *topic;     /* what tells it from the panel's others of its kind, or NULL */
    const char *title;     /* to which the device and the mode are added */
    kr_text caption;

    /* Called once for each width. */
    void (*paint)(kr_canvas *canvas, const void *figure);
    const void *figure;
} kr_draft;

/* Whether one more chart of a kind may be added. If not, it is counted as left out. */
bool kr_album_admits(kr_album *album, kr_chart_kind kind);

/* Draws it, and frees its caption. */
void kr_album_add(kr_album *album, kr_draft *draft);

/* Adds what casts doubt on the stints. */
void kr_caption_doubts(kr_text *caption, const kr_stint *const *stints, size_t count);

/* The same, with how solvers count and which stints are not shown. */
void kr_caption_stints(kr_text *caption, const kr_choice_of_stints *shown);

/* The keys of the entrants that are `shown`, in a legend that is left open. */
void kr_legend_add_entrants(kr_canvas *canvas, const kr_panel *panel,
                            const bool shown[KR_MOST_ENTRANTS], bool is_sheer);

/* A file each. */
void kr_chart_map(kr_album *album, const kr_panel *panel);
void kr_chart_ratios(kr_album *album, const kr_panel *panel);
void kr_chart_sizes(kr_album *album, const kr_panel *panel);
void kr_chart_roofline(kr_album *album, const kr_panel *panel);
void kr_chart_spread(kr_album *album, const kr_panel *panel);
void kr_chart_waterfalls(kr_album *album, const kr_panel *panel);
void kr_chart_energy(kr_album *album, const kr_panel *panel);
void kr_chart_devices(kr_album *album, const kr_panels *panels);
void kr_chart_scalings(kr_album *album, const kr_runs *runs);
void kr_chart_splits(kr_album *album, const kr_runs *runs);

#endif
