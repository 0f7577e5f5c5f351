"""Topics from text: their quality, and the time against scikit-learn's pipeline."""

from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

from database import NEWS, Fit, connect, read_texts, stored_matrix, value
from report import require, table, timed


def speed() -> None:
    fit = Fit(NEWS, 20)
    with connect() as connection:
        texts = read_texts(connection, "news")
        vectorizing, matrix = timed(lambda: TfidfVectorizer().fit_transform(texts), 3)
        factorizing, _ = timed(lambda: NMF(20, random_state=0).fit(matrix))
        whole, _ = timed(lambda: fit.info(connection), 7)
        reading = fit.phases(connection, 7)["reading"]
        pairing, _ = timed(lambda: TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts), 3)
        reading_pairs = fit.with_options(ngrams=2).phases(connection)["reading"]
    megabytes = fit.added_megabytes()
    steps = [
        ("text to matrix", vectorizing, reading, 11),
        ("the same with pairs", pairing, reading_pairs, 10),
        ("whole fit", vectorizing + factorizing, whole, 5),
    ]
    for name, theirs, ours, target in steps:
        require(theirs >= target * ours, f"{target} times on 20news, {name}")
    require(megabytes <= 100, "100 MB on 20news")
    table(
        f"20news at rank 20, against TfidfVectorizer and NMF; our fit adds {megabytes:.0f} MB",
        ["step", "their s", "our s", "ratio"],
        [[name, f"{a:.2f}", f"{b:.3f}", f"{a / b:.1f}"] for name, a, b, _ in steps],
    )


def _show_topics(connection: Any, title: str) -> None:
    topics = connection.execute("SELECT c.* FROM fitted, nnmf.components(model) c")
    rows = [[row.component, f"{row.share:.3f}", " ".join(row.top_features)] for row in topics]
    table(title, ["topic", "share", "words"], rows)


def _weight_gap(connection: Any, weighting: str) -> float:
    source = "SELECT doc_id, body FROM medline"
    Fit(source, 1, options={"weighting": "none"}).store(connection)
    counts = stored_matrix(connection, "medline")
    Fit(source, 1, options={"weighting": weighting}).store(connection)
    theirs = TfidfTransformer(sublinear_tf=weighting == "log_tfidf").fit_transform(counts)
    return float(np.abs(stored_matrix(connection, "medline") - theirs).max())


def quality() -> None:
    with connect() as connection:
        Fit(NEWS, 20).store(connection)
        agreement = "SELECT nnmf.nmi(nnmf.assign(model, body), label) FROM fitted, news"
        nmi = value(connection, agreement)
        _show_topics(connection, f"20news at rank 20: NMI {nmi:.3f} with the newsgroups")
        require(nmi >= 0.45, "an NMI of 0.45 on 20news")

        Fit("SELECT doc_id, body FROM gnad_de", 20, None, {"language": "german"}).store(connection)
        stop_words = value(
            connection,
            """SELECT count(*) FROM fitted, nnmf.components(model), unnest(top_features) word
               WHERE ts_lexize('german_stem', word) = '{}'""",
        )
        _show_topics(connection, f"gnad_de at rank 20: {stop_words} stop words")
        require(stop_words == 0, "no stop word among the topics of gnad_de")

        gaps = {name: _weight_gap(connection, name) for name in ("tfidf", "log_tfidf")}
        rows = [[name, f"{gap:.1e}"] for name, gap in gaps.items()]
        table("medline against TfidfTransformer", ["weighting", "largest difference"], rows)
        require(max(gaps.values()) <= 1e-6, "the weights of TfidfTransformer")
