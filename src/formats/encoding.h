/* Text files in the encodings that editors and spreadsheets save. */
#ifndef KR_FORMATS_ENCODING_H
#define KR_FORMATS_ENCODING_H

#include "base/file.h"
#include "base/number.h"

#define KR_UTF8_MARK "\xEF\xBB\xBF"

enum {
    KR_DOS_END_OF_FILE = 0x1A /* Ctrl-Z */
};

/* Refuses a file that starts as a binary format does, and says what to do. The message gives the
 * cause alone. */
kr_status kr_check_not_foreign(const kr_file *file, kr_error *error);

/* The name of the file's encoding if its units are wider than a byte, or NULL. */
const char *kr_find_wide_encoding(const kr_file *file);

/* Rewrites `file` as UTF-8 with no byte-order mark, no NUL, and "\n" for each line end. It may be
 * UTF-8, UTF-16, UTF-32 or Windows-1252 (Latin-1). What is not text is KR_BAD_INPUT. */
kr_status kr_decode_text(const char *path, kr_file *file, kr_error *error);

/* The start of the first line of `text`, safe to show in a message. */
kr_label kr_label_excerpt(const char *text);

#endif
