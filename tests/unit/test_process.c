#include "base/clock.h"
#include "base/interrupt.h"
#include "base/process.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define SHELL(script) ((const char *[]){"sh", "-c", script, NULL})

static Process *run(ProcessSpec spec) {
    Error error = {0};
    Process *process = process_run(&spec, &error);
    assert_non_null(process);
    return process;
}

/* A killed orphan stays a zombie where nothing reaps it. */
static bool ends_soon(long id) {
    char path[64], state = 'R';
    snprintf(path, sizeof path, "/proc/%ld/stat", id);
    for (double deadline = clock_seconds() + 10; clock_seconds() < deadline; usleep(1000)) {
        FILE *file = fopen(path, "r");
        if (!file) return true;
        bool is_gone = fscanf(file, "%*s %*s %c", &state) != 1 || state == 'Z';
        fclose(file);
        if (is_gone) return true;
    }
    return false;
}

static void both_streams_and_the_status_come_back(void **state) {
    (void)state;
    Process *process = run((ProcessSpec){.arguments = SHELL("pwd; cat; echo $WORD >&2; exit 3"),
                                         .environment = (const char *[]){"WORD=hello", NULL},
                                         .directory = "/"});
    assert_int_equal(process->state, PROCESS_EXITED);
    assert_int_equal(process->status, 3);
    assert_string_equal(text_string(&process->output), "/\n");
    assert_string_equal(text_string(&process->errors), "hello\n");
    process_free(process);
}

static void arguments_meet_no_shell(void **state) {
    (void)state;
    Process *process = run((ProcessSpec){.arguments = (const char *[]){"echo", "$(id) *", NULL}});
    assert_true(process_succeeded(process));
    assert_string_equal(text_string(&process->output), "$(id) *\n");
    process_free(process);
}

static void a_missing_program_is_an_error(void **state) {
    (void)state;
    Error error = {0};
    assert_null(
        process_start(&(ProcessSpec){.arguments = (const char *[]){"/no/such", NULL}}, &error));
    assert_string_equal(error.message, "cannot run /no/such: No such file or directory");
    assert_null(process_find("no-such-program"));
    error_clear(&error);
}

static void a_signal_is_reported(void **state) {
    (void)state;
    Process *process = run((ProcessSpec){.arguments = SHELL("kill -TERM $$")});
    assert_int_equal(process->state, PROCESS_SIGNALLED);
    assert_int_equal(process->status, SIGTERM);
    process_free(process);
}

static void a_time_limit_ends_the_whole_group(void **state) {
    (void)state;
    Process *process = run(
        (ProcessSpec){.arguments = SHELL("trap '' INT; sleep 60 & echo $!; wait"), .seconds = 0.5});
    assert_int_equal(process->state, PROCESS_TIMED_OUT);
    assert_true(ends_soon(strtol(text_string(&process->output), NULL, 10)));
    process_free(process);
}

static void output_past_the_limit_is_dropped(void **state) {
    (void)state;
    Process *process =
        run((ProcessSpec){.arguments = SHELL("head -c 1000000 /dev/zero"), .output_limit = 10});
    assert_true(process_succeeded(process) && process->is_truncated);
    assert_int_equal(process->output.length, 10);
    process_free(process);
}

static void the_memory_limit_reaches_the_child(void **state) {
    (void)state;
    Process *process = run((ProcessSpec){.arguments = SHELL("ulimit -v"), .memory = 512 << 20});
    assert_string_equal(text_string(&process->output), "524288\n");
    process_free(process);
}

static void several_run_at_once_until_an_interrupt(void **state) {
    (void)state;
    Error error = {0};
    Process *processes[] = {process_start(&(ProcessSpec){.arguments = SHELL("sleep 60")}, &error),
                            NULL,
                            process_start(&(ProcessSpec){.arguments = SHELL("true")}, &error)};
    assert_int_equal(process_wait_any(processes, 3), 2);
    process_free(processes[2]);
    processes[2] = NULL;
    interrupt_raise();
    assert_int_equal(process_wait_any(processes, 3), 0);
    interrupt_clear();
    assert_int_equal(processes[0]->state, PROCESS_INTERRUPTED);
    process_free(processes[0]);
    processes[0] = NULL;
    assert_int_equal(process_wait_any(processes, 3), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_streams_and_the_status_come_back),
        cmocka_unit_test(arguments_meet_no_shell),
        cmocka_unit_test(a_missing_program_is_an_error),
        cmocka_unit_test(a_signal_is_reported),
        cmocka_unit_test(a_time_limit_ends_the_whole_group),
        cmocka_unit_test(output_past_the_limit_is_dropped),
        cmocka_unit_test(the_memory_limit_reaches_the_child),
        cmocka_unit_test(several_run_at_once_until_an_interrupt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
