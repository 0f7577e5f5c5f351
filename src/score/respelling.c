#include "postgres.h"

#include "score/respelling.h"

#include "miscadmin.h"

#include "input/text/characters.h"
#include "input/text/stems.h"

static bool leads_to(Lexicon *lexicon, const char *spelling, const char *feature)
{
    Stems stems = stems_of_word(lexicon, (Span){spelling, (int32)strlen(spelling)});
    ListCell *name;

    foreach (name, stems.names)
        if (strcmp(lfirst(name), feature) == 0)
            return true;
    return false;
}

void respell_features(Job *job, Model *model)
{
    TextRules *text = &model->rules.text;
    Job *part = job_create_part(job);
    Lexicon *lexicon = lexicon_create(part, text, false);
    MemoryContext caller = MemoryContextSwitchTo(lexicon->word_memory);

    text->respelled.items = ALLOCATE(&job->runtime, const char *, model->n_features);
    text->old_stems.items = ALLOCATE(&job->runtime, const char *, model->n_features);
    for (int32 i = 0; i < model->n_features; i++) {
        const char *name = model->feature_names[i],
                   *spelling = model->displays && model->displays[i] ? model->displays[i] : name;

        if (is_word(text, name) && strlen(spelling) <= (size_t)MAX_WORD_BYTES &&
            !leads_to(lexicon, spelling, name)) {
            text->respelled.items[text->respelled.count++] = spelling;
            text->old_stems.items[text->old_stems.count++] = name;
        }
        MemoryContextReset(lexicon->word_memory);
        CHECK_FOR_INTERRUPTS();
    }
    MemoryContextSwitchTo(caller);
    job_delete(part);
}
