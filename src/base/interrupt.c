#include "base/interrupt.h"

#include <signal.h>

#include "base/clock.h"
#include "base/common.h"

/* `timeout` sends its one signal twice, to the process and to its group. */
static const double echo_seconds = 1;

static volatile sig_atomic_t received;
static double received_seconds; /* only the handler touches it */

static void remember(int number)
{
    double now_seconds = kr_clock_seconds();
    if (!received) {
        received = number;
        received_seconds = now_seconds;
    } else if (now_seconds - received_seconds > echo_seconds) {
        kr_interrupt_obey();
    }
}

void kr_interrupt_obey(void)
{
    if (received) {
        sigaction(received, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        raise(received);
    }
}

void kr_interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = remember};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < KR_COUNT(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        bool under_nohup = numbers[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup) {
            sigaction(numbers[i], &action, NULL);
        }
    }
}

int kr_interrupted(void)
{
    return received;
}

kr_status kr_interrupt_check(kr_error *error)
{
    return received ? KR_FAIL(error, KR_INTERRUPTED, "interrupted") : KR_OK;
}
