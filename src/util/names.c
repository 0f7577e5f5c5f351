#include "postgres.h"

#include "lib/stringinfo.h"
#include "nodes/value.h"
#include "utils/varlena.h"

#include "util/names.h"

List *parse_qualified_name(const char *name, int most_parts)
{
    List *parts;
    ListCell *part;

    if (!SplitIdentifierString(pstrdup(name), '.', &parts) || list_length(parts) > most_parts)
        return NIL;
    foreach (part, parts)
        lfirst(part) = makeString(lfirst(part));
    return parts;
}

const char *nearest_name(const char *name, const char *const *candidates, int count)
{
    int length = (int)strlen(name), fewest_edits = Min(3, length / 2) + 1;
    const char *nearest = NULL;

    for (int i = 0; i < count && length < NAMEDATALEN; i++) {
        int edits = varstr_levenshtein(name, length, candidates[i], (int)strlen(candidates[i]), 1,
                                       1, 1, true);

        if (edits < fewest_edits) {
            fewest_edits = edits;
            nearest = candidates[i];
        }
    }
    return nearest;
}

char *list_choices(const char *const *choices)
{
    StringInfo list = makeStringInfo();

    for (int i = 0; choices[i]; i++)
        appendStringInfo(list, "%s\"%s\"",
                         i == 0           ? ""
                         : choices[i + 1] ? ", "
                                          : " or ",
                         choices[i]);
    return list->data;
}

int choice_by_name(const char *what, const char *const *choices, const char *name)
{
    for (int i = 0; choices[i]; i++)
        if (pg_strcasecmp(name, choices[i]) == 0)
            return i;
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("invalid value for %s: \"%s\"", what, name),
            errhint("Use %s.", list_choices(choices)));
    pg_unreachable();
}

void refuse_together(const char *one, const char *other, const char *hint)
{
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s cannot be used with %s", one, other), errhint("%s", hint));
}
