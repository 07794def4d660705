#include "base/interrupt.h"

#include <signal.h>

#include "base/common.h"

static volatile sig_atomic_t received;

static void remember(int number)
{
    received = number;
}

void kr_interrupt_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = remember, .sa_flags = (int)SA_RESETHAND};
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
