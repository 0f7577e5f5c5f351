#include "core/fit/voting.h"

#include <math.h>
#include <stdlib.h>

/* Shares this close differ by rounding alone. */
#define SAME_SHARE 1e-12

typedef struct Election {
    const Voters *voters;
    const Scores *scores;
    int32_t most_votes;
    Vote *votes;     /* most_votes for each worker */
    int32_t *places; /* for each worker and label: its place in votes, plus 1 */
    Vote *winners;   /* by row */
    int32_t count;   /* of a single row's votes */
} Election;

/* Equal shares go to the nearer label, and then to the first. So no sample's id ever decides. */
static int compare_votes(const void *one, const void *other)
{
    const Vote *a = one, *b = other;

    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    if (a->distance < b->distance || a->distance > b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void declare_winner(Election *election, int32_t row, const Vote *votes, int32_t count)
{
    Vote winner = {NO_LABEL, .distance = NAN};

    for (int32_t i = 0; i < count; i++)
        winner = compare_votes(&votes[i], &winner) < 0 ? votes[i] : winner;
    election->winners[row] = winner;
    if (election->scores->values.count == 1)
        election->count = count;
}

typedef struct Ballots {
    Vote *votes;
    int32_t *places, count;
    double total;
} Ballots;

static void cast_vote(Ballots *ballots, int32_t label, double weight, double distance)
{
    if (ballots->places[label] == 0) {
        ballots->votes[ballots->count] = (Vote){label, label, 0, distance};
        ballots->places[label] = ++ballots->count;
    }
    ballots->votes[ballots->places[label] - 1].share += weight;
    ballots->total += weight;
}

static double voter_weight(const Voters *voters, Ranked voter)
{
    return voters->weights ? voters->weights[voter.index] : 1;
}

/* Those at one distance take the places that are left, and share them if there are too few. */
static int32_t poll_equals(const Voters *voters, const Neighborhood *found, int32_t first,
                           Ballots *ballots)
{
    double distance = found->nearest[first].value, weight = 0;
    int32_t end = first;

    for (; end < found->count && found->nearest[end].value == distance; end++)
        weight += voter_weight(voters, found->nearest[end]);

    int32_t n_tied = end == found->count ? found->n_tied_labels : 0;

    for (int32_t i = 0; i < n_tied; i++)
        weight += found->tied_weights[found->tied_labels[i]];

    double part = fmin(1, (voters->neighbors - ballots->total) / weight);

    for (int32_t i = first; i < end; i++)
        cast_vote(ballots, voters->labels[found->nearest[i].index],
                  part * voter_weight(voters, found->nearest[i]), distance);
    for (int32_t i = 0; i < n_tied; i++)
        cast_vote(ballots, found->tied_labels[i], part * found->tied_weights[found->tied_labels[i]],
                  distance);
    return part < 1 || ballots->total >= voters->neighbors ? found->count : end;
}

static void poll_neighbors(void *argument, const Neighborhood *found, int worker)
{
    Election *election = argument;
    Ballots ballots = {election->votes + (int64_t)worker * election->most_votes,
                       election->places + (int64_t)worker * election->voters->n_labels};
    double most = 0;

    for (int32_t next = 0; next < found->count;)
        next = poll_equals(election->voters, found, next, &ballots);
    for (int32_t i = 0; i < ballots.count; i++)
        most = fmax(most, ballots.votes[i].share);
    for (Vote *vote = ballots.votes; vote < ballots.votes + ballots.count; vote++) {
        vote->share =
            fmin(1, (vote->share > most * (1 - SAME_SHARE) ? most : vote->share) / ballots.total);
        ballots.places[vote->label] = 0;
    }
    declare_winner(election, found->query, ballots.votes, ballots.count);
}

static void poll_components(void *argument, int64_t first, int64_t end, int worker)
{
    Election *election = argument;
    const Voters *voters = election->voters;
    Vote *votes = election->votes + (int64_t)worker * election->most_votes;
    int rank = election->scores->values.rank;
    bool has_probabilities = election->scores->scorer->learned.family->has_probabilities;
    double strengths[MAX_RANK];

    for (int32_t row = (int32_t)first; row < end; row++) {
        scores_strengths(election->scores, row, strengths);

        int strongest = strongest_of(strengths, rank);
        double total = 0, most = strongest >= 0 ? strengths[strongest] : 0;
        int32_t count = 0;

        for (int c = 0; c < rank; c++) {
            /* One that is stronger by rounding alone is a tie, as it is for assign. */
            double strength = strengths[c] < most ? strengths[c] : most;

            total += strength;
            if (strength > 0 && c < scores_shown(election->scores))
                votes[count++] = (Vote){voters->labels ? voters->labels[c] : c, c, strength, NAN};
        }
        for (int32_t i = 0; !has_probabilities && i < count; i++)
            votes[i].share /= total;
        declare_winner(election, row, votes, count);
        if (!voters->labels && scores_strongest(election->scores, row) < 0)
            election->winners[row].label = NO_LABEL;
    }
}

static Election hold_election(Runtime *runtime, const Voters *voters, const Scores *scores)
{
    int64_t workers = scores->values.count > 1 ? runtime->workers : 1;
    Election election = {
        .voters = voters,
        .scores = scores,
        .most_votes = voters->neighbors > 0 ? voters->n_labels : scores->values.rank,
        .places = ALLOCATE(runtime, int32_t, workers * voters->n_labels),
        .winners = ALLOCATE(runtime, Vote, scores->values.count),
    };

    election.votes = ALLOCATE(runtime, Vote, workers * election.most_votes);
    if (voters->neighbors > 0)
        neighbors_find(runtime, &(NeighborSearch){.index = voters->index,
                                                  .queries = &scores->values,
                                                  .wanted = voters->neighbors,
                                                  .labels = voters->labels,
                                                  .n_labels = voters->n_labels,
                                                  .weights = voters->weights,
                                                  .handler = poll_neighbors,
                                                  .argument = &election});
    else
        runtime->parallel_for(runtime, scores->values.count, grain_for(16 * scores->values.rank),
                              poll_components, &election);
    RELEASE(runtime, election.places);
    return election;
}

Vote *count_votes(Runtime *runtime, const Voters *voters, const Scores *scores, int32_t *count)
{
    Election election = hold_election(runtime, voters, scores);

    qsort(election.votes, election.count, sizeof(Vote), compare_votes);
    RELEASE(runtime, election.winners);
    *count = election.count;
    return election.votes;
}

Vote *find_winners(Runtime *runtime, const Voters *voters, const Scores *scores)
{
    Election election = hold_election(runtime, voters, scores);

    RELEASE(runtime, election.votes);
    return election.winners;
}

static Prediction predict_set(const Voters *voters, const Scores *scores, int32_t row,
                              int32_t *members)
{
    int rank = scores->values.rank;
    double probabilities[MAX_RANK];
    bool chosen[MAX_RANK] = {0};
    Prediction prediction = {.labels.members = members, .share = 1, .abstains = true};

    scores_strengths(scores, row, probabilities);
    for (int c = 0; c < rank; c++) {
        chosen[voters->labels[c]] = probabilities[c] >= 0.5;
        prediction.share *= fmax(probabilities[c], 1 - probabilities[c]);
        prediction.abstains &= factor_get(&scores->values, row, c) == 0;
    }
    for (int32_t label = 0; label < voters->n_labels; label++)
        if (chosen[label])
            members[prediction.labels.count++] = label;
    return prediction;
}

Prediction *predict_labels(Runtime *runtime, const Voters *voters, const Scores *scores)
{
    const Learned *learned = &scores->scorer->learned;
    bool by_sets = learned_has_label_sets(learned->family, learned->state);
    int64_t room = by_sets ? voters->n_labels : 1;
    Vote *winners = by_sets ? NULL : find_winners(runtime, voters, scores);
    Prediction *predictions = runtime->allocate(runtime, scores->values.count,
                                                sizeof(Prediction) + room * sizeof(int32_t));
    int32_t *members = (int32_t *)(predictions + scores->values.count);

    for (int32_t j = 0; j < scores->values.count; members += predictions[j++].labels.count) {
        if (by_sets) {
            predictions[j] = predict_set(voters, scores, j, members);
        } else {
            *members = winners[j].label;
            predictions[j] = (Prediction){
                {*members != NO_LABEL, members}, winners[j].share, *members == NO_LABEL};
        }
        runtime->poll(runtime);
    }
    RELEASE(runtime, winners);
    return predictions;
}
