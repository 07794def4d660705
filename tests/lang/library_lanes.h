/* Running a kernel that takes one buffer, for the tests of the library. */
#ifndef KR_TESTS_LANG_LIBRARY_LANES_H
#define KR_TESTS_LANG_LIBRARY_LANES_H

#include <string.h>

#include "base/text.h"
#include "support/lanes.h"

typedef struct {
    const char *path; /* tells the language */
    const char *text;
    const char *name;
    uint32_t local_size[2];
    uint32_t groups;
} launch;

/* `data` goes in and comes back. What the build says of a kernel that it refuses is in `error`. */
static inline kr_status try_running(const kr_test_lane *lane, launch how, void *data,
                                    size_t size_bytes, kr_error *error)
{
    kr_source source = {.path = how.path,
                        .text = how.text,
                        .size_bytes = strlen(how.text),
                        .language = kr_language_of(how.path, how.text),
                        .cuda_architecture = 900};
    kr_kernel_request request = {
        .source = &source, .name = how.name, .local_size = {how.local_size[0], how.local_size[1]}};
    kr_command command = {.groups = {how.groups}, .argument_count = 1};
    KR_TRY(kr_kernel_build(lane->context, &request, &command.kernel, &(kr_build_report){0}, error));
    command.arguments[0].buffer = kr_test_buffer(lane, data, size_bytes);
    kr_test_run(lane, &command, 1);
    kr_test_read(command.arguments[0].buffer, data);
    kr_buffer_free(command.arguments[0].buffer);
    kr_kernel_free(command.kernel);
    return KR_OK;
}

static inline void run(const kr_test_lane *lane, launch how, void *data, size_t size_bytes)
{
    kr_error error;
    assert_ok(try_running(lane, how, data, size_bytes, &error), &error);
}

#endif
