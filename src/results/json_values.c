#include "results/json_values.h"

#include <math.h>

json_t *kr_json_string(const char *value)
{
    if (!value || !value[0]) {
        return value ? json_string("") : json_null();
    }
    json_t *valid = json_string(value);
    if (!valid) {
        kr_text text = {0};
        kr_text_append_printable(&text, value);
        valid = json_string(kr_text_string(&text));
        kr_text_free(&text);
    }
    return valid;
}

json_t *kr_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *kr_json_whole(uint64_t value)
{
    return json_integer((json_int_t)value);
}

json_t *kr_json_amount(double value)
{
    return fabs(value) < 0x1p63 && value == floor(value) ? json_integer((json_int_t)value)
                                                         : kr_json_real(value);
}

json_t *kr_json_if_measured(double value)
{
    return value > 0 ? kr_json_real(value) : json_null();
}

json_t *kr_json_if_known(uint64_t value)
{
    return value > 0 ? kr_json_whole(value) : json_null();
}

json_t *kr_json_notes(const kr_notes *notes)
{
    json_t *array = json_array();
    for (size_t i = 0; i < notes->count; i++) {
        json_array_append_new(array, kr_json_string(notes->items[i]));
    }
    return array;
}

json_t *kr_json_settings(const kr_settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; i < settings->count; i++) {
        const kr_setting *setting = &settings->items[i];
        kr_put(object, setting->name,
               setting->kind == KR_SETTING_SIZE   ? kr_json_whole(setting->size)
               : setting->kind == KR_SETTING_REAL ? kr_json_real(setting->real)
                                                  : kr_json_string(setting->text));
    }
    return object;
}

void kr_put_samples(json_t *object, const double *samples, const size_t *blocks, size_t count)
{
    json_t *sample_list = json_array();
    json_t *block_list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(sample_list, kr_json_real(samples[i]));
        json_array_append_new(block_list, kr_json_whole(blocks[i]));
    }
    kr_put(object, "samples", sample_list);
    kr_put(object, "blocks", block_list);
}

static int append(const char *bytes, size_t length, void *text)
{
    kr_text_append_bytes(text, bytes, length);
    return 0;
}

void kr_json_finish(json_t *root, kr_text *text)
{
    json_dump_callback(root, append, text, JSON_INDENT(1));
    kr_text_append(text, "\n");
    json_decref(root);
}
