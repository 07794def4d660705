#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "race/worker/worker.h"
#include "support/testing.h"

/* Otherwise it would take whatever it inherited under that number for the file that it lacks. */
static void no_worker_starts_without_all_its_descriptors(void **state)
{
    (void)state;

    const kr_commons commons = {kr_stash_create(), kr_stash_create()};
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);

    /* Six go by way of numbers from 10. */
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){15, usual.rlim_max}), 0);
    kr_worker worker;
    kr_error error;
    kr_status status = kr_worker_start(&worker, &commons, &error);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_int_equal(status, KR_FAILED);
    assert_contains(error.message, "cannot start a worker: Too many open files");
    assert_int_equal(kr_worker_count(), 0);
}

int main(int argument_count, char **arguments)
{
    (void)arguments;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_worker_starts_without_all_its_descriptors),
    };
    bool is_worker = argument_count > 1;
    return is_worker ? EXIT_FAILURE : cmocka_run_group_tests(tests, NULL, NULL);
}
