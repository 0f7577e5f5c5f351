#include "core/project/voting.h"

#include <math.h>

typedef struct Election {
    const Voters *voters;
    const Factor *scores;
    int32_t most_votes;
    Vote *votes;     /* most_votes for each worker */
    int32_t *places; /* for each worker and label: its place in votes, plus 1 */
    Vote *winners;   /* by row */
    int32_t count;   /* of a single row's votes */
} Election;

/* The votes are in the order that breaks ties. */
static void declare_winner(Election *election, int32_t row, const Vote *votes, int32_t count)
{
    Vote winner = {NO_LABEL, 0, NAN};

    for (int32_t i = 0; i < count; i++)
        winner = votes[i].share > winner.share ? votes[i] : winner;
    election->winners[row] = winner;
    if (election->scores->count == 1)
        election->count = count;
}

static void poll_neighbors(void *argument, int32_t row, const Ranked *nearest, int32_t n_nearest,
                           int worker)
{
    Election *election = argument;
    Vote *votes = election->votes + (int64_t)worker * election->most_votes;
    int32_t *places = election->places + (int64_t)worker * election->voters->n_labels, count = 0;

    for (int32_t i = 0; i < n_nearest; i++) {
        int32_t label = election->voters->labels[nearest[i].index];

        if (places[label] == 0) {
            votes[count] = (Vote){label, 0, nearest[i].value};
            places[label] = ++count;
        }
        votes[places[label] - 1].share++;
    }
    for (int32_t i = 0; i < count; i++) {
        votes[i].share /= n_nearest;
        places[votes[i].label] = 0;
    }
    declare_winner(election, row, votes, count);
}

static void poll_centroids(void *argument, int64_t first, int64_t end, int worker)
{
    Election *election = argument;
    const Voters *voters = election->voters;
    Vote *votes = election->votes + (int64_t)worker * election->most_votes;

    for (int32_t row = (int32_t)first; row < end; row++) {
        const double *scores = factor_row(election->scores, row);
        int strongest = projector_strongest(voters->projector, scores);
        double total = 0, most = 0;
        int32_t count = 0;

        if (strongest >= 0)
            most = projector_strength(voters->projector, strongest, scores[strongest]);
        for (int c = 0; c < election->scores->rank; c++) {
            /* One that is stronger by rounding alone is a tie, as it is for assign. */
            double strength = fmin(most, projector_strength(voters->projector, c, scores[c]));

            total += strength;
            if (strength > 0)
                votes[count++] = (Vote){voters->labels[c], strength, NAN};
        }
        for (int32_t i = 0; i < count; i++)
            votes[i].share /= total;
        declare_winner(election, row, votes, count);
    }
}

static Election hold_election(Runtime *runtime, const Voters *voters, const Factor *scores)
{
    int64_t workers = scores->count > 1 ? runtime->workers : 1;
    Election election = {
        .voters = voters,
        .scores = scores,
        .most_votes = voters->neighbors > 0 ? (int32_t)smaller(voters->neighbors, voters->n_labels)
                                            : scores->rank,
        .places = ALLOCATE(runtime, int32_t, workers * voters->n_labels),
        .winners = ALLOCATE(runtime, Vote, scores->count),
    };

    election.votes = ALLOCATE(runtime, Vote, workers * election.most_votes);
    if (voters->neighbors > 0)
        neighbors_find(runtime, voters->index, scores, voters->neighbors, poll_neighbors,
                       &election);
    else
        runtime->parallel_for(runtime, scores->count, grain_for(scores->rank), poll_centroids,
                              &election);
    RELEASE(runtime, election.places);
    return election;
}

Vote *count_votes(Runtime *runtime, const Voters *voters, const Factor *scores, int32_t *count)
{
    Election election = hold_election(runtime, voters, scores);
    Ranking by_share = ranking_create(runtime, election.count);
    Vote *sorted = ALLOCATE(runtime, Vote, election.count);

    for (int32_t i = 0; i < election.count; i++)
        ranking_offer(&by_share, election.votes[i].share, i);
    ranking_sort(&by_share);
    for (int32_t i = 0; i < election.count; i++)
        sorted[i] = election.votes[by_share.items[i].index];
    RELEASE(runtime, by_share.items);
    RELEASE(runtime, election.votes);
    RELEASE(runtime, election.winners);
    *count = election.count;
    return sorted;
}

Vote *find_winners(Runtime *runtime, const Voters *voters, const Factor *scores)
{
    Election election = hold_election(runtime, voters, scores);

    RELEASE(runtime, election.votes);
    return election.winners;
}
