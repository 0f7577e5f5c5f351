"""Learning new rows without the old ones, and finding what is new in them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.optimize import nnls

from bench_topics import CORPORA, corpus_fit, stored_nmi
from database import NEWS, Fit, connect, split, stored_matrix, tenfold, value
from report import require, table, timed

UPDATES = 25
TRIALS = 20


def _part(source: str, condition: str) -> str:
    """Rows by a number from 0 to 49 that does not follow their labels."""
    return f"SELECT * FROM ({source}) s WHERE abs(hashint4(doc_id) % 50) {condition}"


def _fit_half(connection: Any, fit: Fit) -> None:
    replace(fit, source=_part(fit.source, f">= {UPDATES}")).store(connection)


def _update_rest(connection: Any, fit: Fit) -> None:
    for part in range(UPDATES):
        source = _part(fit.source, f"= {part}")
        connection.execute("UPDATE fitted SET model = nnmf.update(model, %s)", [source])


def _captured(connection: Any, documents: Any, features: list[str]) -> float:
    """How much of these documents' squared norm the stored basis explains."""
    rows = {feature: row for row, feature in enumerate(features)}
    weights = connection.execute("SELECT b.* FROM fitted, nnmf.basis(model) b").fetchall()
    basis = np.zeros((len(rows) + 1, max(each.component for each in weights)))
    for each in weights:
        basis[rows.get(each.feature, -1), each.component - 1] = each.weight

    # Least squares on the basis is least squares on the root of its Gram matrix.
    root = np.linalg.cholesky(basis.T @ basis).T
    targets = np.linalg.solve(root.T, (documents @ basis[:-1]).T).T
    return sum(float(target @ target - nnls(root, target)[1] ** 2) for target in targets)


def _error(connection: Any, data: str) -> float:
    query = "SELECT 1 - recall FROM fitted, nnmf.evaluate(model, %s) WHERE label IS NULL"
    return float(value(connection, query, split(data, "test")))


def _learning(connection: Any, name: str) -> list[str]:
    data = CORPORA[name][0]
    corpus_fit(connection, name, "hals").store(connection)
    documents = stored_matrix(connection, data)
    query = "SELECT feature FROM fitted, nnmf.vocabulary(model)"
    features = sorted(row.feature for row in connection.execute(query))
    cases: tuple[tuple[Fit, Callable[[Any, str], float]], ...] = (
        (corpus_fit(connection, name, "mixture"), stored_nmi),
        (corpus_fit(connection, name, "hals"), lambda c, _: _captured(c, documents, features)),
        (Fit(split(data, "train"), None, "centroid"), _error),
    )
    figures = []
    for fit, measure in cases:
        fit.store(connection)
        whole = measure(connection, data)
        _fit_half(connection, fit)
        half = measure(connection, data)
        _update_rest(connection, fit)
        figures.append((half, measure(connection, data), whole))
    nmi, captured, error = figures
    require(nmi[1] >= nmi[0], f"no fall of a mixture's NMI on {name}")
    require(captured[1] >= 0.98 * captured[2], f"98% captured by hals on {name}")
    require(error[1] <= error[2] + 0.01, f"centroids within a point on {name}")
    return [
        name,
        ", ".join(f"{figure:.3f}" for figure in nmi),
        ", ".join(f"{figure / captured[2]:.1%}" for figure in captured),
        ", ".join(f"{figure:.1%}" for figure in error),
    ]


def _cost(connection: Any, method: str) -> list[str]:
    connection.execute("SELECT nnmf.create_model('m', 'tenfold', 20, %s)", [method])
    connection.execute(f"CREATE TABLE more AS {NEWS} WHERE doc_id % 5 = 0")
    refreshing, _ = timed(lambda: connection.execute("SELECT nnmf.refresh('m')"), 3)
    updating, _ = timed(lambda: connection.execute("SELECT nnmf.update_model('m', 'more')"), 5)
    connection.execute("DROP TABLE m, more")
    require(10 * updating <= refreshing, f"an update by {method} in a tenth of a refresh")
    return [method, f"{refreshing:.2f}", f"{updating:.3f}", f"{updating / refreshing:.3f}"]


def updates() -> None:
    with connect() as connection:
        rows = [_learning(connection, name) for name in ("20news", "banking77")]
        with tenfold(connection, NEWS):
            costs = [_cost(connection, method) for method in ("mixture", "hals")]
    header = ["data", "mixture: NMI", "hals: captured", "centroid: error"]
    table(f"A fit of half, after {UPDATES} updates with the rest, and a fit of all", header, rows)
    header = ["method", "refresh s", "update s", "ratio"]
    table("Ten copies of 20news at rank 20, and 2% more", header, costs)


def _trial(connection: Any, data: str, trial: int) -> tuple[bool, bool]:
    """Whether an unseen label is found, and whether all is quiet without it."""
    query = f"SELECT label FROM {data} GROUP BY 1 ORDER BY md5(label) OFFSET %s LIMIT 1"
    label = value(connection, query, trial)
    connection.execute(
        f"""CREATE TEMP TABLE drawn AS SELECT doc_id, body, label = %s AS is_unseen,
                row_number() OVER (PARTITION BY label = %s ORDER BY md5(doc_id || %s)) AS place
            FROM {data}""",
        [label] * 3,
    )
    n_unseen = min(100, value(connection, "SELECT count(*) FROM drawn WHERE is_unseen"))
    rows = "SELECT doc_id, body FROM drawn WHERE "
    Fit(f"{rows} NOT is_unseen AND place > 1000", 30, "mixture").store(connection)
    emerging = "SELECT example_ids FROM fitted, nnmf.emerging(model, %s)"
    mixed = f"{rows} place <= CASE WHEN is_unseen THEN {n_unseen} ELSE {9 * n_unseen} END"
    first = connection.execute(emerging, [mixed]).fetchone()
    query = "SELECT avg(is_unseen::int) > 0.5 FROM drawn WHERE doc_id::text = ANY (%s)"
    is_found = bool(first and value(connection, query, first.example_ids))
    usual = connection.execute(emerging, [f"{rows} NOT is_unseen AND place <= 1000"]).fetchall()
    connection.execute("DROP TABLE drawn")
    return is_found, not usual


def emerging() -> None:
    rows = []
    with connect() as connection:
        for data in "banking77", "stackoverflow":
            trials = [_trial(connection, data, trial) for trial in range(TRIALS)]
            found, quiet = (sum(each) for each in zip(*trials))
            require(found >= 16, f"an unseen label found in 16 trials on {data}")
            require(quiet >= 18, f"no theme in 18 trials with nothing new on {data}")
            rows.append([data, found, quiet])
    header = ["data", "an unseen label comes first", "no rows without it"]
    table(f"Emerging themes in about 1,000 new rows, of {TRIALS} trials", header, rows)
