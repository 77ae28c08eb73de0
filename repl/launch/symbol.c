#include "launch/symbol.h"

#include "base/suggest.h"
#include "launch/argument.h"
#include "launch/engine_state.h"
#include "matrix/convert.h"

#include <string.h>

typedef struct {
    KernelFile *file;
    const PtxSymbol *symbol;
    bool has_elements; /* that a matrix can have */
    ElementType element;
} Variable;

static const PtxSymbol *find_in(const PtxModule *module, const char *name, Suggestion *suggestion) {
    for (uint32_t i = 0; i < module->symbol_count; i++) {
        const PtxSymbol *symbol = &module->symbols[i];
        if ((symbol->space != PTX_GLOBAL && symbol->space != PTX_CONST) || !symbol->type ||
            !symbol->size)
            continue;
        if (text_equal(symbol->source_name, name)) return symbol;
        suggest_consider(suggestion, symbol->source_name);
    }
    return NULL;
}

static bool find(Engine *engine, const char *name, Variable *variable, Error *error) {
    Suggestion suggestion = {.typed = name};
    KernelFile *file;
    for (size_t age = 0; (file = registry_recent_file(engine->registry, age)); age++) {
        const PtxModule *module = unit_module(file->unit, BUILD_CHECKED, error);
        if (!module) return false;
        *variable = (Variable){.file = file, .symbol = find_in(module, name, &suggestion)};
        if (!variable->symbol) continue;
        variable->has_elements = argument_element_type(variable->symbol->type, &variable->element);
        return true;
    }
    error_set(error, ERROR_NAME,
              "no loaded file has a __constant__ or __device__ variable called %s", name);
    if (suggestion.best) error_hint(error, "did you mean \"%s\"?", suggestion.best);
    return false;
}

static Matrix *current_value(const Variable *variable, Error *error) {
    const PtxSymbol *symbol = variable->symbol;
    ElementType element = variable->has_elements ? variable->element : TYPE_UCHAR;
    bool is_table = symbol->type->kind == DEBUG_ARRAY && symbol->type->target &&
                    symbol->type->target->size > element_size(element);
    uint64_t rows = is_table ? MAX(symbol->type->length, 1) : 1;
    Matrix *matrix = matrix_new(element, rows, symbol->size / element_size(element) / rows, error);
    const uint8_t *changed = sim_globals_changed(variable->file->globals, symbol);
    const uint8_t *bytes = changed ? changed : symbol->initializer;
    if (matrix && bytes) memcpy(matrix_data(matrix), bytes, matrix_bytes(matrix));
    return matrix;
}

Matrix *symbol_read(Engine *engine, const char *name, Error *error) {
    Variable variable;
    return find(engine, name, &variable, error) ? current_value(&variable, error) : NULL;
}

static bool check_fit(const PtxSymbol *symbol, const Matrix *given, const Matrix *whole,
                      Error *error) {
    if (argument_holds_pointer(symbol->type))
        return error_set(error, ERROR_VALUE, "%s is %s, and a matrix holds no pointers",
                         symbol->source_name, symbol->type->name);
    if (matrix_bytes(given) <= symbol->size && matrix_bytes(whole) == symbol->size) return true;
    return error_set(error, ERROR_VALUE, "%s is %s, which is too small for %llu elements",
                     symbol->source_name, symbol->type->name,
                     (unsigned long long)matrix_count(given));
}

/* The launches so far could no longer be replayed together with those to come. */
static bool store(Engine *engine, const Variable *variable, const Matrix *whole, Error *error) {
    KernelFile *file = variable->file;
    for (size_t i = 0; i < engine->statements.count; i++)
        snapshot_add(&engine->statements.items[i].undo, file, file->globals);
    engine->history_depth = 0;
    return sim_globals_store(file->globals, variable->symbol, matrix_data(whole)) ||
           error_set(error, ERROR_LIMIT, "there is not enough memory for %s",
                     variable->symbol->source_name);
}

bool symbol_write(Engine *engine, const char *name, const Matrix *matrix, Error *error) {
    Variable variable;
    if (!find(engine, name, &variable, error) || !matrix_require_written(matrix, error))
        return false;
    Matrix *given = variable.has_elements
                        ? convert_matrix(matrix, variable.element, CONVERT_EXACT, error)
                        : matrix_share(matrix);
    Matrix *whole = given ? current_value(&variable, error) : NULL;
    bool ok = whole && check_fit(variable.symbol, given, whole, error);
    if (ok) memcpy(matrix_data(whole), matrix_data(given), matrix_bytes(given));
    ok = ok && store(engine, &variable, whole, error);
    matrix_free(given);
    matrix_free(whole);
    return ok;
}
