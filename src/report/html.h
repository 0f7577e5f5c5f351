/* Writes a page in ASCII, so that it means the same in every encoding. */
#pragma once

#include "lib/stringinfo.h"

#include "core/project/basis.h"
#include "model/model.h"
#include "score/themes/theme.h"

typedef struct HtmlPage {
    Runtime *runtime;
    const Model *model;
    const Basis *basis;
    const double *rates; /* as in Unpacked */
    StringInfo html;
} HtmlPage;

/* This is for our own markup and numbers. Whatever a model holds goes through write_text. */
#define WRITE(page, ...) appendStringInfo((page)->html, __VA_ARGS__)

/* UTF-8 as text, also inside a quoted attribute. What is very long is cut short. */
void write_text(const HtmlPage *page, const char *utf8);

/* The same as an element, which may wrap after an underscore, and is cut short rather than broken.
 */
void write_name(const HtmlPage *page, const char *utf8);

/* With commas between the thousands. */
const char *spell_count(int64 count);

void begin_page(const HtmlPage *page, const char *title);
char *end_page(const HtmlPage *page);

/* An entry of a definition list. */
void write_fact(const HtmlPage *page, const char *name, const char *value);

extern const char report_style[];

/* A data URL of grey levels, row by row from the top. */
void write_bitmap(const HtmlPage *page, const uint8 *levels, int height, int width);

/* A component's name, or else its heaviest feature. */
const char *caption_of(const HtmlPage *page, int component, const char *feature);

/* The members' texts as quotations, or else their ids. */
void write_examples(const HtmlPage *page, const Member *members, int32 count);

/* A cell with a part of a whole as a number and a bar, which is full at the given part. */
void write_part(const HtmlPage *page, int64 count, int64 whole, double full);
