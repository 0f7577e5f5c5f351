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
