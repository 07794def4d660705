/* Places the labels of a plot's points so that they cover neither each other nor the marks. */
#ifndef KR_REPORT_CHARTS_LABELS_H
#define KR_REPORT_CHARTS_LABELS_H

#include "report/charts/canvas.h"

/* Set the canvas and the bounds, and leave the rest zeroed. */
typedef struct {
    kr_canvas *canvas;
    kr_box bounds;
    kr_box *taken;
    size_t taken_count;
    kr_position *marks;
    size_t mark_count;
} kr_labeller;

/* These keep later labels away. */
void kr_labeller_avoid_mark(kr_labeller *labeller, kr_position centre);
void kr_labeller_avoid_line(kr_labeller *labeller, kr_position from, kr_position to);

/* Labels a column of marks by its two ends, the upper first. Draws the text in the nearest free
 * place within `reach_pixels`, with a leader line unless it plainly belongs there. False if there
 * is no such place. */
bool kr_labeller_place(kr_labeller *labeller, const kr_position ends[2], const char *text,
                       double reach_pixels);

#endif
