#include <stdbool.h>

#include "input/text/characters.h"

#include <unicode/uscript.h>

#define MODIFIER_APOSTROPHE 0x02BC
#define ZERO_WIDTH_SPACE 0x200B

/* The emoji before these are signs such as ©, ™ and arrows. */
#define FIRST_PICTURE 0x2300

bool is_word_character(UChar32 c)
{
    return c >= 0 && c != MODIFIER_APOSTROPHE &&
           U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_ND_MASK | U_GC_NL_MASK);
}

/* Soft hyphens, joiners and byte-order marks stay within a word, and normalising removes them. */
bool belongs_in_word(UChar32 c)
{
    return is_word_character(c) || (c >= 0 && c != ZERO_WIDTH_SPACE &&
                                    u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT));
}

static bool is_bullet(UChar32 c)
{
    return c == u'•' || (c >= 0 && ublock_getCode(c) == UBLOCK_GEOMETRIC_SHAPES);
}

bool is_emoji(UChar32 c)
{
    return c >= FIRST_PICTURE && u_hasBinaryProperty(c, UCHAR_EMOJI) && !is_bullet(c);
}

bool is_chinese_or_japanese(UChar32 c)
{
    return c >= u'々' &&
           (uscript_hasScript(c, USCRIPT_HAN) || uscript_hasScript(c, USCRIPT_HIRAGANA) ||
            uscript_hasScript(c, USCRIPT_KATAKANA));
}

char ascii_separator(UChar32 c)
{
    const UChar32 next_line = 0x85, line_separator = 0x2028, paragraph_separator = 0x2029;

    if (c < 0)
        return ' ';
    if (u_hasBinaryProperty(c, UCHAR_S_TERM) || c == u'…' || c == paragraph_separator ||
        is_bullet(c))
        return '!';
    if (c == next_line || c == line_separator)
        return '\n';
    if (c == u'’' || c == u'‘' || c == u'´' || c == MODIFIER_APOSTROPHE)
        return '\'';
    if (c >= u'！' && c <= u'～')
        return (char)(c - u'！' + '!');
    return c == u'♯' ? '#' : ' ';
}

WordKind word_kind(Span word)
{
    bool has_letter = false, has_symbol = false;
    int n_characters = 0;

    for (int32_t i = 0; i < word.length; n_characters++) {
        UChar32 c;

        U8_NEXT((const uint8_t *)word.bytes, i, word.length, c);
        if (n_characters == 0 && is_emoji(c))
            return WORD_EMOJI;
        has_letter |= c < 0x80 ? c >= 'a' : u_isalpha(c);
        has_symbol |= c < '0';
    }
    if (n_characters > MAX_WORD_CHARACTERS)
        return WORD_TOO_LONG;
    return !has_letter ? WORD_NUMBER : has_symbol ? WORD_NAME : WORD_PLAIN;
}
