#include "report/charts/labels.h"

#include <math.h>

enum {
    MARK_PIXELS = 5, /* from the centre of a mark to its edge */
    NEAREST_PIXELS = 8,
    STEP_PIXELS = 11,
};

static bool overlap(kr_box a, kr_box b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static kr_box box_around(kr_position centre, double half_width, double half_height)
{
    return (kr_box){centre.x - half_width, centre.y - half_height, centre.x + half_width,
                    centre.y + half_height};
}

static kr_position part_way(kr_position from, kr_position to, double share)
{
    return (kr_position){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static void avoid(kr_labeller *labeller, kr_box box)
{
    labeller->taken =
        kr_arena_grow(&labeller->canvas->arena, labeller->taken, labeller->taken_count, sizeof box);
    labeller->taken[labeller->taken_count++] = box;
}

void kr_labeller_avoid_mark(kr_labeller *labeller, kr_position centre)
{
    avoid(labeller, box_around(centre, MARK_PIXELS, MARK_PIXELS));
    labeller->marks = kr_arena_grow(&labeller->canvas->arena, labeller->marks, labeller->mark_count,
                                    sizeof centre);
    labeller->marks[labeller->mark_count++] = centre;
}

void kr_labeller_avoid_line(kr_labeller *labeller, kr_position from, kr_position to)
{
    const double piece_pixels = 4;
    size_t pieces = 1 + (size_t)(fmin(fabs(to.x - from.x), fabs(to.y - from.y)) / piece_pixels);
    for (size_t i = 0; i < pieces; i++) {
        const kr_position a = part_way(from, to, (double)i / (double)pieces);
        const kr_position b = part_way(from, to, (double)(i + 1) / (double)pieces);
        avoid(labeller, (kr_box){fmin(a.x, b.x) - 1, fmin(a.y, b.y) - 1, fmax(a.x, b.x) + 1,
                                 fmax(a.y, b.y) + 1});
    }
}

static bool is_free(const kr_labeller *labeller, kr_box box)
{
    const kr_box *bounds = &labeller->bounds;
    bool is = box.left >= bounds->left && box.right <= bounds->right && box.top >= bounds->top &&
              box.bottom <= bounds->bottom;
    for (size_t i = 0; is && i < labeller->taken_count; i++) {
        is = !overlap(box, labeller->taken[i]);
    }
    return is;
}

/* A leader may cross a line, but not a label or another point's mark. */
static bool is_clear_way(const kr_labeller *labeller, kr_position from, kr_position to,
                         double pixels)
{
    for (int along = NEAREST_PIXELS + 2; along < pixels; along += 3) {
        const kr_box dot = box_around(part_way(from, to, along / pixels), 1, 1);
        for (const kr_box *box = labeller->taken; box < labeller->taken + labeller->taken_count;
             box++) {
            bool is_solid =
                fmin(box->right - box->left, box->bottom - box->top) > 2 * MARK_PIXELS - 1;
            if (is_solid && overlap(dot, *box)) {
                return false;
            }
        }
    }
    return true;
}

/* Whether a label might be taken for that of another column's mark. */
static bool is_near_strangers(const kr_labeller *labeller, const kr_position ends[2], kr_box box)
{
    bool is = false;
    for (const kr_position *mark = labeller->marks; mark < labeller->marks + labeller->mark_count;
         mark++) {
        bool is_own = mark->x == ends->x && mark->y >= ends[0].y && mark->y <= ends[1].y;
        is |= !is_own &&
              overlap(box, box_around(*mark, NEAREST_PIXELS + MARK_PIXELS, NEAREST_PIXELS));
    }
    return is;
}

static bool try_place(kr_labeller *labeller, const kr_position ends[2], kr_position spot,
                      kr_position way, double pixels, const char *text)
{
    kr_canvas *canvas = labeller->canvas;
    double half_width = kr_text_pixels(canvas, text, false) / 2 + 2;
    double half_height = canvas->font_pixels / 2 + 1;
    double length = hypot(way.x, way.y);
    const kr_position edge = {spot.x + way.x * pixels / length, spot.y + way.y * pixels / length};
    const kr_position centre = {edge.x + way.x * half_width, edge.y + way.y * half_height};
    const kr_box box = box_around(centre, half_width, half_height);
    if (!is_free(labeller, box) || !is_clear_way(labeller, spot, edge, pixels) ||
        is_near_strangers(labeller, ends, box)) {
        return false;
    }
    if (pixels > NEAREST_PIXELS) {
        const kr_position start = part_way(spot, edge, MARK_PIXELS / pixels);
        kr_draw_line(canvas, start, edge, (kr_pen){KR_INK_RULE, .width = 0.8});
        kr_labeller_avoid_line(labeller, start, edge);
    }
    kr_draw_text(canvas, centre, text, (kr_type_style){.anchor = KR_ANCHOR_MIDDLE});
    avoid(labeller, box);
    return true;
}

bool kr_labeller_place(kr_labeller *labeller, const kr_position ends[2], const char *text,
                       double reach_pixels)
{
    static const kr_position ways[] = {{1, 0}, {-1, 0}, {0, -1},  {0, 1},
                                       {1, 1}, {1, -1}, {-1, -1}, {-1, 1}};
    for (int pixels = NEAREST_PIXELS; pixels <= reach_pixels; pixels += STEP_PIXELS) {
        for (size_t i = 0; i < 2; i++) {
            for (size_t way = 0; way < KR_COUNT(ways); way++) {
                bool is_askew = ways[way].x != 0 && ways[way].y != 0; /* so it needs a leader */
                if ((!is_askew || pixels > NEAREST_PIXELS) &&
                    try_place(labeller, ends, ends[i], ways[way], pixels, text)) {
                    return true;
                }
            }
        }
    }
    return false;
}
