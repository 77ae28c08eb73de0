#include "base/unicode.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t first, last;
} Range;

static bool in_ranges(uint32_t code, const Range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last) return true;
    return false;
}

/* UTF-8 */

static bool is_surrogate(uint32_t code) {
    return code >= 0xD800 && code <= 0xDFFF;
}

size_t unicode_next(const char *bytes, size_t length, uint32_t *code) {
    static const uint32_t SMALLEST[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *in = (const unsigned char *)bytes;
    *code = in[0] < 0x80 ? in[0] : UNICODE_INVALID;
    if (in[0] < 0xC2 || in[0] > 0xF4) return 1;
    size_t size = in[0] < 0xE0 ? 2 : in[0] < 0xF0 ? 3 : 4;
    uint32_t value = in[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (i >= length || (in[i] & 0xC0) != 0x80) return 1;
        value = value << 6 | (in[i] & 0x3F);
    }
    if (value < SMALLEST[size] || value > 0x10FFFF || is_surrogate(value)) return 1;
    *code = value;
    return size;
}

static bool is_invalid(uint32_t code, size_t size) {
    return code == UNICODE_INVALID && size == 1;
}

static size_t encode(uint32_t code, char *out) {
    static const unsigned char LEAD[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6) out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(LEAD[size] | code);
    return size;
}

void unicode_append(Text *text, uint32_t code) {
    char bytes[4];
    text_append(text, bytes, encode(code, bytes));
}

/* Other encodings */

typedef size_t Reader(const char *bytes, size_t length, uint32_t *code);

static size_t read_windows_1252(const char *bytes, size_t length, uint32_t *code) {
    static const uint16_t FROM_0X80[32] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};
    (void)length;
    unsigned char byte = (unsigned char)bytes[0];
    *code = byte >= 0x80 && byte < 0xA0 ? FROM_0X80[byte - 0x80] : byte;
    return 1;
}

static uint32_t utf16_unit(const char *bytes, bool big_endian) {
    return (uint32_t)(unsigned char)bytes[!big_endian] << 8 | (unsigned char)bytes[big_endian];
}

static size_t read_utf16(const char *bytes, size_t length, bool big_endian, uint32_t *code) {
    *code = UNICODE_INVALID;
    if (length < 2) return length;
    uint32_t high = utf16_unit(bytes, big_endian);
    uint32_t low = length >= 4 ? utf16_unit(bytes + 2, big_endian) : 0;
    if (!is_surrogate(high)) *code = high;
    if (high >> 10 != 0xD800 >> 10 || low >> 10 != 0xDC00 >> 10) return 2;
    *code = 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
    return 4;
}

static size_t read_utf16_little(const char *bytes, size_t length, uint32_t *code) {
    return read_utf16(bytes, length, false, code);
}

static size_t read_utf16_big(const char *bytes, size_t length, uint32_t *code) {
    return read_utf16(bytes, length, true, code);
}

size_t unicode_ascii_length(const char *bytes, size_t length) {
    size_t at = 0;
    for (uint64_t word; length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word & 0x8080808080808080) break;
    }
    while (at < length && (unsigned char)bytes[at] < 0x80) at++;
    return at;
}

static bool is_utf8(const Text *text) {
    for (size_t at = 0, size;; at += size) {
        at += unicode_ascii_length(text->bytes + at, text->length - at);
        if (at == text->length) return true;
        uint32_t code;
        size = unicode_next(text->bytes + at, text->length - at, &code);
        if (is_invalid(code, size)) return false;
    }
}

/* NULL for UTF-8. UTF-16 without a mark shows in the zero halves of its first characters. */
static Reader *guess_reader(const Text *text) {
    const char *bytes = text->bytes;
    if (text_starts_with(bytes, "\xFF\xFE")) return read_utf16_little;
    if (text_starts_with(bytes, "\xFE\xFF")) return read_utf16_big;
    if (text->length >= 4 && text->length % 2 == 0) {
        if (bytes[0] && !bytes[1] && bytes[2] && !bytes[3]) return read_utf16_little;
        if (!bytes[0] && bytes[1] && !bytes[2] && bytes[3]) return read_utf16_big;
    }
    if (is_utf8(text)) return NULL;
    return text_starts_with(bytes, "\xEF\xBB\xBF") ? unicode_next : read_windows_1252;
}

static bool transcode(Text *text, Reader *reader) {
    size_t capacity = text->length * 3 + 1;
    Text out = {.bytes = malloc(capacity), .capacity = capacity};
    if (!out.bytes) return false;
    for (size_t at = 0; at < text->length;) {
        uint32_t code;
        at += reader(text->bytes + at, text->length - at, &code);
        out.length += encode(code, out.bytes + out.length);
    }
    out.bytes[out.length] = '\0';
    text_free(text);
    *text = out;
    return true;
}

static void drop_mark_and_returns(Text *text) {
    const char *in = text->bytes;
    while (text_starts_with(in, "\xEF\xBB\xBF")) in += 3;
    if (in == text->bytes && !strchr(in, '\r')) return;
    char *out = text->bytes;
    for (; *in; in++) {
        if (*in != '\r') *out++ = *in;
        if (*in == '\r' && in[1] != '\n') *out++ = '\n';
    }
    *out = '\0';
    text->length = (size_t)(out - text->bytes);
}

bool unicode_decode(Text *text, Error *error) {
    if (text->length == 0) return true;
    Reader *reader = guess_reader(text);
    if (reader && !transcode(text, reader))
        return error_set(error, ERROR_LIMIT, "not enough memory to decode it");
    if (strlen(text->bytes) != text->length)
        return error_set(error, ERROR_FILE, "it is not a text file");
    drop_mark_and_returns(text);
    return true;
}

