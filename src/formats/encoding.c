#include "formats/encoding.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_GROWTH = 3, /* bytes of UTF-8 for one byte of any other encoding */
    TAR_MARK_OFFSET = 257,
    EXCERPT_BYTES = 48
};

typedef struct {
    const char *bytes;
    size_t length;
    const char *meaning;
} signature;

static const signature binary_formats[] = {
    {"PK\x03\x04", 4,
     "a workbook or zip archive (.xlsx, .ods, .npz); save it as CSV, .npy or Matrix Market"},
    {"\xD0\xCF\x11\xE0", 4, "an Excel workbook (.xls); save the table as CSV"},
    {"\x1F\x8B", 2, "compressed with gzip; unpack it first"},
    {"BZh91AY", 7, "compressed with bzip2; unpack it first"},
    {"\xFD"
     "7zXZ",
     5, "compressed with xz; unpack it first"},
    {"\x28\xB5\x2F\xFD", 4, "compressed with zstd; unpack it first"},
    {"MATLAB 5.0 MAT", 14, "in MATLAB's format; save it as Matrix Market or CSV"},
    {"MATLAB 7.3 MAT", 14, "in MATLAB's format; save it as Matrix Market or CSV"},
    {"\xFF\xD8\xFF", 3, "a JPEG picture; save it as PNG"},
    {"II*\0", 4, "a TIFF picture; save it as PNG"},
    {"\x89HDF", 4, "in HDF5; save the array as .npy"},
};

static const signature byte_order_marks[] = {
    {"\xFF\xFE\0\0", 4, "UTF-32LE"},
    {"\0\0\xFE\xFF", 4, "UTF-32BE"},
    {"\xFF\xFE", 2, "UTF-16LE"},
    {"\xFE\xFF", 2, "UTF-16BE"},
};

static const char *match(const kr_file *file, const signature *signatures, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (file->size_bytes >= signatures[i].length &&
            memcmp(file->data, signatures[i].bytes, signatures[i].length) == 0) {
            return signatures[i].meaning;
        }
    }
    return NULL;
}

/* How many bytes at the start are ASCII that needs no change. */
static size_t plain_length(const char *text)
{
    static const char plain[] = "\t\n !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~";
    return strspn(text, plain);
}

static bool is_utf8(const kr_file *file)
{
    for (size_t i = plain_length(file->data); i < file->size_bytes;) {
        size_t length = kr_utf8_length(file->data + i);
        if (length == 0) {
            return false;
        }
        i += length;
    }
    return true;
}

const char *kr_find_wide_encoding(const kr_file *file)
{
    const char *marked = match(file, byte_order_marks, KR_COUNT(byte_order_marks));
    if (marked || file->size_bytes < 4) {
        return marked;
    }
    const char *start = file->data;
    if (start[0] && !start[1] && start[2] && !start[3]) {
        return "UTF-16LE";
    }
    return !start[0] && start[1] && !start[2] && start[3] ? "UTF-16BE" : NULL;
}

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    }
    return line;
}

static kr_status convert(const char *path, const char *encoding, kr_file *file, kr_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return KR_FAIL(error, KR_BAD_INPUT, "%s:1: this system cannot read %s; save it as UTF-8",
                       path, encoding);
    }
    size_t room = MOST_GROWTH * file->size_bytes;
    char *text = calloc(room + 1, 1);
    if (!text) {
        iconv_close(converter);
        return KR_FAIL(error, KR_BAD_INPUT, "%s: too large for the free memory", path);
    }
    char *input = file->data;
    char *output = text;
    size_t left = file->size_bytes;
    iconv(converter, &input, &left, &output, &room);
    iconv_close(converter);
    size_t length = (size_t)(output - text);
    if (left > 0) {
        size_t line = line_at(text, length);
        free(text);
        return KR_FAIL(error, KR_BAD_INPUT, "%s:%zu: damaged %s text, or a binary file", path, line,
                       encoding);
    }
    free(file->data);
    *file = (kr_file){text, length};
    return KR_OK;
}

static kr_status convert_to_utf8(const char *path, kr_file *file, kr_error *error)
{
    const char *wide = kr_find_wide_encoding(file);
    if (wide) {
        return convert(path, wide, file, error);
    }
    if (is_utf8(file)) {
        return KR_OK;
    }
    if (kr_starts_with(file->data, KR_UTF8_MARK)) {
        file->size_bytes -= strlen(KR_UTF8_MARK);
        memmove(file->data, file->data + strlen(KR_UTF8_MARK), file->size_bytes + 1);
    }
    /* Windows-1252 leaves five bytes undefined, and Latin-1 none. */
    if (convert(path, "WINDOWS-1252", file, error) == KR_OK) {
        return KR_OK;
    }
    return convert(path, "ISO-8859-1", file, error);
}

static bool is_binary(unsigned char byte)
{
    return byte < '\t';
}

static bool is_tar(const kr_file *file)
{
    return file->size_bytes > TAR_MARK_OFFSET + strlen("ustar") &&
           memcmp(file->data + TAR_MARK_OFFSET - 1, "\0ustar", 1 + strlen("ustar")) == 0;
}

kr_status kr_check_not_foreign(const kr_file *file, kr_error *error)
{
    const char *format = is_tar(file) ? "a tar archive; unpack it first"
                                      : match(file, binary_formats, KR_COUNT(binary_formats));
    return format ? KR_FAIL(error, KR_BAD_INPUT, "this file is %s", format) : KR_OK;
}

kr_status kr_decode_text(const char *path, kr_file *file, kr_error *error)
{
    if (kr_check_not_foreign(file, error) != KR_OK) {
        kr_error_add_context(error, "%s:1", path);
        return KR_BAD_INPUT;
    }
    KR_TRY(convert_to_utf8(path, file, error));

    char *text = file->data;
    size_t end = file->size_bytes;
    end -= end > 0 && text[end - 1] == KR_DOS_END_OF_FILE;
    size_t length = plain_length(text);
    for (size_t i = length; i < end; i++) {
        if (is_binary((unsigned char)text[i])) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s:%zu: binary data (byte 0x%02X), not text", path,
                           line_at(text, length), (unsigned)text[i]);
        }
        if (text[i] == KR_UTF8_MARK[0] && kr_starts_with(text + i, KR_UTF8_MARK)) {
            i += strlen(KR_UTF8_MARK) - 1;
        } else if (text[i] != '\r') {
            text[length++] = text[i];
        } else if (text[i + 1] != '\n') {
            text[length++] = '\n';
        }
    }
    text[length] = '\0';
    file->size_bytes = length;
    return KR_OK;
}

kr_label kr_label_excerpt(const char *text)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%.*s", (int)strcspn(text, "\n"), text);
    bool whole = strlen(label.text) == strcspn(text, "\n");

    kr_text printable = {0};
    kr_text_append_printable(&printable, label.text);
    const char *shown = kr_text_string(&printable);
    size_t length = 0;
    while (shown[length] && length < EXCERPT_BYTES) {
        length += kr_utf8_length(shown + length);
    }
    kr_format(label.text, sizeof label.text, "%.*s%s", (int)length, shown,
              whole && !shown[length] ? "" : "...");
    kr_text_free(&printable);
    return label;
}
