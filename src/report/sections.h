/* The parts of a report. */
#pragma once

#include "report/html.h"

/* Says in words what a component's share is a share of, as in "all samples". */
const char *whole_of_shares(const Model *model);

/* The labels of a chart are beside its SVG, whose coordinates run from 0 to 100. */
void begin_chart(const HtmlPage *page, const char *top, const char *bottom, const char *title);
void end_chart(const HtmlPage *page, const char *left, const char *middle, const char *right);

/* Writes a card of bars for each component. */
void write_bars(const HtmlPage *page);

void write_images(const HtmlPage *page, int32 height, int32 width);

void write_shares(const HtmlPage *page);
void write_likeness(const HtmlPage *page);

void write_convergence(const HtmlPage *page);
