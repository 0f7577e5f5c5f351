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
    const char *const *titles; /* by component */
} HtmlPage;

/* This is for our own markup and numbers. Whatever a model holds goes through write_text. */
#define WRITE(page, ...) appendStringInfo((page)->html, __VA_ARGS__)

/* Writes UTF-8 escaped, so that it is safe even in a quoted attribute. Long text is cut short. */
void write_text(const HtmlPage *page, const char *utf8);

/* Writes text as an element that wraps only after an underscore, and is otherwise cut short. */
void write_name(const HtmlPage *page, const char *utf8);

/* Spells a count with commas between the thousands. */
const char *spell_count(int64 count);

void begin_page(const HtmlPage *page, const char *title);
char *end_page(const HtmlPage *page);

/* Writes an entry of a definition list. */
void write_fact(const HtmlPage *page, const char *name, const char *value);

extern const char report_style[];

/* Writes an image as a data URL. The grey levels go row by row from the top. */
void write_bitmap(const HtmlPage *page, const uint8 *levels, int height, int width);

/* Writes the members' texts as quotations, or else their ids. */
void write_examples(const HtmlPage *page, const Member *members, int32 count);

/* Writes a table cell with count / whole as a percentage and a bar. The bar is scaled to full. */
void write_part(const HtmlPage *page, int64 count, int64 whole, double full);
