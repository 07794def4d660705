/* The spread of each lane's samples about their own median. */
#include <math.h>
#include <stdlib.h>

#include "report/charts/album.h"
#include "report/charts/ladder.h"

enum {
    MOST_ROWS = 16,
    MOST_STRIPS = 40,
    MOST_TICKS = 24, /* of samples, in a strip */
    STRIP_PIXELS = 11,
};

/* A lane's samples over its median, rising. */
typedef struct {
    double *ratios;
    size_t count;
} strip;

typedef struct {
    const kr_stint *stint;
    strip strips[KR_MOST_ENTRANTS];
    size_t strip_count; /* that are not empty */
} row;

typedef struct {
    const kr_panel *panel;
    row rows[MOST_ROWS];
    size_t row_count;
} spread;

static bool has_samples(const kr_lane_result *lane)
{
    return kr_has_speed(lane) && lane->sample_count > 1;
}

static double quantile_of(const strip *samples, double share)
{
    double place = share * (double)(samples->count - 1);
    double below = samples->ratios[(size_t)floor(place)];
    return below + (place - floor(place)) * (samples->ratios[(size_t)ceil(place)] - below);
}

static void draw_strip(kr_canvas *canvas, const kr_scale *axis, const strip *samples, double y,
                       kr_marker marker)
{
    const double half_pixels = 3;
    kr_draw_line(canvas, (kr_position){kr_scale_place(axis, quantile_of(samples, 0)), y},
                 (kr_position){kr_scale_place(axis, quantile_of(samples, 1)), y},
                 (kr_pen){marker.colour, .width = 0.6});
    kr_draw_box(canvas,
                (kr_box){kr_scale_place(axis, quantile_of(samples, 0.25)), y - half_pixels,
                         kr_scale_place(axis, quantile_of(samples, 0.75)), y + half_pixels},
                marker.colour, NULL);
    double places[MOST_TICKS];
    size_t tick_count = 0;
    size_t count = kr_min(samples->count, MOST_TICKS);
    for (size_t i = 0; i < count; i++) {
        double ratio = samples->ratios[kr_evenly(i, count, samples->count)];
        if (ratio < quantile_of(samples, 0.25) || ratio > quantile_of(samples, 0.75)) {
            places[tick_count++] = kr_scale_place(axis, ratio);
        }
    }
    kr_draw_comb(canvas, places, tick_count, y - half_pixels, y + half_pixels,
                 (kr_pen){.colour = marker.colour});
}

static void draw_row(kr_canvas *canvas, const kr_ladder *ladder, const kr_panel *panel,
                     const row *item)
{
    double height = STRIP_PIXELS * (double)item->strip_count;
    double y = kr_ladder_add(canvas, ladder,
                             (kr_rung){item->stint->name, .height = height + KR_GAP_PIXELS}) -
               (height - STRIP_PIXELS) / 2;
    for (size_t i = 0; i < panel->entrant_count; i++) {
        const strip *samples = &item->strips[i];
        if (samples->count > 0) {
            kr_tip_open(canvas, "%s, %s: %zu samples, median %s", item->stint->name,
                        panel->entrants[i].title, samples->count,
                        kr_label_seconds(item->stint->lanes[i]->seconds).text);
            kr_draw_marker(canvas, (kr_position){ladder->left + 5, y}, panel->entrants[i].marker);
            draw_strip(canvas, &ladder->axis, samples, y, panel->entrants[i].marker);
            kr_tip_close(canvas);
            y += STRIP_PIXELS;
        }
    }
}

static void paint(kr_canvas *canvas, const void *data)
{
    const spread *figure = data;
    const row *end = figure->rows + figure->row_count;
    kr_ladder ladder = {.origin = 1};
    kr_bounds bounds = {0.98, 1.02, true};
    bool shown[KR_MOST_ENTRANTS] = {0};
    for (const row *item = figure->rows; item < end; item++) {
        kr_ladder_measure(canvas, &ladder, (kr_rung){.name = item->stint->name});
        for (size_t i = 0; i < KR_MOST_ENTRANTS; i++) {
            if (item->strips[i].count > 0) {
                kr_bounds_cover(&bounds, quantile_of(&item->strips[i], 0));
                kr_bounds_cover(&bounds, quantile_of(&item->strips[i], 1));
                shown[i] = true;
            }
        }
    }
    kr_legend_add_entrants(canvas, figure->panel, shown, false);
    kr_legend_close(canvas);
    kr_ladder_fit(canvas, &ladder);
    ladder.axis = kr_scale_log(canvas, bounds, ladder.left + 2 * KR_GAP_PIXELS, ladder.right);
    for (const row *item = figure->rows; item < end; item++) {
        if (item > figure->rows) {
            kr_draw_line(canvas, (kr_position){canvas->left, canvas->y},
                         (kr_position){ladder.right, canvas->y}, (kr_pen){.colour = KR_INK_GRID});
        }
        draw_row(canvas, &ladder, figure->panel, item);
    }
    kr_scale_draw(canvas, &ladder.axis, "A sample's time over its lane's median (log scale)");
}

