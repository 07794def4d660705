#include "faults/driving.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "simulated/simulation.h"

enum {
    MOST_OPEN_FOLDERS = 8
};

static kr_driven drive(const char *machine, const char *variables, const char *arguments)
{
    const char *path = kr_test_path("results.json");
    unlink(path);
    kr_outcome outcome =
        kr_test_command("env %s %s " DRIVEN " %s --json '%s'", machine, variables, arguments, path);
    if (access(path, R_OK) != 0) {
        fail_msg("%s %s left no results, and exited with %d:\n%s", variables, arguments,
                 outcome.code, outcome.err);
    }
    return (kr_driven){outcome, kr_json_load(path)};
}

/* As much of one as a kernel that launches others needs. */
static const char *toolkit(void)
{
    if (mkdir(kr_test_path("toolkit"), 0700) == 0) {
        mkdir(kr_test_path("toolkit/include"), 0700);
        mkdir(kr_test_path("toolkit/lib"), 0700);
        kr_test_write("toolkit/include/cuda_fp16.h", "");
        kr_test_write("toolkit/lib/libcudadevrt.a", "");
    }
    return kr_test_path("toolkit");
}

static char leftover[PATH_MAX];

static int clear_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    const char *name = path + place->base;
    bool is_cache = kind == FTW_DP
                        ? strcmp(name, "kernelrace") == 0 || strcmp(name, "tuning") == 0
                        : strstr(path, "/kernelrace/") && kr_has_extension(name, ".json");
    if (place->level > 0 && !is_cache) {
        kr_format(leftover, sizeof leftover, "%s", path);
    }
    return remove(path);
}

kr_driven kr_drive_simulated(const char *variables, const char *arguments)
{
    const char *home = kr_test_path("home");
    mkdir(home, 0700);
    char machine[2048];
    kr_format(machine, sizeof machine,
              "%s LD_LIBRARY_PATH='" STAND_INS
              "' CUDA_HOME='%s' HOME='%s' TMPDIR='%s' XDG_CACHE_HOME='%s'",
              kr_simulated_machine("card: records; runtime=opencl: time 1.3"), toolkit(), home,
              home, home);
    kr_driven run = drive(machine, variables, arguments);
    leftover[0] = '\0';
    assert_int_equal(nftw(home, clear_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
    if (leftover[0]) {
        fail_msg("%s left %s", variables, leftover);
    }
    return run;
}

kr_driven kr_drive_opencl(const char *variables, const char *arguments)
{
    char words[1024];
    kr_format(words, sizeof words, "%s --api opencl", arguments);
    return drive("CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=pocl.icd __EGL_VENDOR_LIBRARY_FILENAMES= "
                 "VK_ICD_FILENAMES=none VK_DRIVER_FILES=none",
                 variables, words);
}

bool kr_test_is_whole(void)
{
    return getenv("KERNELRACE_TEST_WHOLE");
}
