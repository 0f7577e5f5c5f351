/* A card for each component: its heaviest features as bars, or all of them as an image. */
#include "postgres.h"

#include <math.h>

#include "model/features.h"
#include "report/sections.h"

#define BARS 10

/* A larger image is averaged down, which bounds the page's size. */
#define LONGEST_SIDE 128

static void begin_card(const HtmlPage *page, int component)
{
    const Model *model = page->model;

    WRITE(page, "<article id=\"c%d\"><h3><b>%d</b> ", component + 1, component + 1);
    write_name(page, page->titles[component]);
    if (model->fitted)
        WRITE(page, " <small>%.1f%% of %s</small>", 100 * model->components[component].share,
              whole_of_shares(model));
    WRITE(page, "</h3>");
}

void write_bars(const HtmlPage *page)
{

    WRITE(page, "<h2>%s</h2>\n<div class=\"cards\">\n",
          has_text(&page->model->rules.input) ? "Topics" : "Components");
    for (int c = 0; c < shown_rank(page->model); c++) {
        Ranked items[BARS];
        Ranking top = {items, BARS};

        rank_features((Unpacked){page->model, page->basis, page->rates}, c, &top);
        ranking_sort(&top);
        begin_card(page, c);

        WRITE(page, top.count > 0 ? "<ol>" : "<p>No feature has a positive weight.</p><ol>");
        for (int i = 0; i < top.count; i++) {
            WRITE(page, "<li style=\"--part:%.1f%%\">", 100 * (items[i].value / items[0].value));
            write_name(page, feature_display(page->model, items[i].index));
            WRITE(page, "<small>%.2g</small></li>", basis_weight(page->basis, items[i].index, c));
        }
        WRITE(page, "</ol></article>\n");
    }
    WRITE(page, "</div>\n");
}

typedef struct Canvas {
    int32 width; /* of the samples */
    int32 step;  /* how many of their pixels make one, each way */
    int rows, columns;
    double *sums, *counts;
    uint8 *levels;
} Canvas;

/*
 * Sets the canvas's levels from one component. Zero is white and the largest weight black, but with
 * negative weights zero is grey.
 */
static void paint(const HtmlPage *page, int component, const Canvas *canvas)
{
    int size = canvas->rows * canvas->columns;
    double largest = 0, lowest = 0;

    for (int i = 0; i < size; i++)
        canvas->sums[i] = canvas->counts[i] = 0;
    for (int32 i = 0; i < page->model->n_features; i++) {
        int pixel =
            i / canvas->width / canvas->step * canvas->columns + i % canvas->width / canvas->step;

        canvas->sums[pixel] += factor_get(&page->basis->values, i, component);
        canvas->counts[pixel]++;
        CHECK_FOR_INTERRUPTS();
    }
    for (int i = 0; i < size; i++) {
        canvas->sums[i] /= canvas->counts[i];
        largest = fmax(largest, fabs(canvas->sums[i]));
        lowest = fmin(lowest, canvas->sums[i]);
    }
    for (int i = 0; i < size; i++) {
        double ink = largest > 0 ? canvas->sums[i] / largest : 0;

        canvas->levels[i] = (uint8)lround(255 * (1 - (lowest < 0 ? (1 + ink) / 2 : ink)));
    }
}

void write_images(const HtmlPage *page, int32 height, int32 width)
{
    int32 step = (Max(height, width) - 1) / LONGEST_SIDE + 1;
    int rows = (height - 1) / step + 1, columns = (width - 1) / step + 1, size = rows * columns;
    Canvas canvas = {.width = width,
                     .step = step,
                     .rows = rows,
                     .columns = columns,
                     .sums = ALLOCATE(page->runtime, double, size),
                     .counts = ALLOCATE(page->runtime, double, size),
                     .levels = ALLOCATE(page->runtime, uint8, size)};

    WRITE(page, "<h2>Components</h2>\n<p>Each is scaled to its own largest weight.</p>\n"
                "<div class=\"cards images\">\n");
    for (int c = 0; c < shown_rank(page->model); c++) {
        paint(page, c, &canvas);
        begin_card(page, c);
        WRITE(page, "<img alt=\"Component %d\" src=\"", c + 1);
        write_bitmap(page, canvas.levels, rows, columns);
        WRITE(page, "\"></article>\n");
    }
    WRITE(page, "</div>\n");
}
