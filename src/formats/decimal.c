#include "formats/decimal.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "formats/encoding.h"

enum {
    LONGEST_NUMBER = 400, /* the largest double, written in full, has 309 digits */
    GROUP_DIGITS = 3
};

/* A number respelled as strtod wants it, given one decimal mark. */
typedef struct {
    bool valid;
    bool has_mark;
    bool grouped_by_other_mark;
    size_t length;
    char plain[LONGEST_NUMBER + 1];
} reading;

/* Hyphen, minus sign, en dash. */
static const char *const minus_signs[] = {"-", "\u2212", "\u2013", NULL};

/* Spaces and apostrophes, which no style uses as a decimal mark. */
static const char *const group_signs[] = {" ", "\u00A0", "\u2009", "\u202F", "'", "\u2019", NULL};

static size_t length_of_any(const char *text, const char *const *signs)
{
    for (; *signs; signs++) {
        if (text[0] == (*signs)[0] && kr_starts_with(text, *signs)) {
            return strlen(*signs);
        }
    }
    return 0;
}

static void copy_sign(const char **text, reading *number)
{
    size_t length = length_of_any(*text, minus_signs);
    if (length > 0) {
        number->plain[number->length++] = '-';
    }
    *text += length > 0 ? length : **text == '+';
}

static size_t copy_digits(const char **text, reading *number)
{
    size_t count = 0;
    for (; isdigit((unsigned char)**text); count++) {
        number->plain[number->length++] = *(*text)++;
    }
    return count;
}

/* Copies the groups of three digits that follow the first, all set off by the same sign. */
static bool copy_groups(const char **text, char other_mark, reading *number)
{
    const char *sign = *text;
    number->grouped_by_other_mark = *sign == other_mark;
    size_t length = *sign == other_mark ? 1 : length_of_any(sign, group_signs);
    while (length > 0 && strncmp(*text, sign, length) == 0) {
        *text += length;
        if (copy_digits(text, number) != GROUP_DIGITS) {
            return false;
        }
    }
    return true;
}

static bool respell(const char *text, char mark, reading *number)
{
    copy_sign(&text, number);
    bool leading_zero = *text == '0';
    size_t digits = copy_digits(&text, number);
    if (digits > 0 && digits <= GROUP_DIGITS && !leading_zero &&
        !copy_groups(&text, mark == '.' ? ',' : '.', number)) {
        return false;
    }
    if (*text == mark) {
        text++;
        number->has_mark = true;
        number->plain[number->length++] = '.';
        digits += copy_digits(&text, number);
    }
    if (*text && strchr("eEdD", *text)) {
        text++;
        number->plain[number->length++] = 'e';
        copy_sign(&text, number);
        if (copy_digits(&text, number) == 0 || number->grouped_by_other_mark) {
            return false;
        }
    }
    number->plain[number->length] = '\0';
    return digits > 0 && *text == '\0';
}

static void read_with_mark(const char *text, char mark, reading *number)
{
    number->has_mark = false;
    number->grouped_by_other_mark = false;
    number->length = 0;
    number->valid = strlen(text) <= LONGEST_NUMBER && respell(text, mark, number);
}

bool kr_decimal_read_special(const char *text, double *value)
{
    size_t minus = length_of_any(text, minus_signs);
    text += *text == '+' ? 1 : minus;
    if (!isalpha((unsigned char)*text)) {
        return false;
    }
    bool infinite = strcasecmp(text, "inf") == 0 || strcasecmp(text, "infinity") == 0;
    *value = !infinite ? NAN : minus > 0 ? -INFINITY : INFINITY;
    return infinite || strcasecmp(text, "nan") == 0;
}

static bool is_nan_or_infinity(const char *text)
{
    double ignored;
    return kr_decimal_read_special(text, &ignored);
}

bool kr_is_decimal(const char *text)
{
    reading number;
    read_with_mark(text, '.', &number);
    if (!number.valid) {
        read_with_mark(text, ',', &number);
    }
    return number.valid || is_nan_or_infinity(text);
}

