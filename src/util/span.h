/* Bytes that lie somewhere else, and need not end in a zero. */
#pragma once

#include <stdint.h>

typedef struct Span {
    const char *bytes;
    int32_t length;
} Span;
