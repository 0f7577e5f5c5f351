"""Recommending films, and the cost of a search through features or samples."""

from typing import Any

import numpy as np
import scipy.sparse
from sklearn.decomposition import NMF

from bench_limits import bandwidth
from database import Fit, connect, value
from report import require, table, timed

RANK, TOP, MANY, CALLS = 20, 10, 100_000, 300
WATCHED = "SELECT person, film AS feature FROM ratings WHERE split = 'train'"
TOP_TEN = f"""SELECT person, feature::int FROM fitted, watched,
              nnmf.recommend(model, films, {TOP})"""


def precision_at_top(connection: Any, suggested: Any) -> float:
    tests = set(connection.execute("SELECT person, film FROM ratings WHERE split = 'test'"))
    return len(tests & set(suggested)) / (TOP * len({person for person, _ in tests}))


def _ranked_by(connection: Any, name: str, scores: str) -> list[str]:
    """The query gives a person, a film and its score."""
    query = f"""SELECT person, film FROM (
                    SELECT *, row_number() OVER (PARTITION BY person ORDER BY score DESC, film) n
                    FROM ({scores}) s (person, film, score)
                    WHERE NOT EXISTS (SELECT FROM ({WATCHED}) w
                                      WHERE (w.person, w.feature) = (s.person, s.film))
                ) ranked WHERE n <= {TOP}"""
    return [name, f"{precision_at_top(connection, connection.execute(query)):.3f}", ""]


def _other_rankings(connection: Any) -> list[list[str]]:
    popularity = f"""SELECT person, feature, count FROM watched,
                     (SELECT feature, count(*) FROM ({WATCHED}) w GROUP BY 1) films"""
    connection.execute(f"CREATE TEMP VIEW rated AS {WATCHED.replace(' FROM', ', stars FROM')}")
    Fit("rated", RANK, None, {"missing": "absent"}).store(connection)
    stars = """SELECT id, feature::int, sum(weight * score)
               FROM fitted, nnmf.scores_as(model, 'rated', NULL::int)
               JOIN nnmf.basis(model) USING (component) GROUP BY 1, 2"""
    return [
        _ranked_by(connection, "popularity", popularity),
        _ranked_by(connection, "predicted stars", stars),
    ]


def _films(connection: Any) -> list[list[str]]:
    Fit(WATCHED, RANK).store(connection)
    connection.execute(
        f"""CREATE TEMP TABLE watched AS
            SELECT person, array_agg(feature::text) AS films FROM ({WATCHED}) w GROUP BY 1"""
    )
    people, films = np.array(connection.execute(WATCHED).fetchall()).T
    seen = scipy.sparse.csr_matrix((np.ones(len(films)), (people - 1, films)))
    peer = NMF(RANK, random_state=0).fit(seen)

    def theirs() -> Any:
        scores = peer.transform(seen) @ peer.components_
        scores[seen.nonzero()] = 0
        return np.argpartition(-scores, TOP)[:, :TOP]

    rows, best = connection.execute(TOP_TEN).fetchall(), theirs()

    # Each side leaves its result where it made it. They take turns, against slow spells.
    works = (lambda: value(connection, f"SELECT count(*) FROM ({TOP_TEN}) t"), theirs)
    seconds, their_seconds = np.median([[timed(w)[0] for w in works] for _ in range(25)], axis=0)
    precision = precision_at_top(connection, rows)
    their_rows = {(person + 1, film) for person, row in enumerate(best) for film in row}
    require(precision >= 0.46, "a precision at 10 of 0.46 on movielens")
    require(seconds <= their_seconds, "the top 10 for all people in scikit-learn's time")
    their_precision = precision_at_top(connection, their_rows)
    return [
        ["nnmf", f"{precision:.3f}", f"{1000 * seconds:.1f}"],
        ["scikit-learn", f"{their_precision:.3f}", f"{1000 * their_seconds:.1f}"],
    ]


