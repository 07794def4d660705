#include "formats/records.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "formats/csv_dialect.h"
#include "formats/encoding.h"
#include "formats/scan.h"

kr_status kr_records_next_line(kr_records *records, const char **line, kr_error *error)
{
    for (;;) {
        KR_TRY(kr_source_next_line(records->source, line, error));
        if (!*line || isdigit((unsigned char)**line)) {
            return KR_OK;
        }
        char first = (*line)[strspn(*line, KR_RECORD_PADDING)];
        if (first != '\0' && first != '%' && first != '#') {
            return KR_OK;
        }
    }
}

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t') {
        text++;
    }
    return text;
}

/* The way of nearly every line: plain numbers, with the same separator between all of them. */
static bool parse_plain(const char *text, const char *readable, const kr_record_form *form,
                        kr_record *record)
{
    size_t field_count = form->whole_count + form->has_value;
    char separator = '\0';
    text = skip_blanks(text);
    for (size_t i = 0; i < field_count; i++) {
        const char *end = i < form->whole_count
                              ? kr_scan_whole(text, &record->wholes[i])
                              : kr_scan_real_within(text, readable, &record->value);
        if (!end) {
            return false;
        }
        text = skip_blanks(end);
        if (i + 1 == field_count) {
            break;
        }
        bool marked = *text == ',' || *text == ';';
        char found = (char)(marked ? *text : ' ');
        if ((!marked && text == end) || (i > 0 && found != separator)) {
            return false;
        }
        separator = found;
        text = marked ? skip_blanks(text + 1) : text;
    }
    return *text == '\0';
}

bool kr_read_whole(const char *text, uint64_t *value)
{
    const char *end = kr_scan_whole(text, value);
    if (end && *end == '\0') {
        return true;
    }
    double real;
    end = kr_scan_real(text, &real);
    if (!end || *end != '\0' || real < 0 || real >= 0x1p53 || real != floor(real)) {
        return false;
    }
    *value = (uint64_t)real;
    return true;
}

/* Leaves in the row the split that has `wanted` fields, or else the one with the most numbers. */
static void split(const char *line, size_t wanted, kr_csv_row *row)
{
    kr_csv_cursor start = {.next = line};
    char best = KR_CSV_BLANKS;
    size_t most = 0;
    for (const char *separator = kr_csv_separators; *separator; separator++) {
        kr_csv_split(start, *separator, row);
        size_t numbers = kr_csv_count_numbers(row);
        if (row->width == wanted && numbers == wanted) {
            return;
        }
        if (numbers > most) {
            best = *separator;
            most = numbers;
        }
    }
    kr_csv_split(start, best, row);
}

/* The file cannot be read twice, so a value's style is judged by the values up to it. */
static kr_status read_value(kr_records *records, const char *cell, double *value, kr_error *error)
{
    const char *end = kr_scan_real(cell, value);
    if (end && *end == '\0') {
        return KR_OK;
    }
    KR_TRY(kr_decimal_observe(&records->style, cell, error));
    kr_decimal_style style = records->style;
    kr_decimal_settle(&style, records->row->start.separator);
    kr_number number;
    KR_TRY(kr_decimal_read(&style, cell, (kr_number_type){KR_NUMBER_REAL, sizeof(double)}, &number,
                           error));
    *value = number.as_real;
    return KR_OK;
}

/* Without a comment, and with blanks for the no-break spaces of text from a web page. */
static char *tidy_copy(const char *line)
{
    char *copy = kr_allocate(strlen(line) + 1, 1);
    for (char *end = copy; *line && *line != '%'; line++) {
        bool is_space = *line == *"\u00A0" && kr_starts_with(line, "\u00A0");
        line += is_space;
        *end++ = (char)(is_space ? ' ' : *line);
    }
    return copy;
}

static kr_status parse_any(kr_records *records, const char *line, const kr_record_form *form,
                           kr_record *record, kr_error *error)
{
    free(records->row);
    records->row = kr_csv_row_new(strlen(line));
    kr_csv_row *row = records->row;
    size_t wanted = form->whole_count + form->has_value;
    char *tidy = tidy_copy(line);
    split(tidy, wanted, row);
    free(tidy);
    if (row->width != wanted) {
        bool cut = row->width < wanted && records->source->line_is_open;
        return KR_FAIL(error, KR_BAD_INPUT, "expected %s, but found '%s'%s", form->meaning,
                       kr_label_excerpt(skip_blanks(line)).text,
                       cut ? ": the file is truncated" : "");
    }
    for (size_t i = 0; i < form->whole_count; i++) {
        if (!kr_read_whole(row->cells[i], &record->wholes[i])) {
            return KR_FAIL(error, KR_BAD_INPUT, "expected %s, but '%s' is %s", form->meaning,
                           kr_label_excerpt(row->cells[i]).text,
                           kr_is_decimal(row->cells[i]) ? "out of range, or not a whole number"
                                                        : "not a number");
        }
    }
    return form->has_value ? read_value(records, row->cells[wanted - 1], &record->value, error)
                           : KR_OK;
}

kr_status kr_records_parse(kr_records *records, const char *line, const kr_record_form *form,
                           kr_record *record, kr_error *error)
{
    record->value = 1;
    return parse_plain(line, records->source->end, form, record)
               ? KR_OK
               : parse_any(records, line, form, record, error);
}

kr_status kr_records_check_promise(const kr_records *records, const kr_record_form *form,
                                   uint64_t count, const char *what, kr_error *error)
{
    uint64_t size_bytes = records->source->size_bytes;
    uint64_t shortest_bytes = 2 * (form->whole_count + form->has_value);
    if (size_bytes > 0 && count > size_bytes / shortest_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the header promises %s %s, more than a file of %s holds: it is truncated, "
                       "or the header is wrong",
                       kr_label_count(count).text, what, kr_label_bytes(size_bytes).text);
    }
    return KR_OK;
}

kr_status kr_records_refuse_shortfall(uint64_t found, uint64_t count, const char *what,
                                      size_t promise_line, kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT,
                   "the file is truncated: it ends after %s of the %s %s that line %zu promises",
                   kr_label_count(found).text, kr_label_count(count).text, what, promise_line);
}

kr_status kr_records_refuse_surplus(const char *line, uint64_t count, const char *what,
                                    size_t promise_line, kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT, "more %s than the %s that line %zu promises: '%s'", what,
                   kr_label_count(count).text, promise_line, kr_label_excerpt(line).text);
}

kr_status kr_records_refuse_index(uint64_t index, uint64_t count, const char *what, kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT, "%s %llu is out of range: the %ss are 1 to %llu", what,
                   (unsigned long long)index, what, (unsigned long long)count);
}

void kr_records_free(kr_records *records)
{
    free(records->row);
    records->row = NULL;
}
