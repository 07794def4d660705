#include "cli/program.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "support/processes.h"

static kr_file out;
static kr_file err;
static json_t *document;

pid_t kr_test_start(const char *format, ...)
{
    char command[4096];
    char line[2 * sizeof command];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    kr_format(line, sizeof line, "exec >'%s' 2>'%s'; exec %s", kr_test_path("out"),
              kr_test_path("err"), command);

    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that whatever it leaves behind becomes ours */
    char *const arguments[] = {"sh", "-c", line, NULL};
    pid_t pid;
    assert_int_equal(posix_spawn(&pid, "/bin/sh", NULL, NULL, arguments, environ), 0);
    return pid;
}

static const char *reread(const char *name, kr_file *file)
{
    kr_error error;
    free(file->data);
    assert_ok(kr_file_read(kr_test_path(name), KR_GIB, file, &error), &error);
    return file->data;
}

kr_outcome kr_test_finish(pid_t pid)
{
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    /* A parent that is killed outright cannot wait for its workers, which the kernel then kills. */
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    for (int tries = 0; killed && tries < 1000 && kr_test_children_of(getpid()).count > 0;
         tries++) {
        usleep(10000);
    }
    assert_int_equal(kr_test_children_of(getpid()).count, 0);
    return (kr_outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                        reread("out", &out), reread("err", &err)};
}

static json_t *keep(json_t *parsed, const json_error_t *error)
{
    if (!parsed) {
        fail_msg("bad JSON: %s", error->text);
    }
    json_decref(document);
    return document = parsed;
}

json_t *kr_json_parse(const char *text)
{
    json_error_t error;
    return keep(json_loads(text, 0, &error), &error);
}

json_t *kr_json_load(const char *path)
{
    json_error_t error;
    return keep(json_load_file(path, 0, &error), &error);
}

json_t *kr_json_at(json_t *root, const char *path)
{
    char copy[256];
    kr_format(copy, sizeof copy, "%s", path);
    for (char *rest = copy; rest;) {
        const char *key = strsep(&rest, "/");
        root = json_is_array(root) ? json_array_get(root, strtoul(key, NULL, 10))
                                   : json_object_get(root, key);
    }
    if (!root) {
        fail_msg("the results have no %s", path);
    }
    return root;
}

const char *kr_json_text(json_t *root, const char *path)
{
    const char *text = json_string_value(kr_json_at(root, path));
    return text ? text : "(not a string)";
}

double kr_json_number(json_t *root, const char *path)
{
    assert_true(json_is_number(kr_json_at(root, path)));
    return json_number_value(kr_json_at(root, path));
}

const char *kr_test_on_cpu(void)
{
    static char option[32];
    if (!option[0]) {
        json_t *devices = kr_json_at(
            kr_json_parse(kr_test_command(KERNELRACE " devices --json -").out), "devices");
        kr_format(option, sizeof option, "--device %zu", json_array_size(devices) - 1);
    }
    return option;
}

bool kr_test_lane_counts(json_t *lane)
{
    return strcmp(kr_json_text(lane, "api"), "cuda") != 0 &&
           (getenv("KERNELRACE_REQUIRE_LANES") ||
            strcmp(kr_json_text(lane, "status"), "unavailable") != 0);
}
