/* The values that our JSON files are made of. Each call gives a new reference. */
#ifndef KR_RESULTS_JSON_VALUES_H
#define KR_RESULTS_JSON_VALUES_H

#include <jansson.h>

#include "base/notes.h"
#include "results/settings.h"

/* Takes over the value. */
static inline void kr_put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

/* Null for NULL. Bytes that are not UTF-8, as a file's name may hold, are spelled \xNN. */
json_t *kr_json_string(const char *value);

/* Null where it is not finite. */
json_t *kr_json_real(double value);
json_t *kr_json_whole(uint64_t value);

/* A whole number where it is one. */
json_t *kr_json_amount(double value);

/* Null for 0. */
json_t *kr_json_if_measured(double value);
json_t *kr_json_if_known(uint64_t value);

json_t *kr_json_notes(const kr_notes *notes);
json_t *kr_json_settings(const kr_settings *settings);

/* Puts the lists `samples` and `blocks`. */
void kr_put_samples(json_t *object, const double *samples, const size_t *blocks, size_t count);

/* Appends the value and a newline, and drops the reference. */
void kr_json_finish(json_t *root, kr_text *text);

#endif
