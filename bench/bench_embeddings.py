"""Topics and routers from text and its sentence embedding."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from bench_columns import HELD, error_of
from bench_themes import SEEDS, agreement, count_labels
from database import Fit, connect, tenfold, value
from report import require, table, timed

CORPORA = "banking77", "clinc", "stackoverflow", "snippets", "massive_en", "tweet89"
ENVIRONMENT = Path(os.environ.get("NNMF_EMBEDDING_PEERS", ""))
FEW = "doc_id IN (SELECT doc_id FROM (SELECT doc_id, row_number() OVER (PARTITION BY label " \
      "ORDER BY md5(doc_id::text)) AS n FROM {} WHERE NOT " + HELD + ") ranked WHERE n <= 5)"


def _ask_peers(job: dict[str, Any]) -> bytes:
    command = [ENVIRONMENT / "bin/python", Path(__file__).with_name("embedding_peers.py")]
    return subprocess.check_output(command, input=json.dumps(job).encode())


def _column(connection: Any, corpus: str, expression: str) -> Any:
    query = f"SELECT {expression} FROM {corpus} ORDER BY doc_id"
    return np.array([cell for cell, in connection.execute(query)], dtype=object)


def _texts(connection: Any, corpus: str) -> list[str]:
    return list(_column(connection, corpus, "coalesce(body, '')"))


def _store(connection: Any, corpus: str, name: str, embeddings: Any) -> str:
    """Makes a table of the corpus with the column "embedding", unless it is there."""
    if value(connection, "SELECT to_regclass(%s) IS NULL", name):
        connection.execute(f"CREATE TABLE {name} (LIKE {corpus}, embedding real[])")
        rows = connection.execute(f"SELECT doc_id, label, body FROM {corpus} ORDER BY 1").fetchall()
        command = f"COPY {name} (doc_id, label, body, embedding) FROM STDIN (FORMAT binary)"
        with connection.cursor().copy(command) as copy:
            copy.set_types(["int4", "text", "text", "float4[]"])
            for row, embedding in zip(rows, embeddings):
                copy.write_row([*row, embedding.tolist()])
        connection.execute(f"VACUUM (FREEZE, ANALYZE) {name}")
    return name


def _path(corpus: str) -> Path:
    return ENVIRONMENT.with_name("embeddings") / f"{corpus}.npy"


def _embedded(connection: Any, corpus: str) -> tuple[str, Any]:
    path = _path(corpus)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        _ask_peers({"texts": _texts(connection, corpus), "path": str(path)})
    embeddings = np.load(path)
    return _store(connection, corpus, f"{corpus}_embedded", embeddings), embeddings


def _topics(connection: Any, rows: str, columns: str, rank: int | None) -> list[float]:
    """The mean NMI and seconds."""
    source, runs = f"SELECT doc_id, {columns} FROM {rows}", []
    for seed in SEEDS:
        fit = Fit(source, rank, "mixture", {"seed": seed})
        seconds, _ = timed(lambda: fit.store(connection))
        query = f"""SELECT t.label, coalesce(p.label, '') FROM fitted, nnmf.predict(model, %s) p
                    JOIN {rows} t ON doc_id::text = p.id WHERE t.label IS NOT NULL"""
        runs.append([agreement(*zip(*connection.execute(query, [source])))[0], seconds])
    return list(np.mean(runs, axis=0))


def _nmi(labels: Any, topics: Any) -> float:
    known = np.array([label is not None for label in labels])
    return agreement(labels[known], np.asarray(topics)[known])[0]


def topics() -> None:
    results = []
    with connect() as connection:
        tables = [_embedded(connection, corpus) for corpus in CORPORA]
        job = [{"texts": _texts(connection, corpus), "path": str(_path(corpus)),
                "rank": count_labels(connection, corpus)} for corpus in CORPORA]
        bertopic = json.loads(_ask_peers({"corpora": job}))
        for corpus, (rows, embeddings), peer in zip(CORPORA, tables, bertopic):
            labels, rank = _column(connection, corpus, "label"), count_labels(connection, corpus)
            ours, seconds = _topics(connection, rows, "body, embedding", rank)
            means = [KMeans(rank, random_state=seed).fit_predict(embeddings) for seed in SEEDS]
            results.append([ours, np.mean([_nmi(labels, topics) for topics in means]),
                            _nmi(labels, peer["ranked"]),
                            _topics(connection, rows, "body, embedding", None)[0],
                            _nmi(labels, peer["free"]), seconds, peer["seconds"]])
    mean = np.mean(results, axis=0)
    require(mean[0] >= mean[1] + 0.02, "an NMI 0.02 above that of k-means")
    require(mean[0] >= mean[2] + 0.02, "an NMI 0.02 above that of BERTopic")
    require(mean[6] >= 20 * mean[5], "topics 20 times as fast as BERTopic's")
    table("Topics with embeddings: NMI and seconds",
          ["corpus", "nnmf", "k-means", "BERTopic", "nnmf, no rank", "BERTopic, no rank",
           "nnmf, s", "BERTopic, s"],
          [[name, *(f"{x:.3f}" for x in row)]
           for name, row in zip([*CORPORA, "mean"], [*results, mean])])


def _regression(connection: Any, corpus: str, embeddings: Any, training: str) -> float:
    """The error at the best of several penalties, which favours it."""
    labels = _column(connection, corpus, "label")
    learned, held = (_column(connection, corpus, f"label IS NOT NULL AND {rows}").astype(bool)
                     for rows in (training, HELD))
    fits = (LogisticRegression(C=cost, max_iter=300).fit(embeddings[learned], labels[learned])
            for cost in (1, 10, 100))
    return float(min(1 - fit.score(embeddings[held], labels[held]) for fit in fits))


def routers() -> None:
    results = []
    with connect() as connection:
        for corpus in CORPORA:
            rows, embeddings = _embedded(connection, corpus)
            source = f"SELECT doc_id, label, body, embedding FROM {rows}"
            results.append([error for training in (f"NOT {HELD}", FEW.format(corpus)) for error in (
                error_of(connection, source, training),
                _regression(connection, corpus, embeddings, training))])
    mean = np.mean(results, axis=0)
    require(mean[0] <= 0.9 * mean[1], "0.9 of the errors of logistic regression")
    require(mean[2] <= mean[3], "no more errors than logistic regression with five rows a label")
    table("Routers with embeddings: errors in %",
          ["corpus", "nnmf", "logistic regression", "nnmf, five rows", "regression, five rows"],
          [[name, *(f"{100 * x:.1f}" for x in row)]
           for name, row in zip([*CORPORA, "mean"], [*results, mean])])


def useless() -> None:
    results = []
    with connect() as connection:
        for corpus in "banking77", "massive_en", "tweet89":
            shape = value(connection, f"SELECT count(*) FROM {corpus}"), 384
            rows = _store(connection, corpus, f"{corpus}_random",
                          np.random.default_rng(0).standard_normal(shape))
            rank, both = count_labels(connection, corpus), ("body", "body, embedding")
            nmis = [_topics(connection, rows, columns, rank)[0] for columns in both]
            errors = [error_of(connection, f"SELECT doc_id, label, {columns} FROM {rows}")
                      for columns in both]
            require(nmis[1] >= nmis[0] - 0.02 and errors[1] <= errors[0] + 0.01,
                    f"a random embedding does no harm on {corpus}")
            results.append([corpus, *(f"{x:.3f}" for x in nmis + errors)])
    table("Text alone, and beside a random embedding",
          ["corpus", "NMI", "with it", "errors", "with it"], results)


def growth() -> None:
    results = []
    with connect() as connection:
        rows, _ = _embedded(connection, "banking77")
        with tenfold(connection, f"SELECT doc_id, label, body, embedding FROM {rows}"):
            for method, columns, rank in ("mixture", "", 77), ("linear", "label, ", None):
                fits = [Fit(f"SELECT doc_id, {columns}body, embedding FROM {name}", rank, method)
                        for name in (rows, "tenfold")]
                seconds = [timed(lambda: fit.info(connection))[0] for fit in fits]
                megabytes = [fit.added_megabytes() for fit in fits]
                require(seconds[1] <= 12 * seconds[0] and megabytes[1] <= 12 * megabytes[0],
                        f"{method} with an embedding grows in proportion")
                results.append([method, *(f"{x:.2f}" for x in seconds + megabytes)])
    table("banking77 with embeddings", ["method", "s", "ten times", "MB", "ten times"], results)
