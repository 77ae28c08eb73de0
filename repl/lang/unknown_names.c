/* What to say about a name that stands for nothing: what else it is, or what may have been meant.
 */
#include "lang/interpreter.h"

#include "base/suggest.h"
#include "lang/natives.h"
#include "lang/parser.h"

#include <stdlib.h>
#include <string.h>

/* Names that people bring along from other languages. */
static const struct {
    const char *name, *hint;
} STRANGERS[] = {
    {"threadIdx", "only a kernel has it; after a launch, `map` shows each thread"},
    {"blockIdx", "only a kernel has it; after a launch, `map` shows each thread"},
    {"blockDim", "only a kernel has it: it is the second size of the launch"},
    {"gridDim", "only a kernel has it: it is the first size of the launch"},
    {"cudaMalloc", "matrices go to the GPU and back by themselves: `A = empty(8)`"},
    {"cudaMemcpy", "matrices go to the GPU and back by themselves"},
    {"cudaMemcpyToSymbol", "`to_symbol(\"NAME\", A)` fills a kernel file's variable"},
    {"cudaMemcpyFromSymbol", "`from_symbol(\"NAME\")` reads a kernel file's variable"},
    {"NULL", "pass 0 for a null pointer"},
    {"nullptr", "pass 0 for a null pointer"},
    {"cudaFree", "matrices go to the GPU and back by themselves"},
    {"cudaDeviceSynchronize", "every launch has finished before the next statement starts"},
    {"printf", "here it is `print \"n is\", n`; a kernel may call printf"},
    {"len", "`size(A)`, `rows(A)` and `cols(A)` measure a matrix"},
    {"length", "`size(A)`, `rows(A)` and `cols(A)` measure a matrix"},
    {"shape", "`size(A)`, `rows(A)` and `cols(A)` measure a matrix"},
    {"range", "`iota(n)` counts from 0"},
    {"arange", "`iota(n)` counts from 0"},
    {"random", "`rand(rows, cols)` draws on the CPU, and `randomize(rows, cols)` in a kernel"},
    {"sort", "`bitonic(V)` sorts with kernels, and `cpu_sort(V)` on the CPU"},
    {"matmul", "`cpu_matmul(A, B)` multiplies on the CPU"},
    {"ceil", "`cdiv(n, 256)` divides and rounds up"},
    {"floor", "`long(x)` drops the fraction"},
    {"mean", "it is `sum(A) / size(A)`"},
    {"dim2", "`dim3(x, y)` serves for two dimensions too"},
    {"unsigned", "the unsigned types are `uint`, `ulong`, `ushort` and `uchar`"},
    {"ls", "`vars` and `kernels` list what there is"},
    {"clear", "Ctrl-L clears the screen"},
    {"q", "`quit` or Ctrl-D leaves"},
};

static bool hint_stranger(const char *name, Error *error) {
    for (size_t i = 0; i < COUNT_OF(STRANGERS); i++)
        if (text_equal(STRANGERS[i].name, name)) error_hint(error, "%s", STRANGERS[i].hint);
    return error->hint;
}

static void consider_names(Lang *lang, NameKind kind, Suggestion *suggestion) {
    NameList names = {0};
    lang_names(lang, kind, &names);
    for (size_t i = 0; i < names.count; i++) suggest_consider(suggestion, names.items[i]);
    free(names.items);
}

static bool hint_suggestion(const Suggestion *suggestion, Error *error) {
    if (suggestion->best) error_hint(error, "did you mean `%s`?", suggestion->best);
    return suggestion->best;
}

static const char *command_at(const Lang *lang, size_t index) {
    return lang->host.command_name ? lang->host.command_name(lang->host.state, index) : NULL;
}

static bool is_function(Lang *lang, const Symbol *symbol) {
    Error ignored = {0};
    functions_load_builtins(lang, &ignored);
    error_clear(&ignored);
    return symbol->native || symbol->function || (symbol->builtin && symbol->name[0] != '_');
}

/* These hint at what else the name is, and say whether they did. */

static bool hint_function(Lang *lang, const Symbol *symbol, Error *error) {
    if (!is_function(lang, symbol)) return false;
    error_hint(error, "it is a function: `%s%s`",
               symbol->native ? symbol->native->usage : symbol->name,
               symbol->native ? "" : "(...)");
    return true;
}

