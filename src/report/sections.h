/* The parts of a report. */
#pragma once

#include "report/html.h"

extern const char report_style[];

/* Returns each component's heaviest feature, or NULL where it has none. */
const char **write_bars(const Page *page);

void write_images(const Page *page, int32 height, int32 width);

/* The features stand in for names, and may each be NULL. */
void write_shares(const Page *page, const char *const *features);
void write_likeness(const Page *page, const char *const *features);

void write_convergence(const Page *page);
