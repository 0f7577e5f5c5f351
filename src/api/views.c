/* The rows behind the view nnmf.options. */
#include "postgres.h"

#include "api/call.h"
#include "train/options/table.h"

SQL_FUNCTION(nnmf_options)
{
    static const char *const type_names[] = {
        [TYPE_INTEGER] = "integer", [TYPE_NUMBER] = "number",    [TYPE_BOOLEAN] = "boolean",
        [TYPE_CHOICE] = "string",   [TYPE_STRING] = "string",    [TYPE_STRINGS] = "array",
        [TYPE_TOPICS] = "object",   [TYPE_COMPONENTS] = "array",
    };
    Rows rows = rows_begin(job, fcinfo);

    for (int id = 0; id < N_OPTIONS; id++) {
        const OptionSpec *spec = &option_specs[id];
        const char **names = ALLOCATE(&job->runtime, const char *, n_methods);
        int n_names = 0;

        for (int i = 0; i < n_methods; i++)
            if (method_takes(&methods[i], spec))
                names[n_names++] = methods[i].name;
        ADD_ROW(&rows, text_cell(spec->name), text_cell(type_names[spec->type]),
                text_cell(spec->default_text ? spec->default_text : spec->defaults[0].value),
                datum_cell(strings_to_array(names, n_names)), text_cell(spec->description));
    }
    return rows_end(&rows);
}
