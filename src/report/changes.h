/* What changed between two runs, for people and for programs. Each appends to the text. */
#ifndef KR_REPORT_CHANGES_H
#define KR_REPORT_CHANGES_H

#include "analysis/compare/changes.h"

void kr_report_changes(const kr_changes *changes, bool colour, kr_text *text);

/* The answer alone, with no newline at its end. The files' text in it is made printable. */
void kr_describe_verdict(const kr_changes *changes, kr_text *text);

/* changes_json.c */
void kr_changes_to_json(const kr_changes *changes, kr_text *text);

#endif
