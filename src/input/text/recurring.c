#include "postgres.h"

#include "input/text/recurring.h"

#include <math.h>

#include "lib/qunique.h"
#include "miscadmin.h"

#include "core/data/matrix.h"
#include "util/arena.h"

/* A line recurs if so many documents have it. At most so many of them are compared. */
#define FEWEST_DOCUMENTS 4
#define MOST_COMPARED 300

/* Documents share a subject if they are so many times as alike as any two. For a common line, less
 * will do. */
#define ALIKE 1.7
#define ALIKE_IF_COMMON 1.35

/* A word that varies in a line is no name if it is so many times as common outside it. */
#define COMMON_ELSEWHERE 4

/* Updates add no fingerprint to a model that has so many. */
#define MOST_PRINTS 20000

#define NO_LINE (-1)

/* A fingerprint, with the lines that have it. Each document counts once. */
typedef struct Candidate {
    int64 print;
    int32 n_documents, latest; /* its lines form a list, by their places */
    int masks;
    bool is_judged, is_content, is_boilerplate;
} Candidate;

/* A line has a place for each of its fingerprints. */
typedef struct Place {
    int32 candidate, earlier;
} Place;

typedef struct Recurring {
    Runtime *runtime;
    const Lines *lines;
    Candidate *candidates;
    int32 n_candidates;
    Place *places;
    Sample *rests;  /* by document: its other words, at unit norm */
    bool *is_rest;  /* by line */
    double *totals; /* by word */
    double *sums;   /* by word; all zero between uses */
    int32 n_with_rest;
    double usual_likeness, earlier_overlap;
    Prints kept; /* by earlier readings */
} Recurring;

static const Line *line_at(const Recurring *self, int32 place)
{
    return &self->lines->items[place / N_MASKS];
}

static void list_candidates(Recurring *self)
{
    const Lines *lines = self->lines;
    Interner *prints = interner_create(self->runtime, 0);
    int64_t room = 1;

    self->candidates = ALLOCATE(self->runtime, Candidate, room);
    self->places = ALLOCATE(self->runtime, Place, (int64)lines->count * N_MASKS);
    for (int32 place = 0; place < lines->count * N_MASKS; place++) {
        int64 print = line_at(self, place)->prints[place % N_MASKS];

        self->places[place] = (Place){NOT_FOUND, NO_LINE};
        if (print == 0)
            continue;

        int32 number = self->places[place].candidate =
            interner_add(prints, (char *)&print, sizeof(print));

        RESERVE(self->runtime, self->candidates, room, number + 1);

        Candidate *own = &self->candidates[number];

        if (own->n_documents > 0 &&
            line_at(self, own->latest)->document == line_at(self, place)->document)
            continue;
        self->places[place].earlier = own->n_documents > 0 ? own->latest : NO_LINE;
        *own = (Candidate){print, own->n_documents + 1, place, Max(own->masks, place % N_MASKS)};
        CHECK_FOR_INTERRUPTS();
    }
    self->n_candidates = interner_count(prints);
    interner_release(prints);
}

/* How many documents have this line, or one like it. */
static int32 recurrence(const Recurring *self, int32 line)
{
    int32 most = 0;

    for (const Place *each = &self->places[(int64)line * N_MASKS];
         each < &self->places[((int64)line + 1) * N_MASKS]; each++)
        most = each->candidate == NOT_FOUND
                   ? most
                   : Max(most, self->candidates[each->candidate].n_documents);
    return most;
}

/*
 * A document's rest is the lines that do not recur, or else the one that recurs least. A bare name
 * may be its message or its sender's, so it is never the whole rest.
 */
