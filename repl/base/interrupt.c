#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t pending;

void interrupt_raise(void) {
    pending = 1;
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
