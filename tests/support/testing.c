#include "support/testing.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/file.h"

static kr_arena arena;
static char *folder;

void kr_test_assert_ok(kr_status status, const kr_error *error, const char *file, int line)
{
    if (status != KR_OK) {
        print_error("%s\n", error->message);
        _fail(file, line);
    }
}

void kr_test_assert_contains(const char *text, const char *part, bool wanted, const char *file,
                             int line)
{
    if (!text || (strstr(text, part) != NULL) != wanted) {
        print_error("\"%s\" is %s in:\n%s\n", part, wanted ? "not" : "unexpectedly",
                    text ? text : "(null)");
        _fail(file, line);
    }
}

void kr_test_assert_near(double value, double expected, double tolerance, const char *file,
                         int line)
{
    if (!(fabs(value - expected) <= tolerance)) {
        print_error("%.17g is not within %g of %.17g\n", value, tolerance, expected);
        _fail(file, line);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    kr_arena_free(&arena);
}

const char *kr_test_path(const char *name)
{
    if (!folder) {
        const char *temporary = getenv("TMPDIR");
        folder =
            kr_arena_format(&arena, "%s/kernelrace-test-XXXXXX", temporary ? temporary : "/tmp");
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return kr_arena_format(&arena, "%s/%s", folder, name);
}

const char *kr_test_write_bytes(const char *name, const void *bytes, size_t size_bytes)
{
    const char *path = kr_test_path(name);
    kr_error error;
    assert_ok(kr_file_replace(path, bytes, size_bytes, &error), &error);
    return path;
}

const char *kr_test_write(const char *name, const char *text)
{
    return kr_test_write_bytes(name, text, strlen(text));
}

/* Clang's OpenMP runtime does not free all that it keeps for its threads. */
const char *leaks_of_others(void) __asm__("__lsan_default_suppressions");

const char *leaks_of_others(void)
{
    return "leak:libomp.so\n";
}
