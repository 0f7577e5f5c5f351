/* The rules that options.c applies. */
#ifndef NNMF_OPTION_TABLE_H
#define NNMF_OPTION_TABLE_H

#include "train/options/options.h"

Options options_defaults(MethodId method, Kind kind);

/* Fills in the defaults that depend on other options. */
void options_derive(Options *options);

/* Refuses a given option that does not apply. */
void options_check_given(const Options *options);

/* Refuses options that are each valid, but not together. */
void options_check_combination(const Options *options);

#endif
