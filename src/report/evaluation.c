/* How well rows are classified: coverage against precision, the confusions, and each label. */
#include "postgres.h"

#include "report/rows.h"

#define MOST_CONFUSIONS 9
#define MOST_LABELS 1000
#define WANTED_PRECISION 0.95

/* The rows whose share reaches a threshold. */
typedef struct Cover {
    int64 answered, right;
} Cover;

/* Counts the rows whose share is at least step / SHARE_STEPS. */
static Cover cover_from(const Mistakes *mistakes, int step)
{
    Cover cover = {0};

    for (; step <= SHARE_STEPS; step++) {
        cover.answered += mistakes->answered[step];
        cover.right += mistakes->right[step];
    }
    return cover;
}

static double ratio(int64 part, int64 whole)
{
    return (double)part / (double)Max(1, whole);
}

static const char *percent(int64 part, int64 whole)
{
    return psprintf("%.1f%%", 100 * ratio(part, whole));
}

/* Writes the accuracy, and how many rows the lowest threshold with the wanted precision routes. */
static void write_headline(const HtmlPage *page, const Evaluation *evaluation)
{
    Cover cover = cover_from(evaluation->mistakes, 0);
    int step = 0;

    WRITE(page, "<dl class=\"lead\">\n");
    write_fact(page, "Labelled rows", spell_count(evaluation->n_samples));
    write_fact(page,
               evaluation->by_sets ? "Rows with every label right" : "Rows classified rightly",
               percent(cover.right, evaluation->n_samples));
    if (cover.answered < evaluation->n_samples)
        write_fact(page, "Rows with no answer",
                   spell_count(evaluation->n_samples - cover.answered));
    while (cover.answered > 0 && ratio(cover.right, cover.answered) < WANTED_PRECISION)
        cover = cover_from(evaluation->mistakes, ++step);
    write_fact(page, "Rows routed at 95% precision",
               percent(cover.answered, evaluation->n_samples));
    if (cover.answered > 0)
        write_fact(page, "Threshold for that", psprintf("%.3f", (double)step / SHARE_STEPS));
    WRITE(page, "</dl>\n<p>These figures hold for new rows only if the model was not fitted on "
                "these.</p>\n");
}

static void write_curve(const HtmlPage *page, const Evaluation *evaluation)
{
    const Mistakes *mistakes = evaluation->mistakes;
    Cover all = cover_from(mistakes, 0);
    double lowest = fmax(0, floor(20 * ratio(all.right, all.answered) - 0.5) / 20);

    begin_chart(page, "100% right", psprintf("%.0f%% right", 100 * lowest),
                "Precision by coverage");
    WRITE(page, "<polyline points=\"");
    for (int step = SHARE_STEPS, n_points = 0; step >= 0; step--) {
        Cover cover = cover_from(mistakes, step);
        double fall = 100 * fmin(1, (1 - ratio(cover.right, cover.answered)) / (1 - lowest));

        if (mistakes->answered[step] > 0 && n_points++ == 0)
            WRITE(page, "0,%.1f ", fall);
        if (mistakes->answered[step] > 0)
            WRITE(page, "%.1f,%.1f ", 100 * ratio(cover.answered, evaluation->n_samples), fall);
    }
    WRITE(page, "\"/>");
    end_chart(page, "0%", "of the rows routed", "100%");
}

static void write_coverage(const HtmlPage *page, const Evaluation *evaluation)
{
    static const int thresholds[] = {0, 500, 700, 900, 950, 990};

    WRITE(page, "<h2>Coverage against precision</h2>\n<p>Route only the rows that the model is "
                "surest of, and more of them are right.</p>\n<div class=\"halves\"><div>");
    write_curve(page, evaluation);
    if (evaluation->by_sets)
        WRITE(page, "<p>The threshold is on the chance that a row&#39;s whole set is right: the "
                    "product, over its votes, of the larger of share and 1 &#8722; share.</p>");
    WRITE(page, "</div><table class=\"figures\"><tr><th>Threshold</th><th>Routed, of all "
                "rows</th><th>Right, of those routed</th></tr>\n");
    for (size_t i = 0; i < lengthof(thresholds); i++) {
        Cover cover = cover_from(evaluation->mistakes, thresholds[i]);

        WRITE(page, "<tr><td>%.2f</td>", (double)thresholds[i] / SHARE_STEPS);
        write_part(page, cover.answered, evaluation->n_samples, 1);
        write_part(page, cover.right, cover.answered, 1);
        WRITE(page, "</tr>\n");
    }
    WRITE(page, "</table></div>\n");
}

static void write_label(const HtmlPage *page, const Evaluation *evaluation, int32 label)
{
    write_name(page, label == NO_LABEL ? "no label" : interner_key(evaluation->labels, label));
}

static void write_confusions(const HtmlPage *page, const Evaluation *evaluation)
{
    const Mistakes *mistakes = evaluation->mistakes;
    Ranking commonest = ranking_create(page->runtime, MOST_CONFUSIONS);

    for (int32 i = 0; i < interner_count(mistakes->pairs); i++)
        ranking_offer(&commonest, (double)mistakes->confusions[i].count, i);
    ranking_sort(&commonest);
    WRITE(page, "<h2>The commonest confusions</h2>\n%s<div class=\"cards wide\">\n",
          commonest.count > 0 ? "" : "<p>There are none.</p>\n");
    for (const Ranked *each = commonest.items; each < commonest.items + commonest.count; each++) {
        const Confusion *confusion = &mistakes->confusions[each->index];

        WRITE(page, "<article><h4>");
        write_label(page, evaluation, confusion->actual);
        WRITE(page, " <small>taken for</small> ");
        write_label(page, evaluation, confusion->predicted);
        WRITE(page, "</h4><p>%s row%s</p>", spell_count(confusion->count),
              confusion->count == 1 ? "" : "s");
        picks_sort(&confusion->examples);
        write_examples(page, confusion->examples.members, confusion->examples.count);
        WRITE(page, "</article>\n");
    }
    WRITE(page, "</div>\n");
}

static void write_labels(const HtmlPage *page, const Evaluation *evaluation)
{
    Ranking weakest = ranking_create(page->runtime, MOST_LABELS);

    for (int32 label = 0; label < interner_count(evaluation->labels); label++) {
        Agreement counts = evaluation->by_label[label];

        if (counts.actual + counts.predicted > 0)
            ranking_offer(&weakest, -ratio(counts.right, counts.actual + counts.predicted), label);
    }
    ranking_sort(&weakest);
    WRITE(page,
          "<h2>By label, the weakest first</h2>\n<p>Precision is the share of the rows given a "
          "label that have it. Recall is the share of those that have it that are given it.</p>\n"
          "<table "
          "class=\"figures\"><tr><th>Label</th><th>Rows</th><th>Precision</th><th>Recall</th></"
          "tr>\n");
    for (const Ranked *each = weakest.items; each < weakest.items + weakest.count; each++) {
        Agreement counts = evaluation->by_label[each->index];

        WRITE(page, "<tr><td>");
        write_label(page, evaluation, each->index);
        WRITE(page, "</td><td>%s</td>", spell_count(counts.actual));
        write_part(page, counts.right, counts.predicted, 1);
        write_part(page, counts.right, counts.actual, 1);
        WRITE(page, "</tr>\n");
    }
    WRITE(page, "</table>\n");
}

void write_evaluation(const HtmlPage *page, const Evaluation *evaluation)
{
    write_headline(page, evaluation);
    write_coverage(page, evaluation);
    write_confusions(page, evaluation);
    write_labels(page, evaluation);
}
