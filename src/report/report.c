#include "postgres.h"

#include "report/report.h"
#include "report/sections.h"
#include "util/utf8.h"
#include <math.h>

static void write_count(const HtmlPage *page, const char *name, int64 count)
{
    write_fact(page, name, spell_count(count));
}

static void write_facts(const HtmlPage *page)
{
    const Model *model = page->model;
    const FitFacts *fit = &model->fit;

    WRITE(page, "<dl>\n");
    write_fact(page, "Method", model->method->name);
    write_fact(page, "Kind", input_kind_name(&model->rules.input));
    write_count(page, "Features", model->n_features);
    if (model->fitted) {
        write_count(page, "Samples", fit->n_samples);
        write_count(page, "Empty samples", fit->n_empty_samples);
        write_count(page, "Non-zeros", fit->n_nonzeros);
        if (!isnan(fit->relative_error))
            write_fact(page, "Relative error", psprintf("%.4g", fit->relative_error));
        write_fact(page, "Iterations",
                   psprintf("%d, %sconverged", fit->iterations, fit->converged ? "" : "not "));
    }
    if (model->labels.n_names > 0) {
        write_count(page, "Labels", model->labels.n_names);
        write_count(page, "Neighbours kept", model->labels.n_examples);
    }
    WRITE(page, "</dl>\n");
}

static void write_options(const HtmlPage *page)
{
    JsonbIterator *iterator = JsonbIteratorInit(&parse_stored_json(page->model->options)->root);
    JsonbValue key, value;

    WRITE(page, "<details><summary>Options</summary><dl>\n");
    (void)JsonbIteratorNext(&iterator, &key, true);
    while (JsonbIteratorNext(&iterator, &key, true) == WJB_KEY) {
        (void)JsonbIteratorNext(&iterator, &value, true);
        write_fact(page, json_string(&key),
                   to_utf8(JsonbToCString(NULL, &JsonbValueToJsonb(&value)->root, 0)));
    }
    WRITE(page, "</dl></details>\n");
}

static const char *default_title(const Model *model)
{
    const char *noun = model->labels.of_components     ? "label"
                       : has_text(&model->rules.input) ? "topic"
                                                       : "component";

    return psprintf("A %s %d %s%s", model->labels.of_components ? "classifier with" : "model of",
                    shown_rank(model), noun, shown_rank(model) == 1 ? "" : "s");
}

static const char **names_of(Runtime *runtime, const Model *model)
{
    const char **names = ALLOCATE(runtime, const char *, model->rank);

    for (int c = 0; c < model->rank; c++)
        names[c] = model->components[c].name ? model->components[c].name : "";
    return names;
}

char *report_page(OpenModel *open, const Shape *shape, const char *title)
{
    Runtime *runtime = &open->job->runtime;
    Unpacked unpacked = model_unpacked(open);
    const Model *model = open->model;
    /* An image shows itself, where a title could only list its pixels. */
    const char **titles = shape->n_dimensions == 2 ? names_of(runtime, model) : model_titles(open);
    const HtmlPage *page =
        &(HtmlPage){runtime, model, unpacked.basis, unpacked.rates, makeStringInfo(), titles};

    begin_page(page, title ? title : default_title(model));
    write_facts(page);
    write_options(page);
    if (shape->n_dimensions == 2)
        write_images(page, shape->lengths[0], shape->lengths[1]);
    else
        write_bars(page);
    if (model->fitted) {
        WRITE(page, "<div class=\"halves\">\n");
        write_shares(page);
        write_convergence(page);
        WRITE(page, "</div>\n");
    }
    if (shown_rank(model) > 1)
        write_likeness(page);
    return end_page(page);
}