static int32 mark_rest(const Recurring *self, int32 first)
{
    const Lines *lines = self->lines;
    int32 end = first, rarest = first, rarest_of_words = NO_LINE;

    for (; end < lines->count && lines->items[end].document == lines->items[first].document;
         end++) {
        self->is_rest[end] = recurrence(self, end) < FEWEST_DOCUMENTS;
        rarest = recurrence(self, end) < recurrence(self, rarest) ? end : rarest;
        if (!lines->items[end].is_bare_name &&
            (rarest_of_words == NO_LINE ||
             recurrence(self, end) < recurrence(self, rarest_of_words)))
            rarest_of_words = end;
    }
    self->is_rest[rarest] = self->is_rest[rarest_of_words == NO_LINE ? rarest : rarest_of_words] =
        true;
    return end;
}

static void collect_rests(Recurring *self)
{
    const Lines *lines = self->lines;
    int32 n_spellings = interner_count(lines->spellings),
          *latest = ALLOCATE(self->runtime, int32, n_spellings);
    double *n_documents = ALLOCATE(self->runtime, double, n_spellings);
    Entry *next = ALLOCATE(self->runtime, Entry, lines->n_words);

    for (int32 first = 0, end; first < lines->count; first = end) {
        Sample *rest = &self->rests[lines->items[first].document];

        end = mark_rest(self, first);
        for (int32 line = first; line < end; line++) {
            for (const int32 *word = lines->words + lines->items[line].first;
                 word < lines->words + lines->items[line].first + lines->items[line].count;
                 word++) {
                self->totals[*word]++;
                if (self->is_rest[line] && latest[*word] != end) {
                    latest[*word] = end;
                    n_documents[*word]++;
                    next[rest->count++].index = *word;
                }
            }
        }
        rest->entries = next;
        next += rest->count;
        self->n_with_rest++;
        CHECK_FOR_INTERRUPTS();
    }
    for (int32 word = 0; word < n_spellings; word++)
        n_documents[word] =
            n_documents[word] > 1 ? log((1.0 + self->n_with_rest) / n_documents[word]) : 0;
    for (Sample *rest = self->rests; rest < self->rests + lines->n_documents; rest++) {
        for (int32 i = 0; i < rest->count; i++)
            rest->entries[i].value = n_documents[rest->entries[i].index];

        double norm = sample_norm(rest);

        for (int32 i = 0; norm > 0 && i < rest->count; i++)
            rest->entries[i].value /= norm;
    }
}

/* The mean cosine between two of these documents' rests, with their words weighted or all alike. */
static double likeness(const Recurring *self, const int32 *documents, int32 count, bool is_weighted)
{
    double sum = 0;

    for (int round = 0; round < 2; round++) {
        for (int32 j = 0; j < count; j++) {
            const Sample *rest = &self->rests[documents ? documents[j] : j];
            double plain = 1 / sqrt(Max(1, rest->count));

            for (int32 i = 0; i < rest->count; i++) {
                double *own = &self->sums[rest->entries[i].index],
                       value = is_weighted ? rest->entries[i].value : plain;

                sum += round == 0 ? *own * value : 0;
                *own = round == 0 ? *own + value : 0;
            }
        }
    }
    CHECK_FOR_INTERRUPTS();
    return count > 1 ? 2 * sum / count / (count - 1) : 0;
}

/* Whether what varies among these lines is mostly names, and not words that the documents are
 * about. */
static bool varies_by_names(const Recurring *self, const int32 *places, int32 count,
                            int32 n_documents)
{
    int32 n_content = 0, n_varying = 0, n_common = 0;

    for (int round = 0; round < 3; round++) {
        for (int32 j = 0; j < count; j++) {
            const Line *line = line_at(self, places[j]);
            int32 exact = self->places[places[j] - places[j] % N_MASKS].candidate;

            n_content += round == 0 && exact != NOT_FOUND && self->candidates[exact].is_content;
            for (const int32 *word = self->lines->words + line->first;
                 word < self->lines->words + line->first + line->count; word++) {
                bool varies = round == 1 && 2 * self->sums[*word] < count;

                n_varying += varies;
                n_common += varies && self->totals[*word] > COMMON_ELSEWHERE * self->sums[*word] *
                                                                n_documents / count;
                self->sums[*word] = round == 2 ? 0 : self->sums[*word] + (round == 0);
            }
        }
    }
    return 2 * n_content < count && 2 * n_common <= n_varying;
}

