/* Reading a JSON document field by field.
 *
 * A field that is absent or null gives 0, false, NULL or nothing. One of the wrong kind gives the
 * same and is a fault. Reading goes on past a fault, and the first is kept with its line. */
#ifndef KR_RESULTS_FIELD_H
#define KR_RESULTS_FIELD_H

#include <jansson.h>

#include "base/error.h"
#include "base/notes.h"
#include "results/explanation.h"
#include "results/settings.h"

typedef struct {
    const char *path;
    const char *text;
    kr_arena *arena; /* for all that is read */
    kr_error *error;
    bool has_fault;
} kr_document;

/* A value and the way to it. It must not outlive its parent. */
typedef struct kr_json_field {
    kr_document *document;
    json_t *value; /* NULL where it is absent or null */
    const struct kr_json_field *parent;
    const char *key; /* NULL in a list */
    size_t index;
} kr_json_field;

kr_json_field kr_json_member(const kr_json_field *object, const char *key);
kr_json_field kr_json_item(const kr_json_field *list, size_t index);

/* The items of a list. More than `most` is a fault, and so is any fault before: both give 0. */
size_t kr_json_length(const kr_json_field *list, size_t most);

/* Blames the field: "FILE:LINE: races[2].seed" goes before the words. */
void kr_fault(const kr_json_field *field, const char *format, ...) KR_PRINTF(2, 3);

/* Makes it a fault if the member is absent. */
void kr_insist_on(const kr_json_field *object, const char *key);

/* An amount is 0, or from 1e-30 to 1e30, so that products and ratios of amounts stay finite. */
double kr_as_amount(const kr_json_field *field);
uint64_t kr_as_whole(const kr_json_field *field, uint64_t most);
const char *kr_as_text(const kr_json_field *field);

/* The same for members. */
double kr_read_amount(const kr_json_field *object, const char *key);
double kr_read_real(const kr_json_field *object, const char *key);
uint64_t kr_read_count(const kr_json_field *object, const char *key, uint64_t most);
const char *kr_read_text(const kr_json_field *object, const char *key);
const char *kr_read_text_or(const kr_json_field *object, const char *key, const char *otherwise);
bool kr_read_flag(const kr_json_field *object, const char *key);

/* Its place in `names`, which ends in NULL. */
size_t kr_read_name(const kr_json_field *object, const char *key, const char *const *names,
                    size_t otherwise);

/* Into a field of fixed size, cut short if need be. */
void kr_read_into(const kr_json_field *object, const char *key, char *field, size_t field_bytes);

/* The member `key`, with `low` and `high` beside it. */
kr_interval kr_read_interval(const kr_json_field *object, const char *key);

void kr_read_notes(const kr_json_field *object, const char *key, kr_notes *notes);
kr_settings kr_read_settings(const kr_json_field *object, const char *key);

#endif
