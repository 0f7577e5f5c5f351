/* The rows behind the view nnmf.options. */
#include "postgres.h"

#include "api/call.h"
#include "train/options/options.h"

SQL_FUNCTION(nnmf_options)
{
    static const char *const type_names[] = {
        [TYPE_INTEGER] = "integer", [TYPE_NUMBER] = "number", [TYPE_BOOLEAN] = "boolean",
        [TYPE_CHOICE] = "string",   [TYPE_STRING] = "string", [TYPE_STRINGS] = "array",
    };
    Rows rows = rows_begin(job, fcinfo);

    for (int id = 0; id < N_OPTIONS; id++) {
        const OptionSpec *spec = &option_specs[id];
        const char *methods[N_METHODS] = {0};
        int n_methods = 0;

        for (int method = METHOD_HALS; method < N_METHODS; method++)
            if (spec->methods & BIT(method))
                methods[n_methods++] = method_names[method];
        ADD_ROW(&rows, text_cell(spec->name), text_cell(type_names[spec->type]),
                text_cell(spec->default_value), datum_cell(strings_to_array(methods, n_methods)),
                text_cell(spec->description));
    }
    return rows_end(&rows);
}