static void judge(const Recurring *self, Candidate *candidate)
{
    int32 places[MOST_COMPARED] = {0}, documents[MOST_COMPARED] = {0}, count = 0;

    for (int32 place = candidate->latest; place != NO_LINE && count < MOST_COMPARED;
         place = self->places[place].earlier) {
        places[count] = place;
        documents[count] = line_at(self, place)->document;
        count += !self->is_rest[place / N_MASKS];
    }
    if (count < FEWEST_DOCUMENTS || 2 * count < Min(MOST_COMPARED, candidate->n_documents))
        return;

    /* If a line's documents were all that have one subject, they would be this many times as alike.
     */
    double most = (double)self->n_with_rest / candidate->n_documents;

    candidate->is_content =
        likeness(self, documents, count, true) >
        self->usual_likeness * fmax(ALIKE_IF_COMMON, fmin(ALIKE, 1 + (most - 1) / 2));
    /* All rows of an update may have one subject, which only shows beside those of the fit. */
    candidate->is_content |= self->earlier_overlap > 0 && likeness(self, documents, count, false) >
                                                              ALIKE * self->earlier_overlap;
    /* A line that every update judged anew would sooner or later go by chance. */
    candidate->is_content |=
        self->kept.count > 0 && bsearch(&candidate->print, self->kept.items, self->kept.count,
                                        sizeof(int64), compare_prints);
    candidate->is_judged = true;
    candidate->is_boilerplate =
        !candidate->is_content && (candidate->masks == MASKS_NUMBERS ||
                                   varies_by_names(self, places, count, candidate->n_documents));
}

/* Adds the fingerprints of the lines with this verdict. */
static Prints add_prints(const Recurring *self, Prints old, bool is_boilerplate)
{
    int64 *prints = ALLOCATE(self->runtime, int64, old.count + self->n_candidates);
    int32 count = 0;

    for (; count < old.count; count++)
        prints[count] = old.items[count];
    for (const Candidate *each = self->candidates;
         each < self->candidates + self->n_candidates && count < MOST_PRINTS; each++)
        if (each->is_judged && each->is_boilerplate == is_boilerplate)
            prints[count++] = each->print;
    qsort(prints, count, sizeof(int64), compare_prints);
    return (Prints){(int32)qunique(prints, count, sizeof(int64), compare_prints), prints};
}

void find_boilerplate(Runtime *runtime, const Lines *lines, TextRules *rules)
{
    int32 n_spellings = interner_count(lines->spellings);
    Recurring self = {runtime,
                      lines,
                      .rests = ALLOCATE(runtime, Sample, lines->n_documents),
                      .is_rest = ALLOCATE(runtime, bool, lines->count),
                      .totals = ALLOCATE(runtime, double, n_spellings),
                      .sums = ALLOCATE(runtime, double, n_spellings)};

    list_candidates(&self);
    collect_rests(&self);
    self.usual_likeness = likeness(&self, NULL, lines->n_documents, true);
    self.earlier_overlap = rules->overlap;
    self.kept = rules->kept;
    if (rules->overlap == 0)
        rules->overlap = fmin(1, likeness(&self, NULL, lines->n_documents, false));
    /* A line with its names masked is judged by how its exact forms were. */
    for (int masks = 0; masks < N_MASKS; masks++)
        for (Candidate *each = self.candidates; each < self.candidates + self.n_candidates; each++)
            if (each->masks == masks && each->n_documents >= FEWEST_DOCUMENTS)
                judge(&self, each);
    for (int32 place = 0; place < lines->count * N_MASKS; place++)
        if (self.places[place].candidate != NOT_FOUND)
            lines->items[place / N_MASKS].is_boilerplate |=
                self.candidates[self.places[place].candidate].is_boilerplate;
    rules->dropped = add_prints(&self, rules->dropped, true);
    rules->kept = add_prints(&self, rules->kept, false);
}