static bool hint_kernel(Lang *lang, const char *name, Error *error) {
    NameList names = {0};
    lang_names(lang, NAMES_KERNELS, &names);
    for (size_t i = 0; i < names.count; i++)
        if (text_equal(names.items[i], name))
            error_hint(error, "it is a kernel: `%s<<<blocks, threads>>>(...)` launches it", name);
    free(names.items);
    return error->hint;
}

static bool hint_command(const Lang *lang, const char *name, Error *error) {
    for (size_t i = 0; command_at(lang, i); i++)
        if (text_equal(command_at(lang, i), name))
            error_hint(error, "it is a command, which starts a statement: see `help %s`", name);
    return error->hint;
}

static void consider_variables(Lang *lang, Suggestion *suggestion) {
    for (const Local *local = lang->frame ? lang->frame->locals : NULL; local; local = local->next)
        suggest_consider(suggestion, local->symbol->name);
    consider_names(lang, NAMES_VARIABLES, suggestion);
    for (int type = 0; type < TYPE_COUNT; type++) suggest_consider(suggestion, element_name(type));
}

static void consider_commands(const Lang *lang, Suggestion *suggestion) {
    for (size_t i = 0; command_at(lang, i); i++) suggest_consider(suggestion, command_at(lang, i));
}

static bool is_rung(Lang *lang, const char *name) {
    for (const Symbol *symbol = lang->symbols.first; symbol; symbol = symbol->next) {
        if (!symbol->builtin || !text_ends_with(symbol->name, "_rungs")) continue;
        const Node *first = symbol->builtin->definition->body->items;
        if (first && first->kind == NODE_RETURN && first->left &&
            first->left->kind == NODE_STRING && text_has_word(first->left->text, name))
            return true;
    }
    return false;
}

bool unknown_variable(Lang *lang, const Node *name, Error *error) {
    const char *typed = name->symbol->name;
    bool is_alone = name == lang->statement->root;
    error_set(error, ERROR_NAME, "there is no variable %s`%.60s`", is_alone ? "or command " : "",
              typed);
    if (hint_function(lang, name->symbol, error) || hint_kernel(lang, typed, error) ||
        hint_command(lang, typed, error))
        return false;
    Suggestion suggestion = {.typed = typed};
    consider_variables(lang, &suggestion);
    if (is_alone) consider_commands(lang, &suggestion);
    if (suggestion.distance > 0 && hint_stranger(typed, error)) return false;
    if (hint_suggestion(&suggestion, error) || hint_stranger(typed, error)) return false;
    if (is_rung(lang, typed))
        return error_hint(error, "a rung's name goes in quotes: `\"%s\"`", typed);
    if (is_alone) return error_hint(error, "`vars` lists the variables, and `help` the commands");
    return error_hint(error, "make it first: `%.60s = ...`", typed);
}

bool unknown_function(Lang *lang, Symbol *symbol, Error *error) {
    const char *typed = symbol->name;
    error_set(error, ERROR_NAME, "there is no function `%.60s`", typed);
    if (variable_find(lang, symbol))
        return error_hint(error, "it is a variable; its elements are `%s[r, c]`", typed);
    if (hint_kernel(lang, typed, error) || hint_command(lang, typed, error) ||
        hint_stranger(typed, error))
        return false;
    Suggestion suggestion = {.typed = typed};
    consider_names(lang, NAMES_FUNCTIONS, &suggestion);
    consider_names(lang, NAMES_NATIVES, &suggestion);
    consider_names(lang, NAMES_ALGORITHMS, &suggestion);
    consider_names(lang, NAMES_KEYWORDS, &suggestion);
    consider_names(lang, NAMES_KERNELS, &suggestion);
    return !hint_suggestion(&suggestion, error) && error_hint(error, "`help functions` lists them");
}

bool lang_hint_kernel(Lang *lang, const char *typed, Error *error) {
    Symbol *symbol = symbols_intern(&lang->symbols, typed, strcspn(typed, "<"));
    if (is_function(lang, symbol))
        return error_hint(error,
                          "it is a function, called as `%s(...)`; `kernels` lists the kernels",
                          symbol->name);
    Suggestion suggestion = {.typed = symbol->name};
    consider_names(lang, NAMES_KERNELS, &suggestion);
    if (hint_suggestion(&suggestion, error)) return false;
    return error_hint(error, "`kernels` lists them, and `load \"f.cu\"` adds a file's");
}
