#include "backend/validation.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kr_error first_finding;
static size_t finding_count;

bool kr_validation_is_on(void)
{
    const char *value = getenv("KERNELRACE_VALIDATE");
    return value && value[0] && strcmp(value, "0") != 0;
}

void kr_validation_note(const char *checker, kr_notes *notes)
{
    kr_notes_add(notes, "it ran under %s (KERNELRACE_VALIDATE), so its times are not the API's own",
                 checker);
}

void kr_validation_hear(const char *checker, bool is_fault, const char *message)
{
    fprintf(stderr, "%s from %s: %s\n", is_fault ? "a finding" : "a remark", checker, message);
    pthread_mutex_lock(&lock);
    if (is_fault && finding_count++ == 0) {
        kr_error_set(&first_finding, "%s: %s", checker, message);
    }
    pthread_mutex_unlock(&lock);
}

kr_status kr_validation_collect(kr_error *error)
{
    pthread_mutex_lock(&lock);
    size_t count = finding_count;
    finding_count = 0;
    if (count == 1) {
        kr_error_set(error, "a finding from %s", first_finding.message);
    } else if (count > 1) {
        kr_error_set(error, "the first of %zu findings from %s", count, first_finding.message);
    }
    pthread_mutex_unlock(&lock);
    return count == 0 ? KR_OK : KR_FAILED;
}