static row row_of(const kr_stint *stint, kr_arena *arena)
{
    row item = {.stint = stint};
    for (size_t i = 0; i < KR_MOST_ENTRANTS; i++) {
        const kr_lane_result *lane = stint->lanes[i];
        if (has_samples(lane)) {
            double *ratios = kr_arena_allocate(arena, lane->sample_count, sizeof *ratios);
            for (size_t s = 0; s < lane->sample_count; s++) {
                ratios[s] = lane->samples[s] / lane->seconds;
            }
            kr_sort_reals(ratios, lane->sample_count);
            item.strips[i] = (strip){ratios, lane->sample_count};
            item.strip_count++;
        }
    }
    return item;
}

typedef struct {
    double width; /* the most that a lane's slowest sample is over its fastest */
    const kr_stint *stint;
} candidate;

static double width_of(const kr_stint *stint)
{
    double width = 0;
    for (size_t i = 0; i < KR_MOST_ENTRANTS; i++) {
        kr_bounds times = {0};
        for (size_t s = 0; has_samples(stint->lanes[i]) && s < stint->lanes[i]->sample_count; s++) {
            kr_bounds_cover(&times, stint->lanes[i]->samples[s]);
        }
        width = times.is_set ? fmax(width, times.high / times.low) : width;
    }
    return width;
}

static int widest_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;
    int order = KR_ORDER(b->width, a->width);
    return order != 0 ? order : KR_ORDER(a->stint, b->stint);
}

static void write_caption(const spread *figure, size_t left_out, kr_text *caption)
{
    size_t fewest = SIZE_MAX;
    size_t most = 0;
    for (const row *item = figure->rows; item < figure->rows + figure->row_count; item++) {
        for (const strip *samples = item->strips; samples < item->strips + KR_MOST_ENTRANTS;
             samples++) {
            fewest = samples->count > 0 ? kr_min(fewest, samples->count) : fewest;
            most = kr_max(most, samples->count);
        }
    }
    kr_text_format(caption,
                   fewest < most ? "Each strip is one lane's %zu to %zu"
                                 : "Each strip is one lane's %zu",
                   fewest, most);
    kr_text_format(
        caption,
        " samples about their own median, so it shows steadiness and not speed. The box holds the "
        "middle half, and ticks are %s, out to the extremes. The widest races come first.",
        most > MOST_TICKS ? "some of the rest" : "the rest");
    if (left_out > 0) {
        kr_text_format(caption, " %s steadier %s left out.", kr_label_count(left_out).text,
                       kr_plural(left_out, "race is", "races are"));
    }
}

void kr_chart_spread(kr_album *album, const kr_panel *panel)
{
    candidate *candidates =
        kr_arena_allocate(&album->scratch, panel->stint_count, sizeof(candidate));
    size_t count = 0;
    for (const kr_stint *stint = panel->stints; stint < panel->stints + panel->stint_count;
         stint++) {
        candidates[count] = (candidate){width_of(stint), stint};
        count += candidates[count].width > 0;
    }
    if (count == 0 || !kr_album_admits(album, KR_CHART_SPREAD)) {
        return;
    }
    qsort(candidates, count, sizeof *candidates, widest_first);

    spread figure = {.panel = panel};
    const kr_stint *stints[MOST_ROWS];
    for (size_t strips = 0; figure.row_count < kr_min(count, MOST_ROWS); figure.row_count++) {
        stints[figure.row_count] = candidates[figure.row_count].stint;
        figure.rows[figure.row_count] = row_of(stints[figure.row_count], &album->scratch);
        strips += figure.rows[figure.row_count].strip_count;
        if (strips > MOST_STRIPS) {
            break;
        }
    }
    kr_draft draft = {KR_CHART_SPREAD, panel, .title = "The spread of samples", .paint = paint,
                      .figure = &figure};
    write_caption(&figure, count - figure.row_count, &draft.caption);
    kr_caption_doubts(&draft.caption, stints, figure.row_count);
    kr_album_add(album, &draft);
}