kr_status kr_decimal_observe(kr_decimal_style *style, const char *text, kr_error *error)
{
    reading point;
    reading comma;
    read_with_mark(text, '.', &point);
    read_with_mark(text, ',', &comma);
    if (*text == '\0') {
        return KR_FAIL(error, KR_BAD_INPUT, "the value is missing");
    }
    if (!point.valid && !comma.valid && strlen(text) > LONGEST_NUMBER) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is not a number of at most %d characters",
                       kr_label_excerpt(text).text, LONGEST_NUMBER);
    }
    if (!point.valid && !comma.valid) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is not a %snumber", kr_label_excerpt(text).text,
                       is_nan_or_infinity(text) ? "finite " : "");
    }
    if (point.valid != comma.valid) {
        style->point |= point.valid;
        style->comma |= comma.valid;
        style->groups |= (point.valid ? &point : &comma)->grouped_by_other_mark;
    }
    return KR_OK;
}

/* Semicolons go with decimal commas, so there a lone "1.234" stays
 * ambiguous. Between commas, a file with decimal points quotes a comma only for thousands. */
void kr_decimal_settle(kr_decimal_style *style, char separator)
{
    style->groups |= style->point && separator == ',';
    style->point |= !style->comma && separator != ';';
}

/* A double has too few digits for a 64-bit integer, and a float made from one is rounded twice. */
static kr_number convert(const char *plain, kr_number_type type)
{
    if (type.kind == KR_NUMBER_REAL && type.size_bytes == sizeof(float)) {
        float single = strtof(plain, NULL);
        if (isfinite(single)) {
            return (kr_number){KR_NUMBER_REAL, .as_real = single};
        }
    }
    double real = strtod(plain, NULL);
    if (type.kind == KR_NUMBER_REAL || fabs(real) < 0x1p53) {
        return (kr_number){KR_NUMBER_REAL, .as_real = real};
    }
    long double wide = strtold(plain, NULL);
    if (wide < -0x1p63L || wide >= 0x1p64L) {
        return (kr_number){KR_NUMBER_REAL,
                           .as_real = real == -0x1p63 ? nextafter(real, -INFINITY) : real};
    }
    return wide < 0 ? (kr_number){KR_NUMBER_SIGNED, .as_signed = (int64_t)wide}
                    : (kr_number){KR_NUMBER_UNSIGNED, .as_unsigned = (uint64_t)wide};
}

kr_status kr_decimal_read(const kr_decimal_style *style, const char *text, kr_number_type type,
                          kr_number *value, kr_error *error)
{
    reading point;
    reading comma;
    read_with_mark(text, '.', &point);
    read_with_mark(text, ',', &comma);
    const reading *number = point.valid && (style->point || !comma.valid) ? &point : &comma;
    bool one_mark = style->point != style->comma;
    bool two_readings = point.valid && comma.valid && point.has_mark != comma.has_mark;
    /* Thousands separators count only in a file that keeps to one style. In another, a spreadsheet
     * may have made 1.234.567 of 1.234567. */
    if (number->grouped_by_other_mark ? !one_mark || !style->groups : two_readings && !one_mark) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "'%s' is ambiguous: the %s may mark decimals or thousands; %s",
                       kr_label_excerpt(text).text, strchr(text, ',') ? "comma" : "point",
                       style->point && style->comma
                           ? "the file has both decimal points and decimal commas"
                           : "write it with a fourth decimal, or with no thousands separator");
    }
    *value = convert(number->plain, type);
    if (!isfinite(kr_number_real(*value))) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is too large for a double",
                       kr_label_excerpt(text).text);
    }
    return KR_OK;
}

kr_label kr_label_real(double value, bool single)
{
    kr_label label;
    double exact = single ? (float)value : value;
    int most_digits = single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    for (int digits = single ? FLT_DIG : DBL_DIG;; digits++) {
        kr_format(label.text, sizeof label.text, "%.*g", digits, exact);
        double again = strtod(label.text, NULL);
        if (digits == most_digits || (single ? (float)again : again) == exact) {
            return label;
        }
    }
}
