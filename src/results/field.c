#include "results/field.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/words.h"

enum {
    MOST_DEPTH = 16,
    MOST_SETTINGS = 1024,
    MOST_NOTES = 1024,
};

static const double largest_number = 1e30;

/* ---- Where a field stands. Jansson keeps no lines, and the text is known to be sound. ---- */

static const char blanks[] = " \t\n\r";

static const char *past_string(const char *quote)
{
    const char *at = quote + 1;
    while (*at != '"') {
        at += *at == '\\' ? 2 : 1;
    }
    return at + 1;
}

/* The start of the next item or member, or NULL after the last. */
static const char *next_sibling(const char *at)
{
    for (int depth = 0; *at && depth >= 0; at = *at == '"' ? past_string(at) : at + 1) {
        if (*at == ',' && depth == 0) {
            return at + 1 + strspn(at + 1, blanks);
        }
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return NULL;
}

/* From the start of its parent's value to the start of its own. One that is absent stays there. */
static const char *step_into(const char *parent, const kr_json_field *field)
{
    if (*parent != (field->key ? '{' : '[')) {
        return parent;
    }
    size_t length = field->key ? strlen(field->key) : 0;
    const char *at = parent + 1 + strspn(parent + 1, blanks);
    for (size_t i = 0; at; i++, at = next_sibling(at)) {
        if (!field->key && i == field->index) {
            return at;
        }
        if (field->key && *at == '"' && strncmp(at + 1, field->key, length) == 0 &&
            past_string(at) == at + length + 2) {
            at += length + 2;
            return at + strspn(at, ": \t\n\r");
        }
    }
    return parent;
}

/* Gives its line, and appends the way to it. */
static size_t locate(const kr_json_field *field, kr_text *way)
{
    const char *text = field->document->text;
    const kr_json_field *steps[MOST_DEPTH];
    size_t depth = 0;
    for (; field->parent && depth < MOST_DEPTH; field = field->parent) {
        steps[depth++] = field;
    }
    const char *at = text + strspn(text, blanks);
    while (depth-- > 0) {
        at = step_into(at, steps[depth]);
        if (steps[depth]->key) {
            kr_text_format(way, "%s%.80s", way->length > 0 ? "." : "", steps[depth]->key);
        } else {
            kr_text_format(way, "[%zu]", steps[depth]->index);
        }
    }
    return 1 + kr_count_newlines(text, at);
}

void kr_fault(const kr_json_field *field, const char *format, ...)
{
    kr_document *document = field->document;
    if (document->has_fault) {
        return;
    }
    document->has_fault = true;
    kr_text words = {0};
    size_t line = locate(field, &words);
    kr_text_append(&words, words.length > 0 ? " " : "");
    va_list arguments;
    va_start(arguments, format);
    kr_text_format_list(&words, format, arguments);
    va_end(arguments);
    kr_error_set(document->error, "%s:%zu: %s", document->path, line, kr_text_string(&words));
    kr_text_free(&words);
}

/* ---- Finding fields ---- */

static bool is_of_kind(const kr_json_field *field, bool is, const char *kind)
{
    if (field->value && !is) {
        kr_fault(field, "must be %s", kind);
    }
    return is;
}

static json_t *unless_null(json_t *value)
{
    return json_is_null(value) ? NULL : value;
}

kr_json_field kr_json_member(const kr_json_field *object, const char *key)
{
    is_of_kind(object, json_is_object(object->value), "an object");
    return (kr_json_field){object->document, unless_null(json_object_get(object->value, key)),
                           object, key, 0};
}

kr_json_field kr_json_item(const kr_json_field *list, size_t index)
{
    const kr_json_field item = {list->document, unless_null(json_array_get(list->value, index)),
                                list, NULL, index};
    if (!item.value) {
        kr_fault(&item, "is missing");
    }
    return item;
}

size_t kr_json_length(const kr_json_field *list, size_t most)
{
    is_of_kind(list, json_is_array(list->value), "a list");
    size_t count = json_array_size(list->value);
    if (count > most) {
        kr_fault(list, "has %zu items, and the limit is %zu", count, most);
    }
    return list->document->has_fault ? 0 : count;
}

void kr_insist_on(const kr_json_field *object, const char *key)
{
    const kr_json_field member = kr_json_member(object, key);
    if (!member.value) {
        kr_fault(&member, "is missing");
    }
}

/* ---- Values ---- */

static double as_real(const kr_json_field *field)
{
    double number = json_number_value(field->value);
    bool is_sound = json_is_number(field->value) && fabs(number) <= largest_number;
    return is_of_kind(field, is_sound, "a number of at most 1e30") ? number : 0;
}

double kr_as_amount(const kr_json_field *field)
{
    double number = as_real(field);
    bool is_sound = number == 0 || number >= 1 / largest_number;
    return is_of_kind(field, is_sound, "0, or a number from 1e-30 up") ? number : 0;
}

/* Other programs may have written 4096 as 4096.0. */
uint64_t kr_as_whole(const kr_json_field *field, uint64_t most)
{
    double real = json_number_value(field->value);
    bool is_whole =
        json_is_number(field->value) && real >= 0 && real <= 0x1p63 && real == floor(real);
    uint64_t whole = !is_whole                       ? 0
                     : json_is_integer(field->value) ? (uint64_t)json_integer_value(field->value)
                                                     : (uint64_t)real;
    if (is_of_kind(field, is_whole, "a whole number that is not negative") && whole > most) {
        kr_fault(field, "is %" PRIu64 ", and can be at most %" PRIu64, whole, most);
        return 0;
    }
    return whole;
}

const char *kr_as_text(const kr_json_field *field)
{
    return is_of_kind(field, json_is_string(field->value), "a string")
               ? kr_arena_copy(field->document->arena, json_string_value(field->value),
                               json_string_length(field->value))
               : NULL;
}

double kr_read_amount(const kr_json_field *object, const char *key)
{
    const kr_json_field member = kr_json_member(object, key);
    return kr_as_amount(&member);
}

double kr_read_real(const kr_json_field *object, const char *key)
{
    const kr_json_field member = kr_json_member(object, key);
    return as_real(&member);
}

uint64_t kr_read_count(const kr_json_field *object, const char *key, uint64_t most)
{
    const kr_json_field member = kr_json_member(object, key);
    return kr_as_whole(&member, most);
}

const char *kr_read_text(const kr_json_field *object, const char *key)
{
    const kr_json_field member = kr_json_member(object, key);
    return kr_as_text(&member);
}

const char *kr_read_text_or(const kr_json_field *object, const char *key, const char *otherwise)
{
    const char *text = kr_read_text(object, key);
    return text ? text : otherwise;
}

bool kr_read_flag(const kr_json_field *object, const char *key)
{
    const kr_json_field member = kr_json_member(object, key);
    return is_of_kind(&member, json_is_boolean(member.value), "true or false") &&
           json_is_true(member.value);
}

size_t kr_read_name(const kr_json_field *object, const char *key, const char *const *names,
                    size_t otherwise)
{
    const kr_json_field member = kr_json_member(object, key);
    if (!is_of_kind(&member, json_is_string(member.value), "a string")) {
        return otherwise;
    }
    const char *word = json_string_value(member.value);
    kr_text known = {0};
    size_t index = 0;
    while (names[index] && strcmp(names[index], word) != 0) {
        index++;
    }
    if (names[index]) {
        return index;
    }
    for (size_t i = 0; names[i]; i++) {
        kr_text_format(&known, "%s%s", i == 0 ? "" : names[i + 1] ? ", " : " or ", names[i]);
    }
    kr_fault(&member, "is '%.80s', and must be %s", word, kr_text_string(&known));
    kr_text_free(&known);
    return otherwise;
}

void kr_read_into(const kr_json_field *object, const char *key, char *field, size_t field_bytes)
{
    kr_format(field, field_bytes, "%s", kr_read_text_or(object, key, ""));
}

kr_interval kr_read_interval(const kr_json_field *object, const char *key)
{
    kr_interval interval = {.value = kr_read_real(object, key)};
    interval.low =
        kr_json_member(object, "low").value ? kr_read_real(object, "low") : interval.value;
    interval.high =
        kr_json_member(object, "high").value ? kr_read_real(object, "high") : interval.value;
    if (interval.low > interval.value || interval.value > interval.high) {
        kr_fault(object, "has a %s that does not lie between its low and its high", key);
    }
    return interval;
}

void kr_read_notes(const kr_json_field *object, const char *key, kr_notes *notes)
{
    const kr_json_field list = kr_json_member(object, key);
    for (size_t i = 0; i < kr_json_length(&list, MOST_NOTES); i++) {
        const kr_json_field item = kr_json_item(&list, i);
        const char *note = kr_as_text(&item);
        kr_notes_add(notes, "%s", note ? note : "");
    }
}

static kr_setting setting_of(const kr_json_field *field)
{
    kr_arena *arena = field->document->arena;
    kr_setting setting = {.name = kr_arena_format(arena, "%s", field->key)};
    if (json_is_integer(field->value) && json_integer_value(field->value) >= 0) {
        setting.kind = KR_SETTING_SIZE;
        setting.size = (uint64_t)json_integer_value(field->value);
        setting.text = kr_arena_format(arena, "%" PRIu64, setting.size);
    } else if (json_is_number(field->value)) {
        setting.kind = KR_SETTING_REAL;
        setting.real = json_number_value(field->value);
        setting.text = kr_arena_format(arena, "%s", kr_label_exact(setting.real).text);
    } else if (json_is_boolean(field->value)) {
        setting.text = json_is_true(field->value) ? "true" : "false";
    } else {
        setting.text = json_is_string(field->value) ? kr_as_text(field) : NULL;
    }
    return setting;
}

/* A value that is no word or number can only be a later release's, and is passed over. */
kr_settings kr_read_settings(const kr_json_field *object, const char *key)
{
    const kr_json_field values = kr_json_member(object, key);
    kr_settings settings = {0};
    is_of_kind(&values,
               json_is_object(values.value) && json_object_size(values.value) <= MOST_SETTINGS,
               "an object of at most 1,024 values");
    for (void *at = json_object_iter(values.value); at && !object->document->has_fault;
         at = json_object_iter_next(values.value, at)) {
        const kr_json_field value = kr_json_member(&values, json_object_iter_key(at));
        const kr_setting setting = setting_of(&value);
        if (setting.text) {
            settings.items = kr_arena_grow(object->document->arena, settings.items, settings.count,
                                           sizeof setting);
            settings.items[settings.count++] = setting;
        }
    }
    return settings;
}
