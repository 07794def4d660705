/* The lane of OpenBLAS: a dense product on the threads and cores that the OpenMP lane has. */
#include "backend/libraries/openblas.h"

#include <omp.h>
#include <stdlib.h>
#include <strings.h>

#include "backend/calling.h"
#include "backend/libraries/calls.h"
#include "backend/libraries/product.h"
#include "base/clock.h"
#include "base/library.h"

/* Where the threaded builds have names of their own, the plain name is the serial one. */
static const char *const files[] = {"libopenblasp.so.0", "libopenblas_pthreads.so.0",
                                    "libopenblaso.so.0", "libopenblas_openmp.so.0",
                                    "libopenblas.so.0"};
static kr_openblas_library openblas;

static const kr_symbol symbols[] = {
    KR_SYMBOL(kr_openblas_library, cblas_sgemm),
    KR_SYMBOL(kr_openblas_library, cblas_dgemm),
    KR_SYMBOL(kr_openblas_library, openblas_get_config),
    KR_SYMBOL(kr_openblas_library, openblas_get_corename),
    KR_SYMBOL(kr_openblas_library, openblas_get_parallel),
    KR_SYMBOL(kr_openblas_library, openblas_get_num_threads),
    KR_SYMBOL(kr_openblas_library, openblas_set_num_threads),
    KR_OPTIONAL_SYMBOL(kr_openblas_library, openblas_setaffinity),
};

static kr_status load(kr_error *error)
{
    kr_status status = KR_UNAVAILABLE;
    for (size_t i = 0; i < KR_COUNT(files) && status != KR_OK; i++) {
        status = kr_library_load(files[i], symbols, KR_COUNT(symbols), &openblas, error);
    }
    if (status == KR_OK && strstr(openblas.openblas_get_config(), "USE64BITINT")) {
        status = KR_FAIL(error, KR_UNAVAILABLE, "this OpenBLAS has 64-bit indices");
    }
    return status == KR_OK ? KR_OK
                           : KR_FAIL(error, status, "%s; install libopenblas0", error->message);
}

/* OpenBLAS counts the cores of the thread that loads it, and its threads inherit them. OpenMP may
 * have bound that thread to one, so it has those of the whole team meanwhile. Then each of
 * OpenBLAS's threads is bound as a member of the team is. A build on OpenMP uses the team itself.
 */
static kr_status start_threads(int threads, kr_error *error)
{
    cpu_set_t *cores = kr_allocate((size_t)threads, sizeof *cores);
#pragma omp parallel num_threads(threads)
    sched_getaffinity(0, sizeof *cores, &cores[omp_get_thread_num()]);

    cpu_set_t all = cores[0];
    for (int i = 1; i < threads; i++) {
        CPU_OR(&all, &all, &cores[i]);
    }
    sched_setaffinity(0, sizeof all, &all);
    kr_status status = KR_CALLING("dlopen of libopenblas", load(error));
    if (status == KR_OK) {
        openblas.openblas_set_num_threads(threads);
        bool can_bind = openblas.openblas_get_parallel() == KR_OPENBLAS_OWN_THREADS &&
                        openblas.openblas_setaffinity;
        /* It numbers the calling thread last. */
        for (int i = 1; can_bind && i < threads && i < openblas.openblas_get_num_threads(); i++) {
            openblas.openblas_setaffinity(i - 1, sizeof *cores, &cores[i]);
        }
    }
    sched_setaffinity(0, sizeof *cores, &cores[0]);
    free(cores);
    return status;
}

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcasecmp(*names, name) != 0) {
        names++;
    }
    return *names != NULL;
}

const char *kr_openblas_better_kernels(const char *chosen, kr_simd simd)
{
    static const char *const before_avx2[] = {"Unknown", "Generic",   "Katmai",      "Prescott",
                                              "Core2",   "Nehalem",   "Sandybridge", "Opteron",
                                              "Atom",    "Barcelona", NULL};
    static const char *const before_avx512[] = {"Haswell", "Zen", NULL};
    bool lacks_avx2 = is_among(chosen, before_avx2);
    if (simd == KR_SIMD_AVX512 && (lacks_avx2 || is_among(chosen, before_avx512))) {
        return "SkylakeX";
    }
    return simd == KR_SIMD_AVX2 && lacks_avx2 ? "Haswell" : NULL;
}

static void describe(bool is_double, int team_threads, kr_build_report *report)
{
    static const char name[] = "OpenBLAS ";
    const char *version = openblas.openblas_get_config();
    version = kr_starts_with(version, name) ? version + strlen(name) : "unknown";
    kr_format(report->library_version, sizeof report->library_version, "%.*s",
              (int)strcspn(version, " "), version);

    const char *kernels = openblas.openblas_get_corename();
    int threads = openblas.openblas_get_num_threads();
    kr_notes_add(&report->notes, "it calls cblas_%cgemm with its %s kernels, on %d thread%s",
                 is_double ? 'd' : 's', kernels, threads, threads == 1 ? "" : "s");
    const char *better = kr_openblas_better_kernels(kernels, kr_host_simd());
    if (better) {
        kr_notes_add(&report->notes,
                     "those kernels are for an older processor, and slow on this one; install a "
                     "newer OpenBLAS, or set OPENBLAS_CORETYPE=%s",
                     better);
    }
    if (threads < team_threads) {
        kr_notes_add(&report->notes,
                     "this build of OpenBLAS cannot use the %d threads that the OpenMP lane has",
                     team_threads);
    }
}

static kr_status open_lane(kr_context *context, const kr_plan *plan, void **handle,
                           kr_build_report *report, kr_error *error)
{
    (void)context;
    kr_blas_product *product = *handle = kr_allocate(1, sizeof *product);
    int threads = omp_get_max_threads();
    KR_TRY(kr_blas_product_of(plan, product, error));
    KR_TRY(start_threads(threads, error));
    omp_set_num_threads(threads); /* a build on OpenMP lowers it to its own limit */
    describe(plan->is_double, threads, report);
    return KR_OK;
}

static kr_status bind(void *handle, kr_buffer *const *buffers, kr_error *error)
{
    (void)error;
    kr_blas_product_bind(handle, buffers);
    return KR_OK;
}

static void multiply(const kr_blas_product *p)
{
    if (p->is_double) {
        openblas.cblas_dgemm(KR_CBLAS_BY_ROWS, KR_CBLAS_AS_IT_IS, KR_CBLAS_AS_IT_IS, p->m, p->n,
                             p->k, 1, p->a, p->k, p->b, p->n, 0, p->c, p->n);
    } else {
        openblas.cblas_sgemm(KR_CBLAS_BY_ROWS, KR_CBLAS_AS_IT_IS, KR_CBLAS_AS_IT_IS, p->m, p->n,
                             p->k, 1, p->a, p->k, p->b, p->n, 0, p->c, p->n);
    }
}

static kr_status run(void *handle, uint64_t count, double *device_seconds, kr_error *error)
{
    (void)error;
    const kr_blas_product *p = handle;
    double start = kr_clock_seconds();
    for (uint64_t i = 0; i < count; i++) {
        KR_CALLING(p->is_double ? "cblas_dgemm" : "cblas_sgemm", multiply(p));
    }
    if (device_seconds) {
        *device_seconds = kr_clock_seconds() - start;
    }
    return KR_OK;
}

const kr_library_calls kr_openblas_calls = {
    .open = open_lane,
    .close = free,
    .bind = bind,
    .run = run,
};
