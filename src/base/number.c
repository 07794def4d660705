#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *suffix;
    uint64_t factor;
} multiples[] = {
    {"", 1},           {"k", 1000},    {"K", 1000},    {"M", 1000000},
    {"G", 1000000000}, {"Ki", KR_KIB}, {"Mi", KR_MIB}, {"Gi", KR_GIB},
};

/* The factor that `suffix` stands for, or 0. */
static uint64_t factor_of(const char *suffix)
{
    for (size_t i = 0; i < KR_COUNT(multiples); i++) {
        if (strcmp(suffix, multiples[i].suffix) == 0) {
            return multiples[i].factor;
        }
    }
    return 0;
}

kr_status kr_parse_size(const char *text, uint64_t *size, kr_error *error)
{
    if (isdigit((unsigned char)text[0]) && !strpbrk(text, "xX")) {
        char *end;
        errno = 0;
        uint64_t whole = strtoull(text, &end, 10);
        if (errno == 0 && factor_of(end) && !__builtin_mul_overflow(whole, factor_of(end), size)) {
            return KR_OK;
        }
        double value = strtod(text, &end);
        value *= (double)factor_of(end);
        if (value >= 0x1p53) {
            return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is too large", text);
        }
        if (factor_of(end) && fabs(value - round(value)) <= value * 0x1p-51) {
            *size = (uint64_t)round(value);
            return KR_OK;
        }
    }
    return KR_FAIL(error, KR_BAD_INPUT,
                   "'%.80s' is not a whole number such as 4096, 20k or 16Mi (k M G Ki Mi Gi)",
                   text);
}

kr_status kr_parse_real(const char *text, double *value, kr_error *error)
{
    char *end;
    *value = strtod(text, &end);
    if (end == text || *end != '\0' || !isfinite(*value)) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is not a number such as 0.01 or 1e-3", text);
    }
    return KR_OK;
}

kr_label kr_label_count(uint64_t count)
{
    char digits[24];
    kr_format(digits, sizeof digits, "%" PRIu64, count);
    size_t length = strlen(digits);
    kr_label label = {{0}};
    char *next = label.text;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return label;
}

kr_label kr_label_bytes(uint64_t size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)size_bytes;
    size_t unit = 0;
    for (; value >= 1024; unit++) {
        value /= 1024;
    }
    kr_label label;
    kr_format(label.text, sizeof label.text, "%.*f %s", value != floor(value), value, units[unit]);
    return label;
}

kr_label kr_label_exact_bytes(uint64_t size_bytes)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%s bytes (%s)", kr_label_count(size_bytes).text,
              kr_label_bytes(size_bytes).text);
    return label;
}

kr_label kr_label_figure(double value)
{
    if (value >= 99.95 && value < 1e15) {
        return kr_label_count((uint64_t)round(value));
    }
    kr_label label;
    kr_format(label.text, sizeof label.text, value == 0 ? "%.0f" : "%#.3g", value);
    return label;
}

kr_label kr_label_seconds(double seconds)
{
    static const struct {
        const char *name;
        double in_a_second;
    } units[] = {{"us", 1e6}, {"ms", 1e3}, {"s", 1}};
    const double rounds_to_a_thousand = 999.5;
    size_t unit = 0;
    while (unit + 1 < KR_COUNT(units) &&
           seconds * units[unit].in_a_second >= rounds_to_a_thousand) {
        unit++;
    }
    kr_label label;
    kr_format(label.text, sizeof label.text, "%s %s",
              kr_label_figure(seconds * units[unit].in_a_second).text, units[unit].name);
    return label;
}

kr_label kr_label_share(double share)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%.*f%%", share < 0.0995, 100 * share);
    return label;
}

kr_label kr_label_rough(double count)
{
    if (count >= 1e15) {
        return kr_label_figure(count);
    }
    double unit = pow(10, fmax(0, floor(log10(count)) - 1));
    return kr_label_count((uint64_t)(round(count / unit) * unit));
}

kr_label kr_label_ratio(double ratio, double low, double high)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%.2f (%.2f to %.2f)", ratio, floor(100 * low) / 100,
              ceil(100 * high) / 100);
    return label;
}

kr_label kr_label_exact(double value)
{
    kr_label label;
    for (int digits = 15; digits <= 17; digits++) {
        kr_format(label.text, sizeof label.text, "%.*g", digits, value);
        if (strtod(label.text, NULL) == value) {
            break;
        }
    }
    return label;
}
