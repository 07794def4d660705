/* Reports as files: HTML, Markdown, CSV, LaTeX and SVG. docs/report.md describes each. Nothing here
 * touches the disk. */
#ifndef KR_REPORT_PAGES_PAGES_H
#define KR_REPORT_PAGES_PAGES_H

#include "analysis/advise/advise.h"

typedef struct {
    const kr_runs *runs;
    const kr_advice *advice;
    const char *const *command; /* that made the report from files; NULL for a live run */
    size_t command_count;
} kr_report_subject;

typedef struct {
    const char *path;
    const char *text;
} kr_report_file;

typedef struct {
    kr_report_file *items;
    size_t count;
} kr_report_files;

/* KR_BAD_INPUT unless the path names a format by its extension, or a folder by a last slash. */
kr_status kr_report_check_name(const char *path, kr_error *error);

/* The files for a path that passed that check, which live in the arena. A LaTeX table or charts of
 * results with no times would be empty, and then there are none. */
kr_report_files kr_report_make(const kr_report_subject *subject, const char *path, kr_arena *arena);

#endif
