#include "fuzz/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char home[PATH_MAX];    /* which holds the scratch folder */
static char scratch[PATH_MAX]; /* ends in a slash */
static bool is_confined;       /* libFuzzer's own calls, between inputs, are not */

/* ---- The linker sends the product's calls here ---- */

int real_open(const char *path, int flags, ...) __asm__("__real_open");
int real_stat(const char *path, struct stat *facts) __asm__("__real_stat");
int real_access(const char *path, int mode) __asm__("__real_access");
char *real_realpath(const char *path, char *resolved) __asm__("__real_realpath");

int confined_open(const char *path, int flags, mode_t mode) __asm__("__wrap_open");
int confined_stat(const char *path, struct stat *facts) __asm__("__wrap_stat");
int confined_access(const char *path, int mode) __asm__("__wrap_access");
char *confined_realpath(const char *path, char *resolved) __asm__("__wrap_realpath");
uint64_t scarce_free_bytes(void) __asm__("__wrap_kr_host_free_bytes");

static bool is_in_reach(const char *path)
{
    if (is_confined && (!kr_starts_with(path, scratch) || strstr(path + strlen(scratch), ".."))) {
        errno = ENOENT;
        return false;
    }
    return true;
}

int confined_open(const char *path, int flags, mode_t mode)
{
    return is_in_reach(path) ? real_open(path, flags, mode) : -1;
}

int confined_stat(const char *path, struct stat *facts)
{
    return is_in_reach(path) ? real_stat(path, facts) : -1;
}

int confined_access(const char *path, int mode)
{
    return is_in_reach(path) ? real_access(path, mode) : -1;
}

char *confined_realpath(const char *path, char *resolved)
{
    return is_in_reach(path) ? real_realpath(path, resolved) : NULL;
}

uint64_t scarce_free_bytes(void)
{
    return 4 * KR_MIB;
}

/* ---- For the targets ---- */

void kr_fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

/* With no sync, and no truncation to nothing, which some file systems answer with one. */
static void write_file(const char *path, const kr_file *file)
{
    int descriptor = open(path, O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
    KR_REQUIRE(descriptor >= 0);
    KR_REQUIRE(write(descriptor, file->data, file->size_bytes) == (ssize_t)file->size_bytes);
    KR_REQUIRE(ftruncate(descriptor, (off_t)file->size_bytes) == 0);
    close(descriptor);
}

const char *kr_fuzz_path(kr_fuzz_input *input, const char *name)
{
    return kr_arena_format(&input->arena, "%s%s", scratch, name);
}

const char *kr_fuzz_write(kr_fuzz_input *input, const char *name)
{
    const char *path = kr_fuzz_path(input, name);
    write_file(path, &input->file);
    return path;
}

bool kr_fuzz_is_read(const kr_fuzz_input *input, kr_status status, const char *path)
{
    if (status != KR_OK &&
        (status != KR_BAD_INPUT || !kr_starts_with(input->error.message, path))) {
        kr_fuzz_fail(input->error.message, __FILE__, __LINE__);
    }
    return status == KR_OK;
}

/* ---- For libFuzzer ---- */

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk)
{
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_home(void)
{
    nftw(home, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
}

static void copy_neighbours(kr_fuzz_input *setup)
{
    for (const char *const *name = kr_fuzz_neighbours; *name; name++) {
        const char *path = kr_arena_format(&setup->arena, "%s/%s", ROOT, *name);
        KR_REQUIRE(kr_file_read(path, KR_MIB, &setup->file, &setup->error) == KR_OK);
        kr_fuzz_write(setup, strrchr(path, '/') + 1);
        free(setup->file.data);
    }
}

static void check_confinement(kr_fuzz_input *setup)
{
    const char *beside = kr_arena_format(&setup->arena, "%s/beside", home);
    const char *paths[] = {beside, kr_fuzz_path(setup, "../beside")};
    write_file(beside, &(kr_file){home, 1});
    is_confined = true;
    for (size_t i = 0; i < KR_COUNT(paths); i++) {
        KR_REQUIRE(kr_file_read(paths[i], 1, &setup->file, &setup->error) == KR_BAD_INPUT);
    }
    is_confined = false;
}

const char *asan_options(void) __asm__("__asan_default_options");
int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

/* Fresh pages cost more than the readers do, and no fault needs memory of many inputs ago. */
const char *asan_options(void)
{
    return "quarantine_size_mb=16:clear_shadow_mmap_threshold=100000000";
}

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    (void)count, (void)words;
    const char *temporary = getenv("TMPDIR");
    kr_format(home, sizeof home, "%s/kernelrace-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    KR_REQUIRE(mkdtemp(home) && atexit(remove_home) == 0);
    kr_format(scratch, sizeof scratch, "%s/scratch/", home);
    KR_REQUIRE(mkdir(scratch, S_IRWXU) == 0);
    kr_fuzz_input setup = {0};
    copy_neighbours(&setup);
    check_confinement(&setup);
    kr_arena_free(&setup.arena);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    kr_fuzz_input input = {.file = {kr_allocate(size_bytes + 1, 1), size_bytes},
                           .random = kr_random_start(size_bytes, 0)};
    memcpy(input.file.data, bytes, size_bytes);
    is_confined = true;
    kr_fuzz(&input);
    is_confined = false;
    free(input.file.data);
    kr_arena_free(&input.arena);
    return 0;
}
