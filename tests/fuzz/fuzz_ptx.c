/* Any bytes as PTX with its DWARF. */
#include "fuzz.h"

#include "base/text.h"
#include "ptx/ptx.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text text = {0};
    Error error = {0};
    text_append(&text, (const char *)data, size);
    PtxModule *module = ptx_parse(text.bytes, text.length, NULL, &error);
    fuzz_check_outcome(module != NULL, &error);
    ptx_free(module);
    text_free(&text);
    return 0;
}
