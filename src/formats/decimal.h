/* Numbers as tables spell them: with a decimal point or comma, thousands separators, a Unicode
 * minus, or Fortran's D for the exponent.
 *
 * "1,234" has two readings. So a file's numbers are first all observed, which shows its style, and
 * then read in that style. Messages give the cause alone. */
#ifndef KR_FORMATS_DECIMAL_H
#define KR_FORMATS_DECIMAL_H

#include "base/element.h"
#include "base/number.h"

/* What a file has shown so far. A zeroed one has shown nothing. */
typedef struct {
    bool point;  /* a number could only be read with a decimal point */
    bool comma;  /* a number could only be read with a decimal comma */
    bool groups; /* a point or comma could only be read as a thousands separator */
} kr_decimal_style;

/* Whether `text` is a number in some style. NaN and infinity count. */
bool kr_is_decimal(const char *text);

/* Learns from one value, and refuses what is no finite number. */
kr_status kr_decimal_observe(kr_decimal_style *style, const char *text, kr_error *error);

/* After the last value, adds what the file's separator tells. */
void kr_decimal_settle(kr_decimal_style *style, char separator);

/* Reads a value that was observed, with all the digits that `type` can keep; it need not fit the
 * type. Refuses one that the style leaves ambiguous. */
kr_status kr_decimal_read(const kr_decimal_style *style, const char *text, kr_number_type type,
                          kr_number *value, kr_error *error);

/* Reads NaN or an infinity. False for any other text. */
bool kr_decimal_read_special(const char *text, double *value);

/* The fewest digits, from those that any value keeps, that read back as the same value. */
kr_label kr_label_real(double value, bool single);

#endif
