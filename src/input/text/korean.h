/* Korean has no configuration, and writes particles and endings onto its words. The lists are
 * model-written. */
#pragma once

/* These take UTF-8 that ends in a zero. A word is Korean if it begins with a syllable of Hangul. */
bool is_korean(const char *word);
bool is_korean_function_word(const char *word);

/* Cuts the word in place, and returns it. */
char *without_particles(char *word);
