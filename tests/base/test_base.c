#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/names.h"
#include "base/notes.h"
#include "base/number.h"
#include "base/random.h"
#include "base/text.h"
#include "base/words.h"
#include "support/testing.h"

static void sizes_take_suffixes(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t size;
    } cases[] = {{"0", 0},           {"4096", 4096},     {"20k", 20000},
                 {"1.1M", 1100000},  {"16Mi", 16 << 20}, {"1e6", 1000000},
                 {"0.5Gi", 1 << 29}, {"5G", 5000000000}, {"18446744073709551615", UINT64_MAX}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        uint64_t size;
        kr_error error;
        assert_ok(kr_parse_size(cases[i].text, &size, &error), &error);
        assert_int_equal(size, cases[i].size);
    }
}

static void bad_numbers_are_refused(void **state)
{
    (void)state;
    static const char *const sizes[] = {
        "",   "-1", "1.5", "12x", "0x10", " 1", "1e400", "18446744073709551616", "99999999999999Gi",
        "nan"};
    static const char *const reals[] = {"", "0,5", "inf", "nan", "1e999", "1s"};
    kr_error error;
    for (size_t i = 0; i < KR_COUNT(sizes); i++) {
        assert_int_equal(kr_parse_size(sizes[i], &(uint64_t){0}, &error), KR_BAD_INPUT);
    }
    for (size_t i = 0; i < KR_COUNT(reals); i++) {
        assert_int_equal(kr_parse_real(reals[i], &(double){0}, &error), KR_BAD_INPUT);
    }
}

static void labels_read_well(void **state)
{
    (void)state;
    assert_string_equal(kr_label_count(1234567).text, "1,234,567");
    assert_string_equal(kr_label_exact_bytes(3 * KR_GIB / 2).text, "1,610,612,736 bytes (1.5 GiB)");
    assert_string_equal(kr_label_figure(0.03125).text, "0.0312");
    assert_string_equal(kr_label_figure(40).text, "40.0");
    assert_string_equal(kr_label_figure(99.96).text, "100");
    assert_string_equal(kr_label_figure(12345.6).text, "12,346");
}

static void size_arithmetic_saturates(void **state)
{
    (void)state;
    assert_int_equal(kr_size_multiply(UINT64_C(1) << 40, UINT64_C(1) << 40), UINT64_MAX);
    assert_int_equal(kr_size_add(UINT64_MAX - 1, 2), UINT64_MAX);
    assert_int_equal(kr_round_up(UINT64_MAX - 1, 4096), UINT64_MAX);
}

static void the_nearest_name_is_suggested(void **state)
{
    (void)state;
    const char *const names[] = {"dt", "n", "precision", "softening", "steps", NULL};
    assert_string_equal(kr_name_nearest("setps", names), "steps");
    assert_string_equal(kr_name_nearest("soft", names), "softening");
    assert_string_equal(kr_name_nearest("N", names), "n");
}

static void other_peoples_text_cannot_drive_a_terminal(void **state)
{
    (void)state;
    kr_text text = {0};
    kr_text_append_printable(&text, "a\033[2J\r\xC2\x9B \xFF \xC0\xAF \xC3\xA9\n");
    assert_string_equal(text.data, "a\\x1B[2J\\x0D\\xC2\\x9B \\xFF \\xC0\\xAF \xC3\xA9\n");
    kr_text_free(&text);
    kr_text_append_printable(&text, "\xE2\x80"
                                    "\xAE"
                                    "12 \xE2\x80\x93");
    assert_string_equal(text.data, "\\u202E12 \xE2\x80\x93");
    kr_text_free(&text);
}

static void arrays_keep_their_items_as_they_grow(void **state)
{
    (void)state;
    kr_arena arena = {0};
    size_t *items = NULL;
    for (size_t i = 0; i < 50000; i++) {
        items = kr_arena_grow(&arena, items, i, sizeof *items);
        items[i] = 3 * i;
    }
    for (size_t i = 0; i < 50000; i++) {
        assert_int_equal(items[i], 3 * i);
    }
    kr_arena_free(&arena);
}

static void an_arena_gives_zeroed_aligned_memory_of_any_size(void **state)
{
    (void)state;
    kr_arena arena = {0};
    for (int use = 0; use < 2; use++) {
        for (size_t size = 0; size < 12 * KR_MIB; size = 2 * size + 1) {
            unsigned char *bytes = kr_arena_allocate(&arena, size, 1);
            assert_int_equal((uintptr_t)bytes % alignof(max_align_t), 0);
            assert_null(memchr(bytes, 0xFF, size));
            memset(bytes, 0xFF, size);
        }
        kr_arena_free(&arena);
        assert_int_equal(arena.total_bytes, 0);
    }
}