/* Look-alikes */

static const UnicodeLookalike LOOKALIKES[] = {
    {0x00A0, " ", "a no-break space"},
    {0x00AD, "", "a soft hyphen"},
    {0x00D7, "*", "a multiplication sign"},
    {0x2002, " ", "an en space"},
    {0x2003, " ", "an em space"},
    {0x2007, " ", "a figure space"},
    {0x2009, " ", "a thin space"},
    {0x200A, " ", "a hair space"},
    {0x200B, "", "a zero-width space"},
    {0x200E, "", "a direction mark"},
    {0x200F, "", "a direction mark"},
    {0x2010, "-", "a typographic hyphen"},
    {0x2011, "-", "a no-break hyphen"},
    {0x2012, "-", "a figure dash"},
    {0x2013, "-", "an en dash"},
    {0x2018, "'", "a curly quote"},
    {0x2019, "'", "a curly quote"},
    {0x201C, "\"", "a curly quote"},
    {0x201D, "\"", "a curly quote"},
    {0x201E, "\"", "a low curly quote"},
    {0x2026, "...", "an ellipsis"},
    {0x202F, " ", "a narrow no-break space"},
    {0x2060, "", "a word joiner"},
    {0x2212, "-", "a Unicode minus"},
    {0x2217, "*", "an asterisk operator"},
    {0x2260, "!=", "a not-equal sign"},
    {0x2264, "<=", "a less-or-equal sign"},
    {0x2265, ">=", "a greater-or-equal sign"},
    {0x22D8, "<<<", "a triple less-than sign"},
    {0x22D9, ">>>", "a triple greater-than sign"},
    {0x3000, " ", "an ideographic space"},
    {0xFEFF, "", "a byte order mark"},
    {0xFF08, "(", "a full-width parenthesis"},
    {0xFF09, ")", "a full-width parenthesis"},
    {0xFF0C, ",", "a full-width comma"},
    {0xFF1B, ";", "a full-width semicolon"},
};

const UnicodeLookalike *unicode_lookalike(uint32_t code) {
    for (size_t i = 0; i < COUNT_OF(LOOKALIKES) && LOOKALIKES[i].code <= code; i++)
        if (LOOKALIKES[i].code == code) return &LOOKALIKES[i];
    return NULL;
}

/* In place: no replacement is longer than its character's UTF-8. */
size_t unicode_straighten(Text *text) {
    size_t replaced = 0, length = 0;
    for (size_t at = 0, size; at < text->length; at += size) {
        uint32_t code;
        size = unicode_next(text->bytes + at, text->length - at, &code);
        const UnicodeLookalike *lookalike = unicode_lookalike(code);
        size_t kept = lookalike ? strlen(lookalike->ascii) : size;
        memmove(text->bytes + length, lookalike ? lookalike->ascii : text->bytes + at, kept);
        length += kept;
        replaced += lookalike != NULL;
    }
    if (text->bytes) text->bytes[length] = '\0';
    text->length = length;
    return replaced;
}

/* Showing */

static bool is_control(uint32_t code) {
    static const Range CONTROLS[] = {{0, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
    return in_ranges(code, CONTROLS, COUNT_OF(CONTROLS));
}

void unicode_describe(Text *out, uint32_t code) {
    const UnicodeLookalike *lookalike = unicode_lookalike(code);
    if (lookalike || is_control(code)) {
        text_add(out, lookalike ? lookalike->name : "a control character");
    } else {
        text_add(out, "'");
        unicode_append(out, code);
        text_add(out, "'");
    }
    if (code < ' ' || code > '~') text_printf(out, " (U+%04X)", code);
}

void unicode_append_safe(Text *out, const char *bytes, size_t length) {
    text_add(out, "");
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t code;
        size = unicode_next(bytes + at, length - at, &code);
        if (is_invalid(code, size))
            text_printf(out, "\\x%02x", (unsigned char)bytes[at]);
        else if (is_control(code) && code != '\n' && code != '\t')
            text_printf(out, code < 0x80 ? "\\x%02x" : "\\u%04x", code);
        else
            text_append(out, bytes + at, size);
    }
}

void unicode_append_valid(Text *out, const char *bytes, size_t length) {
    text_add(out, "");
    for (size_t at = 0; at < length;) {
        uint32_t code;
        at += unicode_next(bytes + at, length - at, &code);
        unicode_append(out, code ? code : UNICODE_INVALID);
    }
}

static size_t character_width(uint32_t code) {
    static const Range NONE[] = {{0x0300, 0x036F}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF},
                                 {0x200B, 0x200F}, {0x2060, 0x2064}, {0x20D0, 0x20FF},
                                 {0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}, {0xFEFF, 0xFEFF}};
    static const Range WIDE[] = {{0x1100, 0x115F},   {0x2E80, 0x303E},   {0x3041, 0xA4CF},
                                 {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},
                                 {0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},   {0x1F300, 0x1F64F},
                                 {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};
    if (code < NONE[0].first) return 1;
    if (in_ranges(code, NONE, COUNT_OF(NONE))) return 0;
    return in_ranges(code, WIDE, COUNT_OF(WIDE)) ? 2 : 1;
}

size_t unicode_width(const char *bytes, size_t length) {
    size_t width = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code;
        at += unicode_next(bytes + at, length - at, &code);
        width += character_width(code);
    }
    return width;
}

size_t unicode_fit(const char *bytes, size_t length, size_t columns) {
    size_t at = 0;
    for (size_t width = 0; at < length;) {
        uint32_t code;
        size_t size = unicode_next(bytes + at, length - at, &code);
        width += character_width(code);
        if (width > columns) break;
        at += size;
    }
    return at;
}
