"""The default router: text that is none of its labels, updates and scans."""

import random
import statistics
from dataclasses import replace
from typing import Any

import numpy as np

from bench_classify import calibration_error, predictions
from database import Fit, connect, split, tenfold, value
from report import require, table, timed

SURE = 0.9


def _with_labels(connection: Any, source: str, labels: list[str], wanted: bool) -> str:
    listed = value(connection, "SELECT quote_literal(%s::text[])", labels)
    return f"{source} AND (label = ANY ({listed}::text[])) = {wanted}"


def _draw(connection: Any, data: str, other: str, count: int, seed: int) -> list[float]:
    query = f"SELECT array_agg(DISTINCT label ORDER BY label) FROM {data} WHERE label IS NOT NULL"
    labels = random.Random(seed).sample(value(connection, query), count)
    Fit(_with_labels(connection, split(data, "train"), labels, True), None).store(connection)
    tests = split(data, "test")
    own, right = predictions(connection, data, _with_labels(connection, tests, labels, True))
    others, _ = predictions(connection, data, _with_labels(connection, tests, labels, False))
    foreign, _ = predictions(connection, other, split(other, "test"))
    sure = [float(np.mean(shares >= SURE)) for shares in (own, others, foreign)]
    return [*sure, calibration_error(own, right)]


def strangers() -> None:
    rows, everything = [], []
    with connect() as connection:
        for data, other in ("banking77", "clinc"), ("clinc", "banking77"):
            for count in 3, 10, 40:
                draws = [_draw(connection, data, other, count, seed) for seed in range(3)]
                rows.append([data, count, *(f"{x:.3f}" for x in np.mean(draws, axis=0))])
                everything += draws
    own, others, foreign, calibration = means = np.mean(everything, axis=0)
    require(own >= 0.88, "a share of 0.9 for 88% of a router's own rows")
    require(others <= 0.18, "a share of 0.9 for at most 18% of other labels' rows")
    require(foreign <= 0.05, "a share of 0.9 for at most 5% of foreign rows")
    require(calibration <= 0.04, "a calibration error of at most 0.04 on own rows")
    table(
        f"The part of the test rows that get a share of {SURE}",
        ["data", "labels", "own", "other labels", "other corpus", "calibration error"],
        [*rows, ["mean", "", *(f"{x:.3f}" for x in means)]],
    )


def _test(connection: Any, data: str) -> tuple[float, float]:
    shares, right = predictions(connection, data, split(data, "test"))
    return 1 - float(np.mean(right)), calibration_error(shares, right)


def _after_updates(connection: Any, data: str, half: str, order: str) -> tuple[float, float]:
    """Learns the second half in ten parts, which follow each other in this order."""
    train = split(data, "train")
    Fit(f"{train} AND {half}", None).store(connection)
    for part in range(1, 11):
        batch = f"""SELECT doc_id, label, body
                    FROM (SELECT *, ntile(10) OVER (ORDER BY {order}, doc_id) AS part
                          FROM ({train} AND NOT {half}) rest) dealt
                    WHERE part = {part}"""
        connection.execute("UPDATE fitted SET model = nnmf.update(model, %s)", [batch])
    return _test(connection, data)


def _learn_by_halves(connection: Any, data: str, bit: int) -> list[float]:
    half = f"hashint4(doc_id) & {1 << bit} = 0"
    Fit(f"{split(data, 'train')} AND {half}", None).store(connection)
    figures = list(_test(connection, data))
    for order in "label", "hashint4(-doc_id)":
        figures += _after_updates(connection, data, half, order)
    return figures


def _update_beside_refresh(connection: Any) -> tuple[float, float]:
    some = "SELECT * FROM tenfold WHERE hashint4(doc_id) % 50 = 0"
    with tenfold(connection, split("banking77", "train")):
        connection.execute("SELECT nnmf.create_model('router', 'tenfold')")
        update = timed(lambda: value(connection, "SELECT nnmf.update_model('router', %s)", some), 5)
        refresh = timed(lambda: value(connection, "SELECT nnmf.refresh('router')"), 3)
        connection.execute("DROP TABLE router")
    return update[0], refresh[0]


def updates() -> None:
    rows = []
    with connect() as connection:
        for data in "banking77", "massive_en":
            runs = np.mean([_learn_by_halves(connection, data, bit) for bit in range(5)], axis=0)
            half, _, by_label, sorted_calibration, mixed, calibration = runs
            megabytes = value(connection, "SELECT pg_column_size(model) FROM fitted") / 1e6
            Fit(split(data, "train"), None).store(connection)
            whole, _ = _test(connection, data)
            require(half - mixed >= 0.7 * (half - whole), f"updates close 70% of the gap on {data}")
            require(calibration <= 0.04, f"calibration within 0.04 after updates of {data}")
            errors = [f"{error:.1%}" for error in (half, mixed, by_label, whole)]
            rows.append([data, *errors, f"{calibration:.3f}, {sorted_calibration:.3f}",
                         f"{megabytes:.1f}"])
        update, refresh = _update_beside_refresh(connection)
    require(5 * update <= refresh, "an update in a fifth of a refresh's time")
    table(
        f"Errors of a router, over five halvings. With ten copies of banking77, an update by 2% "
        f"takes {update:.2f} s, and a refresh {refresh:.2f} s",
        ["data", "half", "ten updates", "the same, by label", "all", "calibration", "MB"],
        rows,
    )


def scan() -> None:
    rows = []
    in_memory = Fit(split("news", "train"), None, None, {"max_features": 100000})
    by_scan = in_memory.with_options(execution="scan")
    with connect() as connection:
        for name, fit, limit in ("in memory", in_memory, "2GB"), ("scan", by_scan, "192MB"):
            connection.execute(f"SET nnmf.max_memory = '{limit}'")
            seconds, _ = timed(lambda: fit.store(connection))
            connection.execute("RESET nnmf.max_memory")
            steps = value(connection, "SELECT iterations FROM fitted, nnmf.info(model)")
            rows.append([name, limit, *_test(connection, "news"), steps, seconds])
        connection.execute("ALTER ROLE CURRENT_USER SET nnmf.max_memory = '192MB'")
        by_scan = by_scan.with_options(max_iterations=2)
        with tenfold(connection, by_scan.source):
            sizes = [f.added_megabytes() for f in (by_scan, replace(by_scan, source="tenfold"))]
        connection.execute("ALTER ROLE CURRENT_USER RESET ALL")
    require(rows[1][2] <= rows[0][2] + 0.01, "a scan within a point of the fit in memory")
    require(max(sizes) <= 1.2 * statistics.mean(sizes), "a scan's memory does not grow")
    table(
        f"A router for 20news. The scan adds {sizes[0]:.0f} MB, and {sizes[1]:.0f} with ten copies",
        ["fit", "max_memory", "errors", "calibration error", "iterations", "s"],
        [[*row[:2], f"{row[2]:.1%}", f"{row[3]:.3f}", row[4], f"{row[5]:.1f}"] for row in rows],
    )
