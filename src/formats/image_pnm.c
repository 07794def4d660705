/* PGM and PPM: P2 and P3 are text, and P5 and P6 are binary. */
#include <ctype.h>
#include <string.h>

#include "base/number.h"
#include "formats/encoding.h"
#include "formats/image_formats.h"

typedef struct {
    const char *next;
    const char *end;
    size_t line;
} scanner;

static const char *skip_mark(const kr_file *file)
{
    return file->data + (kr_starts_with(file->data, KR_UTF8_MARK) ? strlen(KR_UTF8_MARK) : 0);
}

bool kr_is_pnm(const kr_file *file)
{
    const char *magic = skip_mark(file);
    return magic[0] == 'P' && magic[1] && strchr("2356", magic[1]) &&
           (isspace((unsigned char)magic[2]) || magic[2] == '#');
}

static void skip_comment(scanner *text)
{
    text->next += *text->next == '#' ? strcspn(text->next, "\r\n") : 0;
}

static void skip_space(scanner *text)
{
    for (skip_comment(text); isspace((unsigned char)*text->next); skip_comment(text)) {
        text->line += text->next[0] == '\n' || (text->next[0] == '\r' && text->next[1] != '\n');
        text->next++;
    }
}

static kr_status scan(scanner *text, const char *meaning, uint32_t largest, uint32_t *value,
                      kr_error *error)
{
    skip_space(text);
    if (text->next == text->end) {
        return KR_FAIL(error, KR_BAD_INPUT, "line %zu: the file is cut short before a %s",
                       text->line, meaning);
    }
    const char *start = text->next;
    uint64_t number = 0;
    while (isdigit((unsigned char)*text->next) && number <= largest) {
        number = 10 * number + (uint64_t)(*text->next++ - '0');
    }
    bool ended =
        text->next == text->end || isspace((unsigned char)*text->next) || *text->next == '#';
    if (number > largest || !ended) {
        char word[32];
        kr_format(word, sizeof word, "%.*s", (int)kr_min(strcspn(start, " \t\r\n"), sizeof word),
                  start);
        return KR_FAIL(error, KR_BAD_INPUT, "line %zu: the %s '%s' is not a whole number up to %s",
                       text->line, meaning, kr_label_excerpt(word).text,
                       kr_label_count(largest).text);
    }
    *value = (uint32_t)number;
    return KR_OK;
}

static kr_status read_text(scanner *text, size_t count, kr_image *image, kr_pixel_format format,
                           kr_error *error)
{
    if (count > (size_t)(text->end - text->next)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the file is cut short: its header promises %s samples",
                       kr_label_count(count).text);
    }
    KR_TRY(kr_image_allocate(image, format, error));
    for (size_t i = 0; i < count; i++) {
        uint32_t sample;
        KR_TRY(scan(text, "sample", format.white, &sample, error));
        kr_image_set_sample(image, format, i, sample);
    }
    skip_space(text);
    if (text->next != text->end) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "line %zu: more follows the %s samples that the header promises", text->line,
                       kr_label_count(count).text);
    }
    return KR_OK;
}

static kr_status read_binary(scanner *text, size_t count, kr_image *image, kr_pixel_format format,
                             kr_error *error)
{
    size_t promised_bytes = count * kr_sample_bytes(format);
    skip_comment(text);
    /* One blank ends the header, or the two of a Windows line end where the size leaves room. */
    bool windows = kr_starts_with(text->next, "\r\n") &&
                   (size_t)(text->end - text->next) >= promised_bytes + 2;
    text->next += windows ? 2 : text->next < text->end;
    size_t found_bytes = (size_t)(text->end - text->next);
    if (found_bytes < promised_bytes ||
        strspn(text->next + promised_bytes, "\r\n") < found_bytes - promised_bytes) {
        return KR_FAIL(error, KR_BAD_INPUT, "its header promises %s bytes of pixels, and %s follow",
                       kr_label_count(promised_bytes).text, kr_label_count(found_bytes).text);
    }
    KR_TRY(kr_image_allocate(image, format, error));
    const uint8_t *bytes = (const uint8_t *)text->next;
    for (size_t i = 0; i < count; i++) {
        uint32_t sample =
            format.white > UINT8_MAX ? bytes[2 * i] * 256U + bytes[2 * i + 1] : bytes[i];
        if (sample > format.white) {
            size_t pixel = i / format.channels;
            return KR_FAIL(error, KR_BAD_INPUT,
                           "pixel x=%zu, y=%zu: %u is above the stated largest sample, %u",
                           pixel % image->width, pixel / image->width, sample, format.white);
        }
        kr_image_set_sample(image, format, i, sample);
    }
    return KR_OK;
}

kr_status kr_pnm_decode(const kr_file *file, kr_image *image, kr_pixel_format *format,
                        kr_error *error)
{
    const char *magic = skip_mark(file);
    scanner text = {magic + 2, file->data + file->size_bytes, 1};
    format->channels = magic[1] == '3' || magic[1] == '6' ? 3 : 1;
    KR_TRY(scan(&text, "width", UINT32_MAX, &image->width, error));
    KR_TRY(scan(&text, "height", UINT32_MAX, &image->height, error));
    KR_TRY(scan(&text, "largest sample", UINT16_MAX, &format->white, error));
    if (format->white == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "line %zu: the largest sample is 0", text.line);
    }
    KR_TRY(kr_image_check_size(image->width, image->height, error));
    size_t count = (size_t)image->width * image->height * format->channels;
    return magic[1] < '5' ? read_text(&text, count, image, *format, error)
                          : read_binary(&text, count, image, *format, error);
}

void kr_pnm_encode(const kr_image *image, kr_pixel_format format, bool colour, kr_text *bytes)
{
    kr_text_format(bytes, "P%d\n%u %u\n%u\n", colour ? 6 : 5, image->width, image->height,
                   format.white);
    size_t sample_bytes = kr_sample_bytes(format);
    for (size_t pixel = 0; pixel < (size_t)image->width * image->height; pixel++) {
        for (size_t channel = 0; channel < (colour ? 3U : 1U); channel++) {
            size_t index = pixel * format.channels + (format.channels > 2 ? channel : 0);
            uint32_t sample = kr_image_sample(image, format, index);
            uint8_t big_endian[] = {(uint8_t)(sample >> 8), (uint8_t)sample};
            kr_text_append_bytes(bytes, big_endian + sizeof big_endian - sample_bytes,
                                 sample_bytes);
        }
    }
}
