"""Classification from raw text, beside a linear SVM on the same rows."""

import json
import statistics
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from database import Fit, connect, split, tenfold, value
from report import require, table, timed

SPLITS = {"banking77": ("banking77", 0.092), "20news": ("news", 0.135)}
FIVE_FOLD = {"stackoverflow": "english", "gnad_de": "german", "medline": "english"}
TEST_ERROR = """SELECT avg((p.label IS DISTINCT FROM truth.label)::int)
                FROM nnmf.predict_as(nnmf.fit(%s, NULL, %s), %s, NULL::int) p
                JOIN {} truth ON doc_id = id"""


def _svm() -> Any:
    return make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC())


def _labelled(connection: Any, source: str) -> tuple[Any, Any]:
    rows = connection.execute(source).fetchall()
    return np.array([row.body for row in rows], dtype=object), np.array([row.label for row in rows])


def _on_split(connection: Any, name: str) -> tuple[float, list[str]]:
    data, most_error = SPLITS[name]
    train, test = split(data, "train"), split(data, "test")
    known, (texts, labels) = _labelled(connection, train), _labelled(connection, test)

    def ours(method: str) -> float:
        return float(value(connection, TEST_ERROR.format(data), train, method, test))

    # The two take turns, so that a slow spell of the machine hits both.
    runs = [
        (timed(lambda: np.mean(_svm().fit(*known).predict(texts) != labels)),
         timed(lambda: ours("linear")))
        for _ in range(5)
    ]
    theirs, seconds = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    their_error, error = runs[0][0][1], runs[0][1][1]
    centroid_seconds, centroid = timed(lambda: ours("centroid"), 3)
    require(error <= most_error, f"an error of at most {most_error:.1%} on {name}")
    require(theirs >= 2 * seconds, f"twice the SVM's speed on {name}")
    require(name != "20news" or theirs >= 4 * centroid_seconds, "centroids at 4 times its speed")
    row = [name, f"{their_error:.1%}", f"{error:.1%}", f"{centroid:.1%}"]
    return error / their_error, row + [f"{theirs:.2f}", f"{seconds:.2f}", f"{centroid_seconds:.2f}"]


def _on_folds(connection: Any, name: str) -> tuple[float, list[str]]:
    source = f"SELECT * FROM {name} WHERE label IS NOT NULL ORDER BY doc_id"
    texts, labels = _labelled(connection, source)

    def ours(method: str) -> list[Any]:
        query = "SELECT * FROM nnmf.cross_predict(%s, NULL, %s, %s)"
        options = json.dumps({"language": FIVE_FOLD[name]})
        return list(connection.execute(query, [source, method, options]))

    def wrong_in(test: Any) -> int:
        fitted = _svm().fit(texts[~test], labels[~test])
        return int(np.sum(fitted.predict(texts[test]) != labels[test]))

    results = [timed(lambda: ours(method)) for method in ("linear", "centroid")]
    error, centroid = (np.mean([r.predicted != r.label for r in rows]) for _, rows in results)
    folds = np.array([row.fold for row in results[0][1]])
    theirs, wrong = timed(lambda: sum(wrong_in(folds == fold) for fold in range(1, 6)))
    their_error = wrong / len(labels)
    require(error <= their_error, f"no more errors than the SVM on {name}")
    row = [f"{name}, five folds", f"{their_error:.1%}", f"{error:.1%}", f"{centroid:.1%}"]
    return error / their_error, row + [f"{s:.2f}" for s in (theirs, results[0][0], results[1][0])]


def against_svm() -> None:
    with connect() as connection:
        results = [_on_split(connection, name) for name in SPLITS]
        results += [_on_folds(connection, name) for name in FIVE_FOLD]
    mean = statistics.mean(ratio for ratio, _ in results)
    require(mean <= 0.93, "on average at most 0.93 of the SVM's errors")
    table(
        f"Against TfidfVectorizer and LinearSVC: linear makes {mean:.2f} of its errors on average",
        ["data", "SVM", "linear", "centroid", "SVM s", "linear s", "centroid s"],
        [row for _, row in results],
    )


def _routed(confidence: Any, right: Any) -> float:
    """The largest part of the messages, the surest first, of which 95% are right."""
    precision = np.cumsum(right[np.argsort(-confidence)]) / np.arange(1, len(right) + 1)
    return float(np.flatnonzero(precision >= 0.95).max(initial=-1) + 1) / len(right)


