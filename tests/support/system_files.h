/* Made-up files of the kernel's, under a root in the test's folder. */
#ifndef KR_TESTS_SYSTEM_FILES_H
#define KR_TESTS_SYSTEM_FILES_H

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/system_files.h"
#include "support/testing.h"

static inline void kr_test_system_enter(const char *root)
{
    setenv("KERNELRACE_SYSTEM_ROOT", kr_test_path(root), 1);
}

static inline void kr_test_system_put(const char *name, const char *text)
{
    kr_system_path path = kr_system_at("%s", name);
    kr_system_path folder = path;
    *strrchr(folder.text, '/') = '\0';
    kr_error error;
    assert_ok(kr_folder_make(folder.text, 0755, &error), &error);
    assert_ok(kr_file_replace(path.text, text, strlen(text), &error), &error);
}

#endif
