/* Writes a page in ASCII, so that it means the same in every encoding. */
#pragma once

#include "lib/stringinfo.h"

#include "core/project/basis.h"
#include "model/model.h"

typedef struct Page {
    Runtime *runtime;
    const Model *model;
    const Basis *basis;
    const double *rates; /* as in Unpacked */
    StringInfo html;
} Page;

/* This is for our own markup and numbers. Whatever a model holds goes through write_text. */
#define WRITE(page, ...) appendStringInfo((page)->html, __VA_ARGS__)

/* UTF-8 as text, also inside a quoted attribute. What is very long is cut short. */
void write_text(const Page *page, const char *utf8);

/* A data URL of grey levels, row by row from the top. */
void write_bitmap(const Page *page, const uint8 *levels, int height, int width);

/* A component's number, and its name or else its heaviest feature. */
void write_caption(const Page *page, int component, const char *feature);
