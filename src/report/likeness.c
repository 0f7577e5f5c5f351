/* Which components are alike: a map of their cosines, and the closest pairs. */
#include "postgres.h"

#include <math.h>

#include "core/data/ranking.h"
#include "core/linalg/gram.h"
#include "report/sections.h"

#define PAIRS 10

/* More numbers than this would be too small to read on a phone. */
#define MOST_LABELS 32

typedef struct Likeness {
    int rank;
    Factor cosines;
    Ranking closest; /* an index is row × rank + column */
} Likeness;

static Likeness measure_likeness(const HtmlPage *page)
{
    int rank = shown_rank(page->model);
    Likeness likeness = {rank, cosines_of_components(page->runtime, &page->basis->values),
                         ranking_create(page->runtime, PAIRS)};
    const Factor *cosines = &likeness.cosines;

    for (int c = 0; c < rank; c++) {
        for (int d = 0; d < rank; d++) {
            double cosine = c != d ? fmax(0, factor_get(cosines, c, d)) : 0;

            factor_set(cosines, c, d, cosine);
            if (c < d && cosine > 0)
                ranking_offer(&likeness.closest, cosine, c * rank + d);
        }
    }
    ranking_sort(&likeness.closest);
    return likeness;
}

/*
 * Orders the components so that like ones lie side by side. A chain grows from the closest pair,
 * each time at the end that has the closer partner.
 */
static const int *arrange(Runtime *runtime, const Likeness *likeness)
{
    int rank = likeness->rank, ends[2] = {rank, rank};
    int *chain = ALLOCATE(runtime, int, 2 * (int64)rank);
    bool placed[MAX_RANK] = {0};

    chain[rank] = likeness->closest.items[0].index / rank;
    placed[chain[rank]] = true;
    for (int count = 1; count < rank; count++) {
        double best = -1;
        int partner = 0, side = 0;

        for (int end = 1; end >= 0; end--) {
            for (int c = 0; c < rank; c++) {
                double cosine = factor_get(&likeness->cosines, chain[ends[end]], c);

                if (!placed[c] && cosine > best) {
                    best = cosine;
                    partner = c;
                    side = end;
                }
            }
        }
        ends[side] += side ? 1 : -1;
        chain[ends[side]] = partner;
        placed[partner] = true;
    }
    return chain + ends[0];
}

/* The bitmap is a mask, so that the page's own colours show through in light and in dark. */
static void write_map(const HtmlPage *page, const Likeness *likeness, const int *order)
{
    int rank = likeness->rank;
    uint8 *levels = ALLOCATE(page->runtime, uint8, (int64)rank * rank);
    double cell = 100.0 / rank, margin = rank <= MOST_LABELS ? 6 : 0;

    for (int i = 0; i < rank * rank; i++)
        levels[i] = (uint8)lround(
            255 * fmin(1, factor_get(&likeness->cosines, order[i / rank], order[i % rank]) /
                              likeness->closest.items[0].value));
    WRITE(page,
          "<svg class=\"map\" viewBox=\"%g %g %g %g\" font-size=\"%.2f\" aria-label=\"Cosines\">"
          "<mask id=\"cosines\"><image width=\"100\" height=\"100\" href=\"",
          -margin, -margin, 100 + margin, 100 + margin, fmin(3.4, 0.62 * cell));
    write_bitmap(page, levels, rank, rank);
    WRITE(page, "\"/></mask><rect class=\"ground\" width=\"100\" height=\"100\"/>"
                "<rect width=\"100\" height=\"100\" mask=\"url(#cosines)\"/>");
    for (int place = 0; margin > 0 && place < rank; place++) {
        double middle = (place + 0.5) * cell;
        int number = order[place] + 1;

        WRITE(page,
              "<a href=\"#c%d\"><text x=\"%g\" y=\"%.2f\">%d</text><text x=\"%.2f\" "
              "y=\"%g\">%d</text></a>",
              number, -margin / 2, middle, number, middle, -margin / 2, number);
    }
    WRITE(page, "</svg>\n");
    if (margin > 0)
        return;
    WRITE(page, "<details><summary>The order of its rows and columns</summary><p>");
    for (int place = 0; place < rank; place++)
        WRITE(page, "<a href=\"#c%d\">%d</a> ", order[place] + 1, order[place] + 1);
    WRITE(page, "</p></details>\n");
}

static void write_pairs(const HtmlPage *page, const Likeness *likeness)
{
    WRITE(page, "<table><tr><th colspan=\"2\">The closest pairs</th><th>Cosine</th></tr>\n");
    for (int i = 0; i < likeness->closest.count; i++) {
        Ranked pair = likeness->closest.items[i];
        int members[2] = {pair.index / likeness->rank, pair.index % likeness->rank};

        WRITE(page, "<tr>");
        for (int side = 0; side < 2; side++) {
            WRITE(page, "<td><a href=\"#c%d\">", members[side] + 1);
            WRITE(page, "%d ", members[side] + 1);
            write_name(page, page->titles[members[side]]);
            WRITE(page, "</a></td>");
        }
        WRITE(page, "<td>%.2f</td></tr>\n", pair.value);
    }
    WRITE(page, "</table>\n");
}

void write_likeness(const HtmlPage *page)
{
    Likeness likeness = measure_likeness(page);

    WRITE(page, "<h2>Which components are alike</h2>\n");
    if (likeness.closest.count == 0) {
        WRITE(page, "<p>No two have a positive cosine.</p>\n");
        return;
    }
    WRITE(page,
          "<p>The cosine of every two, with like ones side by side. Full colour is %.2f.</p>\n"
          "<div class=\"halves\"><div>",
          likeness.closest.items[0].value);
    write_map(page, &likeness, arrange(page->runtime, &likeness));
    WRITE(page, "</div><div>");
    write_pairs(page, &likeness);
    WRITE(page, "</div></div>\n");
}
