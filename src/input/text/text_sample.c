#include "postgres.h"

#include "input/text/text_sample.h"

#include "common/hashfn.h"

#include "core/data/random.h"
#include "core/data/ranking.h"
#include "input/text/languages.h"
#include "input/text/recurring.h"
#include "miscadmin.h"
#include "model/checks.h"
#include "util/arena.h"

/* So much text takes a small part of a fit's time. Long documents get more, so that they are not
 * too few. */
#define ENOUGH_BYTES (1 << 20)
#define FEWEST_TEXTS 400

/* Headings and signatures are at the ends of a document. */
#define BYTES_OF_AN_END 8192

double draw_of(const char *id, int64 seed)
{
    return random_uniform(hash_bytes_extended((const unsigned char *)id, (int)strlen(id), 0),
                          (uint64)seed);
}

bool learns_from_text(const TextRules *rules)
{
    return rules->finds_languages || rules->boilerplate == BOILERPLATE_DROP;
}

char *sampled_text(Columns columns)
{
    char *text = MemoryContextAllocHuge(CurrentMemoryContext, document_room(columns, false));
    int64 length = join_columns(columns, NEWEST_TEXT_READER, text);

    text[length] = '\0';
    if (length > 2 * BYTES_OF_AN_END) {
        memmove(text + BYTES_OF_AN_END, text + length - BYTES_OF_AN_END, BYTES_OF_AN_END + 1);
        text[BYTES_OF_AN_END] = '\n';
    }
    return text;
}

static bool is_enough(int32 count, int64 bytes)
{
    return count >= MOST_SAMPLED_TEXTS || (count >= FEWEST_TEXTS && bytes >= ENOUGH_BYTES);
}

bool text_sample_is_full(const TextSample *sample)
{
    return is_enough(sample->count, sample->bytes);
}

static int compare_lots(const void *one, const void *other)
{
    const SampledText *a = one, *b = other;

    return a->lot != b->lot ? (a->lot > b->lot) - (a->lot < b->lot) : strcmp(a->text, b->text);
}

void text_sample_trim(Runtime *runtime, TextSample *sample)
{
    int32 count = sample->count;

    if (count > 1)
        qsort(sample->items, count, sizeof(SampledText), compare_lots);
    sample->bytes = 0;
    for (sample->count = 0; sample->count < count && !text_sample_is_full(sample); sample->count++)
        sample->bytes += (int64)strlen(sample->items[sample->count].text);
    if (sample->count < count)
        sample->shut_lot = sample->items[sample->count].lot;
    while (count > sample->count)
        RELEASE(runtime, sample->items[--count].text);
}

void text_sample_offer(Runtime *runtime, TextSample *sample, SampledText offer)
{
    if (sample->shut_lot > 0 && offer.lot >= sample->shut_lot)
        return;

    size_t length = strlen(offer.text);

    RESERVE(runtime, sample->items, sample->room, sample->count + 1);
    offer.text = memcpy(ALLOCATE(runtime, char, length + 1), offer.text, length);
    sample->items[sample->count++] = offer;
    sample->bytes += (int64)length;
    if (is_enough(sample->count * 2 / 3, sample->bytes * 2 / 3))
        text_sample_trim(runtime, sample);
}

TextSample text_sample_of_shelves(Runtime *runtime, const Shelves *shelves, const double *lots,
                                  int32 count)
{
    Ranking lowest = ranking_create(runtime, Min(count, MOST_SAMPLED_TEXTS));
    TextSample sample = {0};

    for (int32 number = 0; number < count; number++) {
        ranking_offer(&lowest, -lots[number], number);
        CHECK_FOR_INTERRUPTS();
    }
    ranking_sort(&lowest);
    for (int32 place = 0; place < lowest.count && !text_sample_is_full(&sample); place++) {
        char *text = sampled_text(shelves_document(shelves, lowest.items[place].index));

        text_sample_offer(runtime, &sample, (SampledText){-lowest.items[place].value, text});
        pfree(text);
        CHECK_FOR_INTERRUPTS();
    }
    RELEASE(runtime, lowest.items);
    return sample;
}

void text_sample_release(Runtime *runtime, TextSample *sample)
{
    while (sample->count > 0)
        RELEASE(runtime, sample->items[--sample->count].text);
    RELEASE(runtime, sample->items);
    *sample = (TextSample){0};
}

/* The texts may be any bytes, as they may in a database. */
void codec_text_sample(Codec *codec, TextSample *sample)
{
    codec_choice(codec, &sample->count, MOST_SAMPLED_TEXTS + 1);
    if (codec->mode == CODEC_READ)
        sample->items = ALLOCATE(codec->runtime, SampledText, sample->count);
    for (int32 j = 0; j < sample->count; j++) {
        codec_numbers(codec, &sample->items[j].lot, 1, 0, 1);
        codec_string(codec, &sample->items[j].text);
        require_intact(codec, strlen(sample->items[j].text) <= 2 * BYTES_OF_AN_END,
                       "A text is too long.");
    }
}

TextRules learn_text_rules(Job *job, const TextSample *sample, TextRules rules)
{
    Job *part = job_create_part(job);
    Strings documents = {sample->count, ALLOCATE(&part->runtime, const char *, sample->count)};

    for (int32 j = 0; j < sample->count; j++)
        documents.items[j] = sample->items[j].text;

    Lines lines = lines_of(part, documents, &rules);

    if (rules.boilerplate == BOILERPLATE_DROP)
        find_boilerplate(&part->runtime, &lines, &rules);
    if (rules.finds_languages)
        find_languages(&part->runtime, &lines, &rules);
    rules = text_rules_copy(&job->runtime, rules);
    job_delete(part);
    return rules;
}
