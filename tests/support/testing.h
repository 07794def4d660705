/* What every test includes: cmocka, a few assertions, and a scratch folder. */
#ifndef KR_TESTS_TESTING_H
#define KR_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define assert_ok(call, error) kr_test_assert_ok(call, error, __FILE__, __LINE__)
#define assert_contains(text, part) kr_test_assert_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) kr_test_assert_contains(text, part, false, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    kr_test_assert_near(value, expected, tolerance, __FILE__, __LINE__)

void kr_test_assert_ok(kr_status status, const kr_error *error, const char *file, int line);
void kr_test_assert_contains(const char *text, const char *part, bool wanted, const char *file,
                             int line);
void kr_test_assert_near(double value, double expected, double tolerance, const char *file,
                         int line);

/* The path of `name` in a folder that is removed at exit. The string lives until then too. */
const char *kr_test_path(const char *name);

/* Writes a file in that folder and returns its path. */
const char *kr_test_write(const char *name, const char *text);
const char *kr_test_write_bytes(const char *name, const void *bytes, size_t size_bytes);

#endif
