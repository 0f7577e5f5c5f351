/* The control sequences that colour a terminal's output, and that come along when a log is pasted.
 */
#include "input/text/stripping.h"

#define ESCAPE '\x1B'

/* These bound how often one stretch of text is read in search of a sequence's end. */
#define MOST_PARAMETER_BYTES 64
#define MOST_COMMAND_BYTES 2048

/* Takes the byte after the "[". Returns the end of the sequence, or NULL. */
static char *control_sequence_end(char *parameters)
{
    char *next = parameters;

    while (next - parameters < MOST_PARAMETER_BYTES && *next >= '0' && *next <= '?')
        next++;
    return *next >= '@' && *next <= '~' ? next + 1 : NULL;
}

/* A command to the window, such as a title or a link's target, ends at a bell or an escape. */
static char *command_end(char *command)
{
    char *next = command;

    while (next - command < MOST_COMMAND_BYTES && (uint8_t)*next >= ' ')
        next++;
    return *next == '\a' || *next == ESCAPE ? next : NULL;
}

static char *escape_sequence_end(char *escape)
{
    if (escape[1] == '[')
        return control_sequence_end(escape + 2);
    if (escape[1] == ']')
        return command_end(escape + 2);
    if (is_one_of(escape[1], "()") && escape[2])
        return escape + 3;
    return is_one_of(escape[1], "\\=>78") ? escape + 2 : NULL;
}

/* Logs and JSON spell the escape out. Returns the length of the spelling just written, or 0. */
static size_t spelled_escape_length(const Stripping *self)
{
    static const char *const spellings[] = {"\\x1b", "\\u001b", "\\033",  "#033",
                                            "\\e",   "^[",      "\u241B", "\uFFFD"};

    for (size_t i = 0; i < COUNT(spellings); i++)
        if (ends_in(self, spellings[i]))
            return strlen(spellings[i]);
    return 0;
}

bool strip_terminal_code(Stripping *self)
{
    size_t spelled = *self->in == '[' ? spelled_escape_length(self) : 0;
    char *end = spelled > 0           ? control_sequence_end(self->in + 1)
                : *self->in == ESCAPE ? escape_sequence_end(self->in)
                                      : NULL;

    if (!end)
        return false;

    /* A colour may change within a word, but a move of the cursor ends it. */
    bool moves = is_one_of(end[-1], "ABCDEFGHf") && (spelled > 0 || self->in[1] == '[');

    self->out -= spelled;
    if (moves)
        *self->out++ = ' ';
    self->in = end;
    return true;
}
