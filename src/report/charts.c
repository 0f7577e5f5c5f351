/* The shares and the convergence. Their SVG stretches to any width, so their labels are HTML. */
#include "postgres.h"

#include <math.h>

#include "report/sections.h"

#define MOST_POINTS 400

/* Beyond this ratio of the first objective to the last, a linear scale shows only a corner. */
#define LOGARITHMIC_RATIO 100

void begin_chart(const HtmlPage *page, const char *top, const char *bottom, const char *title)
{
    WRITE(page,
          "<div class=\"chart\"><div class=\"y\"><small>%s</small><small>%s</small></div>"
          "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\" aria-label=\"%s\">",
          top, bottom, title);
}

void end_chart(const HtmlPage *page, const char *left, const char *middle, const char *right)
{
    WRITE(
        page,
        "</svg><div class=\"x\"><small>%s</small><small>%s</small><small>%s</small></div></div>\n",
        left, middle, right);
}

const char *whole_of_shares(const Model *model)
{
    return !family_of(model)->has_probabilities ? "all strength"
           : model_has_label_sets(model)        ? "all labels given"
                                                : "all samples";
}

void write_shares(const HtmlPage *page)
{
    const Component *components = page->model->components;
    int rank = shown_rank(page->model);
    double largest = 0, width = 100.0 / rank;

    for (int c = 0; c < rank; c++)
        largest = fmax(largest, components[c].share);
    WRITE(page, "<section><h2>Shares</h2>\n<p>Each component&#39;s part of %s.</p>\n",
          whole_of_shares(page->model));
    begin_chart(page, psprintf("%.1f%%", 100 * largest), "0%", "Shares");
    for (int c = 0; largest > 0 && c < rank; c++) {
        double height = 100 * (components[c].share / largest);

        WRITE(page,
              "<a href=\"#c%d\"><rect x=\"%.3f\" y=\"%.2f\" width=\"%.3f\" height=\"%.2f\"><title>",
              c + 1, (c + 0.1) * width, 100 - height, 0.8 * width, height);
        WRITE(page, "%d ", c + 1);
        write_text(page, page->titles[c]);
        WRITE(page, ": %.1f%%</title></rect></a>", 100 * components[c].share);
    }
    end_chart(page, "1", "component", spell_count(rank));
    WRITE(page, "</section>\n");
}

static void write_curve(const HtmlPage *page, double low, double high, bool logarithmic)
{
    const FitFacts *fit = &page->model->fit;
    int count = Max(2, Min(fit->iterations, MOST_POINTS));

    begin_chart(page, psprintf("%.6g", high), psprintf("%.6g", low), "The objective by iteration");
    WRITE(page, "<polyline points=\"");
    for (int64 point = 0; point < count; point++) {
        double value = fit->objectives[point * (fit->iterations - 1) / (count - 1)];
        double fall = logarithmic ? (log(high) - log(value)) / (log(high) - log(low))
                                  : (high - value) / (high - low);

        WRITE(page, "%.2f,%.2f ", 100.0 * (double)point / (count - 1), 100 * fall);
    }
    WRITE(page, "\"/>");
    end_chart(page, "1", "iteration", spell_count(fit->iterations));
}

void write_convergence(const HtmlPage *page)
{
    const FitFacts *fit = &page->model->fit;
    double low = INFINITY, high = 0;

    for (int i = 0; i < fit->iterations; i++) {
        low = fmin(low, fit->objectives[i]);
        high = fmax(high, fit->objectives[i]);
    }

    bool logarithmic = low > 0 && high / LOGARITHMIC_RATIO > low;

    WRITE(page, "<section><h2>Convergence</h2>\n");
    if (low < high && isfinite(high)) {
        WRITE(page, "<p>The objective after each iteration%s.</p>\n",
              logarithmic ? ", on a logarithmic scale" : "");
        write_curve(page, low, high, logarithmic);
    } else {
        WRITE(page, "<p>There is no curve to show. The objective ended at %.6g.</p>\n", high);
    }
    WRITE(page, "</section>\n");
}
