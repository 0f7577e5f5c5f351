"""Scoring posts with a model of 20news at rank 20."""

import statistics
from collections.abc import Callable
from typing import Any

from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import TfidfVectorizer

from database import NEWS, connect, read_texts, value
from report import require, table, timed

ASSIGN = "SELECT nnmf.assign(nnmf.load('topics'), %s::text)"


def _median_seconds(score: Callable[[str], Any], posts: list[str]) -> float:
    return statistics.median(timed(lambda: score(post))[0] for post in posts)


def _connect_and_ask(query: str, post: str) -> None:
    with connect() as connection:
        value(connection, query, post)


def scoring() -> None:
    with connect() as connection:
        texts = read_texts(connection, "news")
        posts = texts[::50]
        # These settings leave the peer a vocabulary of about our size.
        vectorizer = TfidfVectorizer(min_df=2, stop_words="english", sublinear_tf=True)
        peer = NMF(20, random_state=0).fit(vectorizer.fit_transform(texts))
        connection.execute("SELECT nnmf.create_model('topics', %s, 20)", [NEWS])
        _median_seconds(lambda post: value(connection, ASSIGN, post), texts[1::10])

        def transform(batch: list[str]) -> Any:
            return peer.transform(vectorizer.transform(batch))

        scores = "SELECT count(*) FROM nnmf.scores(nnmf.load('topics'), %s)"
        cases = {
            "assign of one post, as a statement of its own": (
                _median_seconds(lambda post: value(connection, ASSIGN, post), posts),
                _median_seconds(lambda post: transform([post]), posts),
                100,
            ),
            "scores of all posts": (
                timed(lambda: value(connection, scores, NEWS), 5)[0],
                timed(lambda: transform(texts), 3)[0],
                4,
            ),
            "a connection and its first assign, against one and a trivial query": (
                _median_seconds(lambda post: _connect_and_ask(ASSIGN, post), posts[:100]),
                _median_seconds(lambda post: _connect_and_ask("SELECT %s", post), posts[:100]),
                0.5,
            ),
        }
        connection.execute("DROP TABLE topics")

    rows = []
    for name, (ours, other, target) in cases.items():
        require(other >= target * ours, f"{target} times on {name}")
        rows.append([name, f"{1000 * ours:.3f}", f"{1000 * other:.1f}", f"{other / ours:.2f}"])
    header = ["what", "nnmf ms", "other ms", "ratio"]
    table("Scoring, against TfidfVectorizer and NMF.transform", header, rows)
