#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t pending;

void interrupt_raise(void) {
    pending = 1;
}

static void on_signal(int number) {
    (void)number;
    interrupt_raise();
}

void interrupt_catch(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_signal}, NULL);
}

void interrupt_clear(void) {
    pending = 0;
}

bool interrupt_pending(void) {
    return pending;
}

bool interrupt_check(Error *error) {
    return !pending || error_set(error, ERROR_INTERRUPTED, "interrupted");
}
