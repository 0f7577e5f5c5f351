/* Tests and searches of bytes that know only ASCII, whatever the locale. They need no server. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

static inline char lowered(char c)
{
    return (char)(c + ((uint8_t)(c - 'A') < 26 ? 'a' - 'A' : 0));
}

static inline bool is_capital(char c)
{
    return lowered(c) != c;
}

static inline bool is_letter(char c)
{
    return (uint8_t)((c | 0x20) - 'a') < 26;
}

static inline bool is_digit(char c)
{
    return (uint8_t)(c - '0') < 10;
}

static inline bool is_alphanumeric(char c)
{
    return is_letter(c) | is_digit(c);
}

static inline bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

/* The text may be in any case, and the prefix is in lower case. */
static inline bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && lowered(*text++) == *prefix)
        prefix++;
    return !*prefix;
}

static inline bool is_named(const char *name, size_t length, const char *wanted)
{
    return length == strlen(wanted) && starts_with(name, wanted);
}

/* It may read the byte after this one too. With no branch in it, it becomes vector code. */
typedef bool (*ByteTest)(const char *byte);

#define BLOCK_BYTES 64

/* One bit for each byte of a block that passes the test. */
static inline __attribute__((always_inline)) uint64_t test_block(const char *block, ByteTest test)
{
    uint64_t flags[BLOCK_BYTES / 8] __attribute__((aligned(16))), bits = 0;

    for (int i = 0; i < BLOCK_BYTES; i++)
        ((uint8_t *)flags)[i] = -test(block + i);
#ifdef __SSE2__
    for (int i = 0; i < BLOCK_BYTES / 16; i++)
        bits |= (uint64_t)_mm_movemask_epi8(((const __m128i *)flags)[i]) << 16 * i;
#else
    /* The product gathers the top bit of each byte. */
    for (int i = 0; i < BLOCK_BYTES / 8; i++)
        bits |= ((le64toh(flags[i]) & 0x8080808080808080) * 0x0002040810204081) >> 56 << 8 * i;
#endif
    return bits;
}

/* How many bytes come before the first that passes the test. The text ends in a zero. */
static inline __attribute__((always_inline)) size_t bytes_before(const char *text, size_t length,
                                                                 ByteTest test)
{
    size_t done = 0;

    for (; done + BLOCK_BYTES <= length; done += BLOCK_BYTES) {
        uint64_t bits = test_block(text + done, test);

        if (bits)
            return done + __builtin_ctzll(bits);
    }
    if (done < length && done > 0) {
        /* The last block overlaps the one before, in which no byte passed. */
        uint64_t bits = test_block(text + length - BLOCK_BYTES, test);

        return bits ? length - BLOCK_BYTES + __builtin_ctzll(bits) : length;
    }
    while (done < length && !test(text + done))
        done++;
    return done;
}
