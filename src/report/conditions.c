/* One line on the conditions of a device over a series. remarks.c flags a disturbance. */
#include "report/parts.h"
#include "results/extremes.h"

static void widen(kr_conditions *all, const kr_conditions *seen, kr_text *brakes)
{
    kr_extremes_take_in(all, seen);
    if (seen->throttling && strcmp(seen->throttling, "none") != 0 &&
        !strstr(kr_text_string(brakes), seen->throttling)) {
        kr_text_format(brakes, "%s%s", brakes->length > 0 ? " or " : "", seen->throttling);
    }
}

static void describe(const kr_conditions *all, const kr_text *brakes, kr_text *line)
{
    if (all->least_clock_hertz > 0 && all->least_clock_hertz < all->most_clock_hertz) {
        kr_text_format(line, "%s to ", kr_label_figure(all->least_clock_hertz / KR_MEGA).text);
    }
    kr_text_format(line, "%s MHz", kr_label_figure(all->most_clock_hertz / KR_MEGA).text);
    if (all->most_celsius > 0) {
        kr_text_format(line, ", up to %.0f °C", all->most_celsius);
    }
    kr_label others = all->other_processes < 0 ? (kr_label){"unknown"}
                                               : kr_label_count((uint64_t)all->other_processes);
    kr_text_format(line, "; throttling: %s; other processes: %s",
                   brakes->length > 0 ? brakes->data
                   : all->throttling  ? "none"
                                      : "unknown",
                   others.text);
}

void kr_report_conditions(const kr_series *series, const kr_device *device, kr_text *text)
{
    kr_conditions all = KR_NO_EXTREMES;
    kr_text brakes = {0};
    for (size_t r = 0; r < series->race_count; r++) {
        for (size_t i = 0; i < series->races[r].condition_count; i++) {
            const kr_conditions *seen = &series->races[r].conditions[i];
            if (seen->device == device && seen->most_clock_hertz > 0) {
                widen(&all, seen, &brakes);
            }
        }
    }
    if (all.most_clock_hertz > 0) {
        kr_text line = {0};
        describe(&all, &brakes, &line);
        kr_paragraph(text, 0, "Conditions of %s: %s", device->name, line.data);
        kr_text_free(&line);
    }
    kr_text_free(&brakes);
}
