#include "race/worker/caches.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

/* Mesa maps its index without reserving it, and dies of SIGBUS where the disk has no room. */
static const uint64_t least_free_bytes = 16 * KR_MIB;

/* Most drivers follow XDG_CACHE_HOME, unless the user has set one of these. */
static const char *const variables[] = {
    "CUDA_CACHE_PATH", /* NVRTC, and NVIDIA's OpenCL */
    "__GL_SHADER_DISK_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
    "POCL_CACHE_DIR",
    "AMD_COMGR_CACHE_DIR",
    "AMD_VK_PIPELINE_CACHE_PATH",
    "NEO_CACHE_DIR", /* Intel's OpenCL */
};

static kr_caches shelter;

/* Of the folder, or of the nearest one above it while it has yet to be made. */
static kr_status check_room(const char *wanted, kr_error *error)
{
    char copy[PATH_MAX];
    kr_format(copy, sizeof copy, "%s", wanted);
    char *folder = copy;
    while (access(folder, F_OK) != 0 && strlen(folder) > 1) {
        folder = dirname(folder);
    }
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && disk.f_blocks > 0 &&
        kr_size_multiply(disk.f_bavail, disk.f_frsize) < least_free_bytes) {
        return KR_FAIL(error, KR_FAILED, "%s has less than %s free", wanted,
                       kr_label_bytes(least_free_bytes).text);
    }
    char probe[2 * PATH_MAX];
    kr_format(probe, sizeof probe, "%s/.kernelrace-probe", folder);
    if (kr_file_check_writable(probe, error) != KR_OK) {
        return KR_FAIL(error, KR_FAILED, "%s%s", wanted, error->message + strlen(probe));
    }
    return KR_OK;
}

static bool create_in(const char *parent, const char *stem, kr_caches *caches)
{
    kr_error ignored;
    return parent && parent[0] == '/' && check_room(parent, &ignored) == KR_OK &&
           kr_scratch_create(parent, stem, caches);
}

/* PoCL loads its kernels from its cache as libraries. */
static bool is_noexec(const char *folder)
{
    struct statvfs disk;
    return folder && statvfs(folder, &disk) == 0 && (disk.f_flag & ST_NOEXEC);
}

static bool create_in_any(bool takes_noexec, const char *stem, kr_caches *caches)
{
    const char *const parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
    for (size_t i = 0; i < KR_COUNT(parents); i++) {
        if ((takes_noexec || !is_noexec(parents[i])) && create_in(parents[i], stem, caches)) {
            return true;
        }
    }
    return false;
}

static kr_status create_temporary(const char *stem, kr_caches *caches, kr_error *error)
{
    return create_in_any(false, stem, caches) || create_in_any(true, stem, caches)
               ? KR_OK
               : KR_FAIL(error, KR_FAILED,
                         "there is no room for the drivers' caches in TMPDIR, /tmp or /var/tmp");
}

kr_status kr_caches_create(kr_caches *caches, kr_error *error)
{
    static const char stem[] = "kernelrace-build";
    char home[PATH_MAX];
    *caches = (kr_caches){0};
    return kr_cache_home(home, error) == KR_OK && create_in(home, stem, caches)
               ? KR_OK
               : create_temporary(stem, caches, error);
}

static void point_drivers_at(const char *folder, bool overrules_user)
{
    for (size_t i = 0; i < KR_COUNT(variables); i++) {
        setenv(variables[i], folder, overrules_user);
    }
}

void kr_caches_adopt(const kr_caches *caches)
{
    if (caches->folder[0]) {
        setenv("XDG_CACHE_HOME", caches->folder, true);
        point_drivers_at(caches->folder, true);
    }
}

void kr_caches_remove(kr_caches *caches)
{
    kr_scratch_remove(caches);
}

/* A run under sudo may have left PoCL's folder to root, and PoCL then shows no device. */
static kr_status check_users_caches(kr_error *error)
{
    char home[PATH_MAX];
    char pocl[PATH_MAX];
    KR_TRY(kr_cache_home(home, error));
    KR_TRY(check_room(home, error));
    kr_format(pocl, sizeof pocl, "%s/pocl/kcache", home);
    return check_room(pocl, error);
}

/* XDG_CACHE_HOME stays as it is, so that searches are still read from there. */
bool kr_caches_shelter(kr_error *remark)
{
    kr_error cause;
    if (check_users_caches(remark) == KR_OK) {
        return false;
    }
    if (create_temporary("kernelrace-caches", &shelter, &cause) == KR_OK) {
        point_drivers_at(shelter.folder, false);
        kr_error_set(remark, "%s; the drivers' caches go to a temporary folder%s", remark->message,
                     is_noexec(shelter.folder) ? ", which is mounted noexec, so that PoCL will fail"
                                               : "");
    } else {
        setenv("MESA_SHADER_CACHE_DISABLE", "true", false);
        kr_error_set(remark, "%s, and %s; a driver may fail for that", remark->message,
                     cause.message);
    }
    return true;
}

void kr_caches_end_shelter(void)
{
    kr_scratch_remove(&shelter);
}
