/* Reads one file, and prints the processor seconds and the bytes of memory that this took, and then
 * the refusal if there is one. bench/readers.py makes the files.
 *
 *   bench_read READER FILE */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/names.h"
#include "formats/array.h"
#include "formats/graph.h"
#include "formats/table.h"
#include "job/job.h"
#include "results/read.h"
#include "tune/cache_entry.h"

/* What was read is left for the process's end to free. */
typedef struct {
    const char *path;
    kr_arena arena;
    kr_notes notes;
    kr_error error;
} reading;

/* Once for each target. */
static kr_status read_kernel(reading *r)
{
    kr_source source;
    KR_TRY(kr_source_read(r->path, &(kr_assignments){0}, &r->arena, &source, &r->error));
    KR_TRY(kr_describe_kernel(&source, "k", &r->arena, &(kr_signature){0}, &r->error));
    for (kr_language language = KR_LANGUAGE_OPENCL; language <= KR_LANGUAGE_GLSL; language++) {
        const kr_target target = {language, .has_double = true, .has_int64 = true};
        KR_TRY(kr_translate(&source, &(kr_entry){"k", .local_size = {64}}, &target, &r->arena,
                            &(kr_translation){0}, &r->error));
    }
    return KR_OK;
}

static kr_status read_job(reading *r)
{
    static kr_script script;
    kr_job *job;
    KR_TRY(kr_script_read(&r->path, 1, &(kr_assignments){0}, &script, &r->error));
    KR_TRY(kr_job_open(&script, &job, &r->error));
    return kr_job_make_problems(job, 1, &(kr_problems){0}, &r->error);
}

static kr_status read_matrix(reading *r)
{
    return kr_matrix_read(r->path, &(kr_matrix){0}, &r->notes, &r->error);
}

static kr_status read_graph(reading *r)
{
    return kr_graph_read(r->path, (kr_size_gate){0}, &(kr_graph){0}, &r->notes, &r->error);
}

static kr_status read_array(reading *r)
{
    const kr_field number = {"", {KR_NUMBER_REAL, sizeof(float)}, 0};
    const kr_element element = {"float", sizeof(float), &number, 1};
    return kr_array_read(r->path, &element, &(kr_array){0}, &r->notes, &r->error);
}

static kr_status read_table(reading *r)
{
    const kr_column columns[] = {{.name = "x"}, {.name = "y"}, {.name = "z"}};
    return kr_table_read(r->path, columns, KR_COUNT(columns), &(kr_table){0}, &r->error);
}

static kr_status read_results(reading *r)
{
    return kr_results_read(r->path, &(kr_results){0}, &r->error);
}

static kr_status read_cache(reading *r)
{
    kr_file file;
    KR_TRY(kr_file_read(r->path, SIZE_MAX, &file, &r->error));
    return kr_cache_entry_read(&file, &r->arena, &(kr_cache_entry){0}, &r->error);
}

/* getrusage would count what the parent had before this program was started. */
static uint64_t peak_bytes(void)
{
    kr_file status;
    kr_error error;
    if (kr_file_read("/proc/self/status", KR_MIB, &status, &error) != KR_OK) {
        return 0;
    }
    const char *line = strstr(status.data, "VmHWM:");
    uint64_t size_bytes = line ? strtoull(line + strlen("VmHWM:"), NULL, 10) * KR_KIB : 0;
    free(status.data);
    return size_bytes;
}

int main(int count, char **words)
{
    static const char *const names[] = {"kernel", "job",     "matrix", "graph", "array",
                                        "table",  "results", "cache",  NULL};
    static kr_status (*const readers[])(reading *) = {read_kernel,  read_job,   read_matrix,
                                                      read_graph,   read_array, read_table,
                                                      read_results, read_cache};
    static reading r;
    size_t index;
    if (count != 3 || kr_name_find("reader", words[1], names, &index, &r.error) != KR_OK) {
        fprintf(stderr, "usage: bench_read READER FILE\n%s\n", r.error.message);
        return 2;
    }
    r.path = words[2];
    uint64_t start_bytes = peak_bytes();
    clock_t start = clock();
    kr_status status = readers[index](&r);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%.6f %llu %s\n", seconds, (unsigned long long)(peak_bytes() - start_bytes),
           status == KR_OK ? "" : r.error.message);
    return 0;
}
