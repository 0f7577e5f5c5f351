/* The splitter on seeded jumbles of markup and broken UTF-8, for the sanitizers to watch. */
#include <stdlib.h>
#include <unicode/ustring.h>

#include "harness.h"
#include "input/text/characters.h"
#include "input/text/splitter.h"

static const char *const pieces[] = {
    "<",      ">",      "</",     "<!--",       "-->",  "<script>", "</script", "&",   "&#",
    "&#x",    ";",      "amp",    "@",          ".",    "://",      "www",      " ",   "=",
    "eacute", "65536",  "Word",   "-",          "\n",   "+",        "#",        "net", "I",
    "'",      "<b>",    "<br>",   "(",          ",",    "é",        "ß",        "İ",   "\u0301",
    "北京",   "\uFDFA", "\u00A0", "\U0001D400", "\xC3", "\x80",     "\xF0\x9F", "😍",   "\u200D",
    "\u00AD", "ทำ",     "\u0E4D", "\u0E32",     "🇩"};

#define FIRST_BEYOND_ASCII 32

typedef struct Seen {
    bool is_well_formed;
    int64_t n_words;
    uint64_t checksum;
} Seen;

static void inspect(void *argument, const Span *words, int count)
{
    Seen *seen = argument;

    for (const Span *word = words; word < words + count; word++) {
        UErrorCode status = U_ZERO_ERROR;
        UChar units[MAX_WORD_BYTES + 1];

        u_strFromUTF8(units, MAX_WORD_BYTES + 1, NULL, word->bytes, word->length, &status);
        seen->is_well_formed &= U_SUCCESS(status) && word->length <= MAX_WORD_BYTES;
        for (int32_t i = 0; i < word->length; i++) {
            seen->is_well_formed &=
                word->bytes[i] & 0x80 ||
                strchr("abcdefghijklmnopqrstuvwxyz0123456789+#&.", word->bytes[i]);
            seen->checksum = random_branch(seen->checksum, (uint8_t)word->bytes[i]);
        }
        seen->checksum = random_branch(seen->checksum, word->length);
        seen->n_words += word->length > 0;
    }
}

static void fail(const char *error)
{
    abort();
}

static size_t write_jumble(char *jumble, int trial)
{
    const int n_pieces = sizeof(pieces) / sizeof(*pieces);
    bool is_long = trial % 500 == 0;
    char *end = jumble;

    for (int i = 0; i < (is_long ? 4000 : trial % 24); i++)
        end = stpcpy(end, pieces[(int)draw(is_long ? FIRST_BEYOND_ASCII : 0, n_pieces - 1e-9)]);
    return (size_t)(end - jumble);
}

static void try_reader(Runtime *runtime, int version, bool turkish)
{
    Splitter splitter = {{runtime, fail, version, turkish}, .marks_breaks = version > 1};
    Seen on_backend = {true}, in_task = {true};
    static char jumble[40000];

    for (int trial = 0; trial < 10000; trial++) {
        size_t length = write_jumble(jumble, trial);
        char *exact = memcpy(ALLOCATE(runtime, char, length + 1), jumble, length);

        length = splitter_clean(&splitter, exact, length);
        splitter_split(&splitter, exact, length, inspect, &on_backend);
        /* The backend has just made the room that a task needs for this text. */
        splitter.normalizer.runtime = NULL;
        splitter_split(&splitter, exact, length, inspect, &in_task);
        splitter.normalizer.runtime = runtime;
        RELEASE(runtime, exact);
    }
    check(on_backend.is_well_formed && on_backend.n_words > 20000,
          "reader %d%s: all %lld words are short, lower-case UTF-8", version,
          turkish ? " for Turkish" : "", (long long)on_backend.n_words);
    check(in_task.checksum == on_backend.checksum, "reader %d: a task finds the same words",
          version);
    normalizer_close(&splitter.normalizer);
}

int main(void)
{
    TestHost host;
    Runtime *runtime = host_begin(&host, 1);

    try_reader(runtime, 1, false);
    try_reader(runtime, 2, false);
    try_reader(runtime, 3, false);
    try_reader(runtime, 3, true);
    host_end(&host);
    return checks_done();
}
