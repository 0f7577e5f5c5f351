"""Topics by the method mixture: their quality, steering them, and summing them up."""

import itertools
import json
import os
import statistics
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

from database import NEWS, Fit, connect, stored_matrix, tenfold, value
from report import require, table, timed

SEEDS = range(5)
BANK = "SELECT doc_id, body FROM banking77"

# The table, and the least NMI.
CORPORA = {
    "20news": ("news", 0.66),
    "banking77": ("banking77", 0.64),
    "stackoverflow": ("stackoverflow", 0.60),
    "gnad_de": ("gnad_de", 0.45),
    "medline": ("medline", 0.80),
}

warnings.simplefilter("ignore", ConvergenceWarning)


def corpus_fit(connection: Any, name: str, method: str) -> Fit:
    """At the rank of its number of labels."""
    data, _ = CORPORA[name]
    rank = value(connection, f"SELECT count(DISTINCT label) FROM {data}")
    return Fit(f"SELECT doc_id, body FROM {data}", rank, method)


def stored_nmi(connection: Any, data: str) -> float:
    """A document with no known word counts as a group of its own kind."""
    query = f"""SELECT label, coalesce(nnmf.assign(model, body), 0) FROM fitted, {data}
                WHERE label IS NOT NULL"""
    return float(normalized_mutual_info_score(*zip(*connection.execute(query).fetchall())))


def _ours(connection: Any, name: str, method: str) -> tuple[float, float]:
    fit, runs = corpus_fit(connection, name, method), []
    for seed in SEEDS:
        seconds, _ = timed(lambda: fit.with_options(seed=seed).store(connection))
        runs.append((stored_nmi(connection, CORPORA[name][0]), seconds))
    return statistics.mean(nmi for nmi, _ in runs), statistics.median(s for _, s in runs)


def _peers(connection: Any, name: str) -> list[tuple[float, float]]:
    """They get our stemmed counts, and their times leave out the reading."""
    data, fit = CORPORA[name][0], corpus_fit(connection, name, "hals")
    replace(fit, rank=1).with_options(weighting="none").store(connection)
    counts = stored_matrix(connection, data)
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    query = f"""SELECT label FROM fitted, {data}
                WHERE EXISTS (SELECT FROM nnmf.features(model, body)) ORDER BY doc_id"""
    labels = np.array([row.label or "" for row in connection.execute(query)])

    def nmf(seed: int) -> Any:
        peer = NMF(fit.rank, random_state=seed)
        scores = peer.fit_transform(weighted)
        return (scores * np.linalg.norm(peer.components_, axis=1)).argmax(axis=1)

    def k_means(seed: int) -> Any:
        return KMeans(fit.rank, random_state=seed).fit_predict(weighted)

    def lda(seed: int) -> Any:
        peer = LatentDirichletAllocation(fit.rank, random_state=seed, n_jobs=-1)
        return peer.fit_transform(counts).argmax(axis=1)

    results = []
    for peer in nmf, k_means, lda:
        runs = [timed(lambda: peer(seed)[labels != ""]) for seed in SEEDS]
        nmis = [normalized_mutual_info_score(labels[labels != ""], found) for _, found in runs]
        results.append((statistics.mean(nmis), statistics.median(s for s, _ in runs)))
    return results


def quality() -> None:
    rows, ratios = [], []
    with connect() as connection:
        for name, (_, least) in CORPORA.items():
            mixture, hals = (_ours(connection, name, method) for method in ("mixture", "hals"))
            require(mixture[0] >= least, f"an NMI of {least} on {name}")
            require(mixture[1] <= 3 * hals[1], f"a mixture in 3 times hals's time on {name}")
            rows.append([name, *(f"{nmi:.3f}, {s:.2f} s" for nmi, s in (mixture, hals))])
        for name, has_rank in itertools.product(("20news", "banking77"), (True, False)):
            fit = corpus_fit(connection, name, "mixture")
            fit = fit if has_rank else replace(fit, rank=None)
            with tenfold(connection, fit.source):
                fits = fit, replace(fit, source="tenfold")
                costs = [[timed(lambda: f.info(connection))[0], f.added_megabytes()] for f in fits]
            growth = np.divide(costs[1], costs[0])
            require(max(growth) <= 12, f"at most 12 times the cost on 10 times {name}")
            ratios.append([name, fit.rank, *(f"{ratio:.1f}" for ratio in growth)])
    table("NMI with the labels, the mean of five seeds", ["data", "mixture", "hals"], rows)
    table("A mixture with ten copies of every row", ["data", "rank", "× time", "× memory"], ratios)


def peers() -> None:
    with connect() as connection:
        rows = [
            [name, *(f"{nmi:.3f}, {s:.2f} s" for nmi, s in _peers(connection, name))]
            for name in CORPORA
        ]
    table("NMI of scikit-learn, the mean of five seeds", ["data", "NMF", "k-means", "LDA"], rows)


