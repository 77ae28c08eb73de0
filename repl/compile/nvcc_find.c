/* Which nvcc there is. */
#include "base/file.h"
#include "base/process.h"
#include "compile/embedded.h"
#include "compile/nvcc.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION_SECONDS = 10 };

static char *find_under(const char *variable) {
    const char *root = getenv(variable);
    if (!root || !*root) return NULL;
    char *path = file_join(root, "bin/nvcc"), *found = process_find(path);
    free(path);
    return found;
}

/* Where `make install` puts the toolkit that set-up fetched. */
static char *find_installed(void) {
    char *program = file_absolute("/proc/self/exe"), *folder = file_directory(program);
    char *path = file_join(folder, "../lib/warpsh/toolkit/bin/nvcc"), *found = process_find(path);
    free(path);
    free(folder);
    free(program);
    return found;
}

static char *search(void) {
    static const char *const USUAL[] = {"/usr/local/cuda/bin/nvcc", "/opt/cuda/bin/nvcc",
                                        EMBEDDED_NVCC};
    char *found = process_find("nvcc");
    if (!found) found = find_under("CUDA_HOME");
    if (!found) found = find_under("CUDA_PATH");
    for (size_t i = 0; !found && i < COUNT_OF(USUAL); i++) found = process_find(USUAL[i]);
    return found ? found : find_installed();
}

/* nvcc looks for its parts beside the name that it was called by, so links are resolved; but not a
 * link to a wrapper such as ccache, which needs that name. */
static char *settle(char *found) {
    char *folder = file_directory(found), *whole_folder = file_absolute(folder);
    char *path = file_absolute(found);
    if (!text_equal(file_base_name(path), "nvcc")) {
        free(path);
        path = file_join(whole_folder, file_base_name(found));
    }
    free(whole_folder);
    free(folder);
    free(found);
    return path;
}

char *nvcc_find(Error *error) {
    const char *chosen = getenv("WARPSH_NVCC");
    bool is_chosen = chosen && *chosen;
    char *found = is_chosen ? process_find(chosen) : search();
    if (found) return settle(found);
    if (is_chosen)
        error_set(error, ERROR_COMPILE, "WARPSH_NVCC names %s, which cannot be run", chosen);
    else
        error_set(error, ERROR_COMPILE, "compiling needs nvcc, and none was found");
    error_hint(error, "install the CUDA toolkit (12 or 13), or set WARPSH_NVCC to its nvcc; "
                      "built-in kernels work without it");
    return NULL;
}

char *nvcc_version(const char *nvcc) {
    Error ignored = {0};
    ProcessSpec spec = {.arguments = (const char *[]){nvcc, "--version", NULL},
                        .seconds = VERSION_SECONDS};
    Process *process = process_run(&spec, &ignored);
    const char *mark = process ? strstr(text_string(&process->output), ", V") : NULL;
    Text version = {0};
    if (mark) text_append(&version, mark + 3, strspn(mark + 3, "0123456789."));
    process_free(process);
    error_clear(&ignored);
    return version.bytes;
}

void nvcc_describe(const char *nvcc, Text *key) {
    static const char *const VARIABLES[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                            "CPATH", "CPLUS_INCLUDE_PATH"};
    struct stat status = {0};
    stat(nvcc, &status);
    text_printf(key, "%s %lld %lld\n", nvcc, (long long)status.st_size,
                (long long)status.st_mtim.tv_sec);
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        const char *value = getenv(VARIABLES[i]);
        text_printf(key, "%s\n", value ? value : "");
    }
    for (size_t i = 0; i < EMBEDDED_SHIM_COUNT; i++) text_add(key, EMBEDDED_SHIMS[i].text);
}