def calibration_error(shares: Any, right: Any) -> float:
    bins = np.minimum(9, (10 * shares).astype(int))
    return float(np.abs(np.bincount(bins, weights=shares - right)).sum()) / len(right)


def predictions(connection: Any, data: str, source: str) -> tuple[Any, Any]:
    query = f"""SELECT coalesce(share, 0), (p.label IS NOT DISTINCT FROM truth.label)::int
                FROM fitted, nnmf.predict_as(model, %s, NULL::int) p
                JOIN {data} truth ON doc_id = id"""
    shares, right = np.array(connection.execute(query, [source]).fetchall()).T
    return shares, right


def _label_sets(connection: Any) -> tuple[float, float]:
    train, test = (connection.execute(split("nlupp", p)).fetchall() for p in ("train", "test"))
    sets = MultiLabelBinarizer().fit([row.label for row in train + test])
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(LinearSVC()))
    peer.fit([row.body for row in train], sets.transform([row.label for row in train]))
    Fit(split("nlupp", "train"), None, "linear").store(connection)
    query = "SELECT coalesce(nnmf.labels(model, %s::text), '{}') FROM fitted"
    ours = sets.transform([value(connection, query, row.body) for row in test])
    theirs, truth = peer.predict([r.body for r in test]), sets.transform([r.label for r in test])
    return f1_score(truth, theirs, average="micro"), f1_score(truth, ours, average="micro")


def routing() -> None:
    with connect() as connection:
        known = _labelled(connection, split("banking77", "train"))
        texts, labels = _labelled(connection, split("banking77", "test"))
        peer = _svm().fit(*known)
        margins = peer.decision_function(texts).max(axis=1)
        strangers = peer.decision_function(_labelled(connection, "TABLE stackoverflow")[0])
        Fit(split("banking77", "train"), None, "linear").store(connection)
        megabytes = value(connection, "SELECT pg_column_size(model) FROM fitted") / 1e6
        shares, right = predictions(connection, "banking77", split("banking77", "test"))
        outsiders, _ = predictions(connection, "stackoverflow", "stackoverflow")
        their_f1, f1 = _label_sets(connection)

    is_ours = np.arange(len(shares) + len(outsiders)) < len(shares)
    auc = roc_auc_score(is_ours, np.concatenate([shares, outsiders]))
    their_auc = roc_auc_score(is_ours, np.concatenate([margins, strangers.max(axis=1)]))
    routed, their_routed = _routed(shares, right), _routed(margins, peer.predict(texts) == labels)
    calibration = calibration_error(shares, right)
    require(routed >= 0.9, "90% routed at 95% precision")
    require(calibration <= 0.04, "a calibration error of at most 0.04")
    require(auc >= 0.93, "an AUC of 0.93 against outsiders")
    require(megabytes <= 5, "a router of at most 5 MB")
    require(f1 >= 0.86, "an F1 of 0.86 on nlupp")
    table(
        "A router for banking77, and sets of labels",
        ["measure", "SVM", "linear"],
        [
            ["routed at 95% precision", f"{their_routed:.1%}", f"{routed:.1%}"],
            ["calibration error", "", f"{calibration:.3f}"],
            ["AUC against stackoverflow titles", f"{their_auc:.3f}", f"{auc:.3f}"],
            ["the model's size", "", f"{megabytes:.1f} MB"],
            ["micro-averaged F1 on nlupp", f"{their_f1:.3f}", f"{f1:.3f}"],
        ],
    )


def growth() -> None:
    rows = []
    with connect() as connection:
        for name, (data, _) in SPLITS.items():
            fit = Fit(split(data, "train"), None, "linear")
            fits = fit, replace(fit, source="tenfold")
            connection.execute("ALTER ROLE CURRENT_USER SET nnmf.max_memory = '8GB'")
            connection.execute("SET nnmf.max_memory = '8GB'")
            with tenfold(connection, fit.source):
                costs = [[timed(lambda: f.info(connection))[0], f.added_megabytes()] for f in fits]
            connection.execute("ALTER ROLE CURRENT_USER RESET ALL")
            small, large = costs
            ratios = np.divide(large, small)
            require(max(ratios) <= 12, f"at most 12 times the cost on 10 times {name}")
            rows.append([name, *(f"{figure:.1f}" for figure in [*large, *ratios])])
    header = ["data", "s", "added MB", "× time", "× memory"]
    table("A fit by linear with ten copies of every row", header, rows)