def _seeded(connection: Any) -> tuple[float, int]:
    words = json.loads((Path(os.environ["NNMF_DATA"]) / "20news/seeds.json").read_text())
    fit, right = Fit(NEWS, None, "mixture", {"seed_words": words}), []
    for seed in SEEDS:
        fit.with_options(seed=seed).store(connection)
        query = """SELECT avg((c.name IS NOT DISTINCT FROM label)::int)::float8
                   FROM (SELECT label, nnmf.assign(model, body) AS component FROM fitted, news) n
                   LEFT JOIN (SELECT c.* FROM fitted, nnmf.components(model) c) c
                   USING (component)"""
        right.append(value(connection, query))

    # Each refresh sees another half of the posts.
    connection.execute("SELECT nnmf.save('m', model) FROM fitted")
    for turn in range(10):
        half = f"{NEWS} WHERE hashint4(doc_id * 11 + {turn}) % 5 <> 0 AND doc_id % 3 <> {turn % 3}"
        connection.execute("SELECT nnmf.alter_model('m', %s), nnmf.refresh('m')", [half])
    query = """SELECT count(*) FROM nnmf.components(nnmf.load('m')), array_to_string(
                   ARRAY(SELECT jsonb_array_elements_text(%s::jsonb -> name)), ' ') seeds
               WHERE nnmf.assign(nnmf.load('m'), seeds) = component"""
    kept = value(connection, query, json.dumps(words))
    connection.execute("SELECT nnmf.drop_model('m')")
    return statistics.mean(right), kept


def _kept_after(connection: Any, fit: Fit, edit: str) -> float:
    """The part of the edited model's components that a refresh leaves as they are."""
    connection.execute("SELECT nnmf.create_model('m', %s, %s, %s, %s)", fit.arguments)
    connection.execute("SELECT nnmf.set_name('m', c, 't' || c) FROM generate_series(1, %s) c",
                       [fit.rank])
    connection.execute(f"SELECT nnmf.adopt('m', {edit})")
    connection.execute("SELECT nnmf.refresh('m')")
    kept = value(
        connection,
        """SELECT avg((component = previous AND similarity >= 0.85
                       AND a.name IS NOT DISTINCT FROM b.name)::int)::float8
           FROM nnmf.components(nnmf.load('m', 2)) a
           JOIN nnmf.components(nnmf.load('m')) b USING (component)
           LEFT JOIN (SELECT component, coalesce(previous, 0) AS previous, similarity
                      FROM nnmf.compare(nnmf.load('m', 2), nnmf.load('m'))) c USING (component)""",
    )
    connection.execute("SELECT nnmf.drop_model('m')")
    return float(kept)


def steering() -> None:
    rows = []
    with connect() as connection:
        right, kept = _seeded(connection)
        for name, fit in ("20news, 20", Fit(NEWS, 20)), ("banking77, 30", Fit(BANK, 30)):
            edits = (
                "nnmf.merge_components(nnmf.load('m'), '{3,7}')",
                "nnmf.drop_components(nnmf.load('m'), '{5}')",
                f"nnmf.split_component(nnmf.load('m'), 1, '{fit.source}')",
            )
            for method in "mixture", "hals":
                parts = [_kept_after(connection, replace(fit, method=method), e) for e in edits]
                require(min(parts) >= 0.95, f"95% kept after each edit of {method} on {name}")
                rows.append([name, method, *(f"{part:.1%}" for part in parts)])
    require(right >= 0.74, "74% of the posts in their own group by seed words")
    require(kept == 20, "every seeded topic about its words after ten refreshes")
    print(f"\nWith two seed words for each group, {right:.1%} of the posts go to their own.")
    print(f"After ten refreshes on other halves, {kept} of 20 topics still get their seed words.")
    header = ["data, rank", "method", "merge", "drop", "split"]
    table("Components that keep number, name and a cosine of 0.85 in a refresh", header, rows)


def summaries() -> None:
    query, rows = "SELECT s.* FROM fitted, nnmf.summarize(model, %s) s", []
    with connect() as connection:
        for name, source, rank in ("20news", NEWS, 20), ("banking77", BANK, 30):
            fitting, _ = timed(lambda: Fit(source, rank, "mixture").store(connection), 3)
            seconds, topics = timed(lambda: connection.execute(query, [source]).fetchall(), 3)
            require(seconds <= 2 * fitting, f"a summary of {name} in twice a fit's time")
            rows.append([name, f"{fitting:.2f}", f"{seconds:.2f}"])
    phrases = {phrase for topic in topics for phrase in topic.phrases}
    require({"top up", "exchange rate"} <= phrases, '"top up" and "exchange rate" as phrases')
    table("A mixture and its summary", ["data", "fit s", "summarize s"], rows)
    header = ["title", "samples", "example"]
    table("banking77 at rank 30", header, [[t.title, t.samples, t.examples[0]] for t in topics])
