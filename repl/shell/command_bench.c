/* `bench NAME(ARGUMENTS)`: an algorithm's rungs side by side. What it knows of an algorithm comes
 * from functions in the shell's own language:
 *
 *     NAME_rungs()                    their names, with spaces between
 *     NAME(arguments..., rung)        runs one
 *     _NAME_check(result, arguments...)   whether the result is right
 *     _NAME_bytes(arguments...)       the bytes that any rung must move; may be left out
 */
#include "shell/commands.h"

#include "shell/trials.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Call *call;
    const char *name;
    /* The arguments, between a place for the result and one for the rung. */
    LIST(Value) values;
    Value rungs;
} Bench;

static size_t argument_count(const Bench *bench) {
    return bench->values.count - 2;
}

/* NULL if there is no such function. */
static const char *find_helper(const Bench *bench, const char *prefix, const char *suffix) {
    const char *name = arena_printf(bench->call->arena, "%s%s%s", prefix, bench->name, suffix);
    Source source;
    return lang_function_source(bench->call->lang, name, &source) ? name : NULL;
}

static bool refuse_name(const Bench *bench, const char *prefix, const char *suffix, Error *error) {
    Source source;
    if (lang_function_source(bench->call->lang, bench->name, &source))
        error_set(error, ERROR_NAME, "bench needs a function %s%s%s", prefix, bench->name, suffix);
    else
        error_set(error, ERROR_NAME, "there is no algorithm named %s", bench->name);
    error_hint(error, "bench takes add, randomize, transpose, bitonic, maxsquare, or a function "
                      "written like them; `sweep` measures a launch");
    return source_blame(bench->call->taken, error);
}

static bool read_arguments(Bench *bench, Error *error) {
    Call *call = bench->call;
    LIST_PUSH(bench->values, (Value){0});
    if (!call_expect(call, "(", error)) return false;
    for (bool is_first = true; !call_accept(call, ")"); is_first = false) {
        Value value;
        if (!is_first && !call_expect(call, ",", error)) return false;
        if (!call_value(call, "an argument", &value, error)) return false;
        LIST_PUSH(bench->values, value);
    }
    return call_finish(call, error);
}

/* Text as the last argument picks the rungs. */
static bool read_rungs(Bench *bench, Error *error) {
    if (bench->values.items[bench->values.count - 1].kind == VALUE_TEXT)
        bench->rungs = bench->values.items[--bench->values.count];
    else if (!lang_call(bench->call->lang, find_helper(bench, "", "_rungs"), NULL, 0, &bench->rungs,
                        error))
        return false;
    LIST_PUSH(bench->values, (Value){0});
    if (bench->rungs.kind == VALUE_TEXT && bench->rungs.text[strspn(bench->rungs.text, " ")])
        return true;
    return error_set(error, ERROR_VALUE, "the rungs of %s must be names in a text", bench->name);
}

static bool read_call(Bench *bench, Error *error) {
    bench->name = call_name(bench->call, "an algorithm", error);
    if (!bench->name) return false;
    if (!find_helper(bench, "", "_rungs")) return refuse_name(bench, "", "_rungs", error);
    if (!find_helper(bench, "_", "_check")) return refuse_name(bench, "_", "_check", error);
    return read_arguments(bench, error) && read_rungs(bench, error);
}

static bool ask_number(const Bench *bench, const char *helper, const Value *arguments, size_t count,
                       Scalar *number, Error *error) {
    Value answer;
    if (!lang_call(bench->call->lang, helper, arguments, count, &answer, error)) return false;
    bool is_number = value_to_number(&answer, helper, number, error);
    value_free(&answer);
    return is_number;
}

static bool count_bytes(const Bench *bench, uint64_t *count, Error *error) {
    const char *helper = find_helper(bench, "_", "_bytes");
    Scalar bytes = scalar_long(0);
    if (helper &&
        !ask_number(bench, helper, bench->values.items + 1, argument_count(bench), &bytes, error))
        return false;
    *count = scalar_cast(bytes, TYPE_ULONG).u;
    return true;
}

/* The check would refuse to read a cell that nothing wrote. */
static bool check_result(const Bench *bench, const char *rung, Error *error) {
    const Value *result = &bench->values.items[0];
    uint64_t cell;
    Scalar is_right = scalar_long(0);
    if (!(result->kind == VALUE_MATRIX && matrix_find_unwritten(result->matrix, &cell)) &&
        !ask_number(bench, find_helper(bench, "_", "_check"), result, argument_count(bench) + 1,
                    &is_right, error))
        return false;
    return scalar_compare(is_right, scalar_long(0)) == SCALAR_GREATER ||
           error_set(error, ERROR_ASSERT, "the rung \"%s\" gives a wrong result", rung);
}

/* What is measured is the last statement that launched, so that must be the rung's. */
static bool try_rung(Bench *bench, Trials *trials, const char *rung, Error *error) {
    Engine *engine = bench->call->engine;
    Value *result = &bench->values.items[0], *last = &bench->values.items[bench->values.count - 1];
    *last = value_text(rung);
    uint64_t before = engine_launch_total(engine);
    bool ran = lang_call(bench->call->lang, bench->name, result + 1, argument_count(bench) + 1,
                         result, error);
    uint64_t after = engine_launch_total(engine);
    ran = ran && check_result(bench, rung, error);
    value_free(result);
    value_free(last);
    if (!ran) return trials_fail(trials, rung, error);
    if (after == before || engine_launch_total(engine) != after)
        return error_set(error, ERROR_VALUE, "%s must launch a kernel, and its check must not",
                         bench->name);
    uint64_t bytes;
    return count_bytes(bench, &bytes, error) && trials_measure(trials, rung, bytes, error);
}

static bool try_rungs(Bench *bench, Trials *trials, Error *error) {
    char *rest = arena_strdup(bench->call->arena, bench->rungs.text);
    for (const char *rung; (rung = strsep(&rest, " "));)
        if (*rung && !try_rung(bench, trials, rung, error)) return false;
    return true;
}

bool command_bench(Call *call, Error *error) {
    Bench bench = {.call = call};
    Trials trials = {.call = call, .title = call_string(call, call->rest), .heading = "rung"};
    bool ok = read_call(&bench, error) && trials_begin(&trials, error) &&
              trials_end(&trials, try_rungs(&bench, &trials, error), error);
    for (size_t i = 0; i < bench.values.count; i++) value_free(&bench.values.items[i]);
    free(bench.values.items);
    value_free(&bench.rungs);
    return ok;
}
