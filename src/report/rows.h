/* The parts of a report on rows. */
#pragma once

#include "report/sections.h"
#include "score/evaluation.h"
#include "score/themes/summary.h"
#include "score/trends.h"

/* The trends may have no periods. */
void write_topics(const HtmlPage *page, const TopicSummary *summary, const Trends *trends,
                  int64 n_samples);

void write_evaluation(const HtmlPage *page, const Evaluation *evaluation);

/* The members' texts as quotations, or else their ids. */
void write_examples(const HtmlPage *page, const Member *members, int32 count);

/* A cell with a part of a whole as a number and a bar, which is full at the given part. */
void write_part(const HtmlPage *page, int64 count, int64 whole, double full);
