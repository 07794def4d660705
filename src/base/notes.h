/* A few sentences that travel with a result. Plain data: a zeroed list is empty. */
#ifndef KR_BASE_NOTES_H
#define KR_BASE_NOTES_H

#include "base/common.h"

enum {
    KR_MAX_NOTES = 12,
    KR_NOTE_BYTES = 400
};

typedef struct {
    size_t count;
    char items[KR_MAX_NOTES][KR_NOTE_BYTES];
} kr_notes;

/* Adds a note unless it is there already. When the list overflows, its last note says so. */
void kr_notes_add(kr_notes *notes, const char *format, ...) KR_PRINTF(2, 3);
void kr_notes_merge(kr_notes *notes, const kr_notes *more);

#endif
