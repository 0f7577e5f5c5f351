/* The parts of format 2. Each is fetched and decoded only for the calls that need it. */
#pragma once

#include "model/codec.h"
#include "model/model.h"

/* Sections are stored and read in this order. */
typedef enum SectionId {
    SECTION_SUMMARY,
    SECTION_DROPPED,
    SECTION_COLUMNS,
    SECTION_RULES,
    SECTION_NAMES,
    SECTION_COMPONENTS,
    SECTION_HISTORY,
    SECTION_FEATURES,
    SECTION_SPELLINGS,
    SECTION_SAMPLE_COUNTS,
    SECTION_LABELS,
    SECTION_STALE,
    SECTION_EXAMPLES,
    SECTION_EXAMPLE_IDS,
    SECTION_DECISION,
    SECTION_BASIS,
    SECTION_LEARNED,
    SECTION_WAITING_NAMES,
    SECTION_WAITING,
    SECTION_SOURCE,
    SECTION_ANCESTRY,
    SECTION_FOUND_RANK,
    N_SECTIONS
} SectionId;

/* A set of sections. Those before the rules are in every one. */
typedef uint32 Sections;

#define SECTION(name) ((Sections)1 << SECTION_##name)
#define ALL_SECTIONS (((Sections)1 << N_SECTIONS) - 1)
#define SCORING_SECTIONS                                                                           \
    (SECTION(RULES) | SECTION(FEATURES) | SECTION(LABELS) | SECTION(STALE) | SECTION(BASIS))

typedef struct Section {
    const char *tag; /* of four letters */
    void (*codec)(Codec *codec, Model *model);
    Sections needs; /* those before it, beside the summary, that its codec relies on */
    /* Set for a section that a model may lack, as it must be for any that a later release adds. */
    bool (*is_in)(const Model *model);
} Section;

extern const Section sections[N_SECTIONS];

/* Format 1 has these fields too. */
void codec_dimensions(Codec *codec, Model *model);
void codec_fit_totals(Codec *codec, FitFacts *fit);
void codec_label_numbers(Codec *codec, int32 **numbers, int32 count, int32 n_names);

/*
 * Reads the components as format 1 and release 0.2.0 stored them: as names, with their seed words
 * and whether they are fixed only in the options. The shares may be NULL.
 */
void read_component_names(Codec *codec, Model *model, const double *shares);