def _search(connection: Any, function: str, fit: Fit, sample: str, one_pass: float) -> list[str]:
    fit.with_options(tolerance=0.01).store(connection)
    query = f"""SELECT count(*) FROM fitted, generate_series(1, {CALLS}) i,
                nnmf.{function}(model, {sample})"""
    seconds = timed(lambda: value(connection, query), 5)[0] / CALLS
    require(seconds <= 2 * one_pass, f"{function} within twice one pass")
    return [function, f"{1000 * seconds:.3f}", f"{1000 * one_pass:.3f}"]


def recommending() -> None:
    # A call has one thread, and the numbers are double precision to the user.
    one_pass = 8 * RANK * MANY / bandwidth(1)
    terms = f"""SELECT abs(hashint4(i * 9 + j) % 5000) AS id, i AS feature
                FROM generate_series(1, {MANY}) i, generate_series(1, 8) j"""
    points = f"""SELECT i, ARRAY(SELECT (hashint4(i * 50 + j) & 1023) ^ 3
                                FROM generate_series(1, 40) j) FROM generate_series(1, {MANY}) i"""
    keywords = "ARRAY(SELECT (i * j)::text FROM generate_series(1, 30) j)"
    point = "ARRAY(SELECT (hashint4(i * j) & 1023) ^ 3 FROM generate_series(1, 40) j)"
    with connect() as connection:
        connection.execute("SET jit = off")
        films = _films(connection) + _other_rankings(connection)
        searches = [
            _search(connection, "recommend", Fit(terms, RANK), keywords, one_pass),
            _search(connection, "neighbors", Fit(points, RANK, None, {"neighbors": 10}), point,
                    one_pass),
        ]
    header = ["by", "precision at 10", "ms for 943 people"]
    table(f"Films on movielens at rank {RANK}", header, films)
    header = ["function", "ms a call", "ms for one pass over the numbers"]
    table(f"A search through {MANY:,} features or samples at rank {RANK}", header, searches)


def by_default() -> None:
    """Play counts and stars as they are, with no weighting or penalty given."""
    plays = "SELECT person, film AS feature, stars FROM plays WHERE split = 'train'"
    stars = plays.replace("plays", "ratings")
    with connect() as connection:
        Fit(plays, RANK).store(connection)
        precision = value(
            connection,
            f"""WITH tests AS (SELECT person, film FROM plays WHERE split = 'test')
                SELECT count(*)::float8 / {TOP} / (SELECT count(DISTINCT person) FROM tests)
                FROM (SELECT person, r.feature::int AS film
                      FROM fitted, (SELECT person, jsonb_object_agg(feature, stars) AS heard
                                    FROM ({plays}) p GROUP BY 1) people,
                           nnmf.recommend(model, heard, {TOP}) r) suggested
                JOIN tests USING (person, film)""",
        )
        Fit(stars, 10, None, {"missing": "absent"}).store(connection)
        error = value(
            connection,
            """WITH w AS MATERIALIZED (SELECT feature::int AS film, component, weight
                                       FROM fitted, nnmf.basis(model)),
                    h AS MATERIALIZED (SELECT s.* FROM fitted, nnmf.scores_as(model, %s, 0) s)
               SELECT sqrt(avg(miss ^ 2))
               FROM (SELECT stars - coalesce(sum(weight * score), 0) AS miss
                     FROM ratings JOIN h ON id = person LEFT JOIN w USING (film, component)
                     WHERE split = 'test' GROUP BY person, film, stars) misses""",
            stars,
        )
    require(precision >= 0.14, "a precision at 10 of 0.14 on lastfm")
    require(error <= 1, "an RMSE of 1 on movielens")
    rows = [
        [f"lastfm at rank {RANK}", "precision at 10", f"{precision:.3f}"],
        ["movielens at rank 10", "RMSE of stars", f"{error:.3f}"],
    ]
    table("Play counts and stars, with default options", ["data", "measure", "nnmf"], rows)
