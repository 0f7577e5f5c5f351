"""Topics of real tables, whose themes are of unequal sizes, and of corpora with equal ones."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tomotopy
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from database import Fit, connect, stored_matrix, value
from report import require, table, timed

SEEDS = range(3)
SKEWED = "news", "stackoverflow", "biomedical", "snippets", "banking77", "bbc"
GROUPS = {
    "unequal": ["reuters", "tweet89", "cfpb", "ohsumed", "massive_en", "googlenews"]
    + [f"{name} JOIN {name}_skewed USING (doc_id)" for name in SKEWED],
    "equal": ["banking77", "stackoverflow", "agnews", "bbc", "snippets", "biomedical", "gnad_de",
              "medline"],
}

# The least mean NMI, ARI and part of the labels matched, by group and whether the rank is given.
LEAST = {
    ("unequal", True): (0.55, 0.47, 0.45),
    ("equal", True): (0.625, 0.54, 0.75),
    ("unequal", False): (0.49, 0.42, 0),
    ("equal", False): (0.52, 0.42, 0),
}
HEADER = ["corpora", "fit", "NMI", "ARI", "labels matched", "s"]
SWEEPS = 200


def agreement(labels: Any, topics: Any) -> list[float]:
    """NMI as nnmf.nmi has it, ARI, and the part of the labels that a topic has with F1 ≥ 0.5."""
    counts = contingency_matrix(labels, topics)
    f1 = 2 * counts / (counts.sum(axis=1, keepdims=True) + counts.sum(axis=0))
    return [normalized_mutual_info_score(labels, topics, average_method="max"),
            adjusted_rand_score(labels, topics), (f1.max(axis=1) >= 0.5).mean()]


def count_labels(connection: Any, rows: str) -> int:
    return int(value(connection, f"SELECT count(DISTINCT label) FROM {rows}"))


def _ours(connection: Any, rows: str, has_rank: bool, seed: int) -> list[float]:
    rank = count_labels(connection, rows) if has_rank else None
    fit = Fit(f"SELECT doc_id, body FROM {rows}", rank, "mixture", {"seed": seed})
    seconds, _ = timed(lambda: fit.store(connection))
    query = f"""SELECT label, coalesce(nnmf.assign(model, body), 0) FROM fitted, {rows}
                WHERE label IS NOT NULL"""
    return [*agreement(*zip(*connection.execute(query).fetchall())), seconds]


def quality() -> None:
    results, seconds = [], {}
    with connect() as connection:
        for (group, has_rank), least in LEAST.items():
            runs = [_ours(connection, rows, has_rank, s) for rows in GROUPS[group] for s in SEEDS]
            means, name = np.mean(runs, axis=0), "true rank" if has_rank else "no rank"
            seconds[group, has_rank] = means[3]
            require(all(means[:3] >= least), f"NMI, ARI and matches of {least}: {group}, {name}")
            results.append([group, name, *(f"{mean:.3f}" for mean in means)])
    for group in GROUPS:
        require(seconds[group, False] <= 3 * seconds[group, True], f"no rank in 3 times, {group}")
    table("Mixtures, the mean of three seeds", HEADER, results)


def _sample(model: Any, counts: Any) -> Any:
    for row in counts:
        model.add_doc(np.repeat(row.indices, row.data.astype(int)).astype(str).tolist())
    model.train(SWEEPS)
    return [np.argmax(document.get_topic_dist()) for document in model.docs]


def _nmf(counts: Any, rank: int) -> Any:
    peer = NMF(rank, random_state=0)
    scores = peer.fit_transform(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    return (scores * np.linalg.norm(peer.components_, axis=1)).argmax(axis=1)


PEERS: dict[str, Callable[[Any, int], Any]] = {
    "tomotopy's LDA": lambda counts, rank: _sample(tomotopy.LDAModel(k=rank, seed=0), counts),
    "tomotopy's HDP, no rank": lambda counts, _: _sample(
        tomotopy.HDPModel(initial_k=20, seed=0), counts),
    "k-means": lambda counts, rank: KMeans(rank, random_state=0).fit_predict(
        TfidfTransformer(sublinear_tf=True).fit_transform(counts)),
    "scikit-learn's NMF": _nmf,
}


def _peers_on(connection: Any, rows: str) -> list[list[float]]:
    """They get our stemmed counts, and their times leave out the reading."""
    Fit(f"SELECT doc_id, body FROM {rows}", 1, "hals", {"weighting": "none"}).store(connection)
    counts, rank = stored_matrix(connection, rows), count_labels(connection, rows)
    query = f"""SELECT coalesce(label, ''), EXISTS (SELECT FROM nnmf.features(model, body))
                FROM fitted, {rows} ORDER BY doc_id"""
    labels, has_words = map(np.array, zip(*connection.execute(query).fetchall()))
    results = []
    for peer in PEERS.values():
        topics = np.full(len(labels), -1)
        seconds, topics[has_words] = timed(lambda: peer(counts, rank))
        results.append([*agreement(labels[labels != ""], topics[labels != ""]), seconds])
    return results


def peers() -> None:
    results = []
    with connect() as connection:
        for group, corpora in GROUPS.items():
            means = np.mean([_peers_on(connection, rows) for rows in corpora], axis=0)
            results += [[group, name, *(f"{x:.3f}" for x in row)]
                        for name, row in zip(PEERS, means)]
    table("Other topic models, from one seed", HEADER, results)


def _without_topic(connection: Any, source: str) -> float:
    query = "SELECT avg((label IS NULL)::int)::float8 FROM fitted, nnmf.predict(model, %s)"
    return float(value(connection, query, source))


def foreign_rows() -> None:
    pairs = [("banking77", "stackoverflow"), ("banking77", "massive_en"),
             ("stackoverflow", "banking77"), ("massive_en", "stackoverflow")]
    parts = []
    with connect() as connection:
        for own, other in pairs:
            rows, runs = f"SELECT doc_id, body FROM {own} WHERE abs(hashint4(doc_id) % 5)", []
            for seed in SEEDS:
                Fit(f"{rows} > 0", None, options={"seed": seed}).store(connection)
                runs.append([_without_topic(connection, source)
                             for source in (f"{rows} = 0", f"SELECT doc_id, body FROM {other}")])
            parts.append(np.mean(runs, axis=0))
    means = np.mean(parts, axis=0)
    require(means[0] <= 0.05 and means[1] >= 0.7, "no topic for 5% of own rows and 70% of others")
    table("Rows that get no topic", ["fitted on", "foreign rows", "of own held-out", "of foreign"],
          [[*pair, *(f"{x:.1%}" for x in row)]
           for pair, row in zip([*pairs, ("mean", "")], [*parts, means])])


def planted_ranks() -> None:
    """Each matrix is a product of sparse random factors, with noise of a tenth of its spread."""
    trials = []
    with connect() as connection:
        connection.execute("CREATE TEMP TABLE planted (id int, x float8[])")
        for seed, rank in enumerate(np.linspace(3, 20, 20).round().astype(int)):
            random = np.random.default_rng(seed)
            h, w = (random.exponential(size=shape) * (random.random(shape) < 0.5)
                    for shape in ((500, rank), (rank, 100)))
            values = np.maximum(0, random.normal(h @ w, 0.1 * np.std(h @ w)))
            connection.execute("TRUNCATE planted")
            connection.cursor().executemany("INSERT INTO planted VALUES (%s, %s)",
                                            enumerate(values.tolist()))
            seconds, info = timed(lambda: Fit("planted", None).info(connection))
            trials.append([rank, info.rank, f"{seconds:.2f}"])
    require(sum(trial[0] == trial[1] for trial in trials) >= 18, "18 of 20 planted ranks")
    table("hals without a rank", ["planted", "found", "s"], trials)
