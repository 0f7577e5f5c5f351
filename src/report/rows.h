/* The parts of a report on rows. */
#pragma once

#include "report/sections.h"
#include "score/breakdown.h"
#include "score/evaluation.h"
#include "score/themes/summary.h"
#include "score/trends.h"

/* What one reading of the source has gathered. */
typedef struct Findings {
    const HtmlPage *page;
    const char *const *facets; /* the names of their columns, by Facet; any may be NULL */
    bool measures_truth;       /* the measure is a boolean, and shows as a percentage */
    TopicSummary summary;
    Breakdown breakdown;
    Trends trends; /* may have no periods */
    int64 n_empty; /* the rows with no topic that are blank */
    Picks strays;  /* some of the others */
    Evaluation evaluation;
} Findings;

void write_topics(const Findings *self);
void write_evaluation(const HtmlPage *page, const Evaluation *evaluation);

/* A link to a topic's card. The component may be the rank, for the rows with no topic. */
void write_topic_link(const Findings *self, int component);

static inline bool has_trends(const Findings *self)
{
    return self->trends.n_periods > 1;
}

const char *spell_day(int32 day);
void write_rising(const Findings *self);
void write_trend(const Findings *self, int component);
void write_sparkline(const Findings *self, int component);

/* A value of the measure, with as many digits as its spread calls for. */
const char *spell_measure(const Findings *self, double value);
void write_measure(const Findings *self);

void write_groups(const Findings *self);
/* Writes a paragraph with the groups in which a topic stands out most, if there are any. */
void write_standouts_of(const Findings *self, int component);