static void formats_give_what_printf_does_at_any_length(void **state)
{
    (void)state;
    kr_arena arena = {0};
    for (int width = 0; width < 600; width++) {
        char expected[700];
        kr_format(expected, sizeof expected, "a%s%s, %*d%% %s", "", "b", width, 7, "c");
        assert_string_equal(kr_arena_format(&arena, "a%s%s, %*d%% %s", "", "b", width, 7, "c"),
                            expected);
    }
    kr_text text = {0};
    kr_text_append_number(&text, 0);
    kr_text_append_number(&text, UINT64_MAX);
    assert_string_equal(kr_text_finish(&text, &arena), "018446744073709551615");
    kr_arena_free(&arena);
}

static void notes_are_said_once_and_overflow_shows(void **state)
{
    (void)state;
    kr_notes notes = {0};
    kr_notes_add(&notes, "same");
    kr_notes_add(&notes, "same");
    assert_int_equal(notes.count, 1);
    for (int i = 0; i < KR_MAX_NOTES; i++) {
        kr_notes_add(&notes, "%d", i);
    }
    assert_contains(notes.items[KR_MAX_NOTES - 1], "left out");
}

static void every_lane_is_as_likely_to_go_first(void **state)
{
    (void)state;
    kr_random random = kr_random_start(1, 0);
    double firsts[4] = {0};
    for (int i = 0; i < 8000; i++) {
        size_t order[4];
        kr_random_order(&random, order, 4);
        assert_int_equal(1U << order[0] | 1U << order[1] | 1U << order[2] | 1U << order[3], 15);
        firsts[order[0]]++;
    }
    for (size_t i = 0; i < 4; i++) {
        assert_near(firsts[i], 2000, 160);
    }
}

static void replacing_follows_links_and_keeps_permissions(void **state)
{
    (void)state;
    const char *target = kr_test_write("target", "old");
    const char *link = kr_test_path("link");
    assert_int_equal(chmod(target, 0600), 0);
    assert_int_equal(symlink(target, link), 0);
    kr_error error;
    kr_file file;
    assert_ok(kr_file_replace(link, "new!", 4, &error), &error);
    assert_ok(kr_file_read(target, 4, &file, &error), &error);
    assert_string_equal(file.data, "new!");
    free(file.data);
    struct stat status;
    assert_int_equal(stat(target, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void a_link_to_no_file_is_written_through_and_stays_a_link(void **state)
{
    (void)state;
    const char *target = kr_test_path("future");
    const char *link = kr_test_path("dangling");
    assert_int_equal(symlink(target, link), 0);
    kr_error error;
    assert_ok(kr_file_replace(link, "new", 3, &error), &error);
    struct stat status;
    assert_int_equal(lstat(link, &status), 0);
    assert_true(S_ISLNK(status.st_mode));
    assert_int_equal(stat(target, &status), 0);
    assert_int_equal(status.st_size, 3);
}

static void files_past_the_limit_or_out_of_reach_are_refused(void **state)
{
    (void)state;
    kr_error error;
    kr_file file;
    assert_int_equal(kr_file_read("/dev/zero", KR_MIB, &file, &error), KR_BAD_INPUT);
    assert_contains(error.message, "limit of 1 MiB");
    assert_int_equal(kr_file_check_writable(kr_test_path("no/such/folder"), &error), KR_BAD_INPUT);
    assert_int_equal(kr_file_check_writable(kr_test_path(""), &error), KR_BAD_INPUT);
    assert_int_equal(kr_file_replace("/dev/full", "x", 1, &error), KR_FAILED);
}

static void a_shell_takes_any_word_as_it_is(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"n=4,8", "n=4,8"},
                                           {"", "''"},
                                           {"=a", "'=a'"},
                                           {"it's $x", "'it'\\''s $x'"},
                                           {"a\n'", "$'a\\012\\047'"}};
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_text quoted = {0};
        kr_append_for_shell(&quoted, cases[i][0]);
        assert_string_equal(quoted.data, cases[i][1]);
        kr_text_free(&quoted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_take_suffixes),
        cmocka_unit_test(bad_numbers_are_refused),
        cmocka_unit_test(labels_read_well),
        cmocka_unit_test(size_arithmetic_saturates),
        cmocka_unit_test(the_nearest_name_is_suggested),
        cmocka_unit_test(other_peoples_text_cannot_drive_a_terminal),
        cmocka_unit_test(a_shell_takes_any_word_as_it_is),
        cmocka_unit_test(arrays_keep_their_items_as_they_grow),
        cmocka_unit_test(an_arena_gives_zeroed_aligned_memory_of_any_size),
        cmocka_unit_test(formats_give_what_printf_does_at_any_length),
        cmocka_unit_test(notes_are_said_once_and_overflow_shows),
        cmocka_unit_test(every_lane_is_as_likely_to_go_first),
        cmocka_unit_test(replacing_follows_links_and_keeps_permissions),
        cmocka_unit_test(a_link_to_no_file_is_written_through_and_stays_a_link),
        cmocka_unit_test(files_past_the_limit_or_out_of_reach_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
