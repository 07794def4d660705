#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/stash.h"
#include "support/testing.h"

static kr_arena arena;

/* The value is `size_bytes` of the key's last character. */
static void add(int stash, const char *name, size_t size_bytes)
{
    kr_text key = {0};
    kr_text value = {0};
    kr_text_append(&key, name);
    kr_text_repeat(&value, name[key.length - 1], size_bytes);
    kr_stash_add(stash, &key, kr_text_string(&value), value.length);
    kr_text_free(&key);
    kr_text_free(&value);
}

/* Fails the test if it has another value than `add` gives. */
static bool has(int stash, const char *name, size_t size_bytes)
{
    kr_text key = {0};
    kr_text_append(&key, name);
    size_t found_bytes = 1;
    const char *value = kr_stash_find(stash, &key, &arena, &found_bytes);
    assert_int_equal(found_bytes, value ? size_bytes : 0);
    if (value) {
        assert_int_equal(strlen(value), size_bytes);
        assert_int_equal(strspn(value, name + key.length - 1), size_bytes);
    }
    kr_text_free(&key);
    kr_arena_free(&arena);
    return value != NULL;
}

static void a_value_is_found_by_its_whole_key(void **state)
{
    (void)state;
    int stash = kr_stash_create();
    assert_false(has(stash, "ab", 3));
    add(stash, "ab", 3);
    add(stash, "abc", 100000);
    assert_true(has(stash, "ab", 3));
    assert_true(has(stash, "abc", 100000));
    assert_false(has(stash, "a", 0));
    assert_false(has(stash, "ac", 0));
    close(stash);

    add(KR_NO_STASH, "ab", 3);
    assert_false(has(KR_NO_STASH, "ab", 3));
}

static void processes_add_at_once(void **state)
{
    (void)state;
    enum {
        WRITERS = 4,
        ENTRIES = 50,
        STEP_BYTES = 997
    };
    int stash = kr_stash_create();
    char name[32];
    for (size_t writer = 0; writer < WRITERS; writer++) {
        if (fork() == 0) {
            for (size_t i = 1; i <= ENTRIES; i++) {
                kr_format(name, sizeof name, "%zu of %zu", i, writer);
                add(stash, name, i * STEP_BYTES);
            }
            _exit(0);
        }
    }
    while (wait(NULL) > 0) {
    }
    for (size_t writer = 0; writer < WRITERS; writer++) {
        for (size_t i = 1; i <= ENTRIES; i++) {
            kr_format(name, sizeof name, "%zu of %zu", i, writer);
            assert_true(has(stash, name, i * STEP_BYTES));
        }
    }
    close(stash);
}

static void an_entry_cut_anywhere_gives_no_wrong_value(void **state)
{
    (void)state;
    for (off_t lost_bytes = 1;; lost_bytes++) {
        int stash = kr_stash_create();
        add(stash, "a", 20);
        off_t first_bytes = lseek(stash, 0, SEEK_END);
        add(stash, "b", 20);
        assert_int_equal(ftruncate(stash, 2 * first_bytes - lost_bytes), 0);
        assert_false(has(stash, "b", 20));
        add(stash, "c", 200);
        assert_true(has(stash, "a", 20));
        assert_false(has(stash, "b", 20));
        bool has_later = has(stash, "c", 200);
        close(stash);
        if (lost_bytes == first_bytes) {
            assert_true(has_later);
            return;
        }
    }
}

static void a_full_one_takes_no_more(void **state)
{
    (void)state;
    int stash = kr_stash_create();
    add(stash, "a", 20);
    assert_int_equal(ftruncate(stash, KR_STASH_BYTES - 100), 0);
    add(stash, "b", 200);
    assert_int_equal(lseek(stash, 0, SEEK_END), KR_STASH_BYTES - 100);
    assert_true(has(stash, "a", 20));
    close(stash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_found_by_its_whole_key),
        cmocka_unit_test(processes_add_at_once),
        cmocka_unit_test(an_entry_cut_anywhere_gives_no_wrong_value),
        cmocka_unit_test(a_full_one_takes_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
