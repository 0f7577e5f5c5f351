"""Where a fit's time goes, how it grows, and how far it is from what the machine can do."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from database import FITS, NEWS, Fit, connect, tenfold, value
from report import in_turns, require, table, timed

PHASES = ("reading", "starting", "solving", "projecting")
TENFOLD = {"20news, 20": NEWS, "tdt2, 30": "SELECT * FROM tdt2"}


def _gemm_rate(precision: Any = np.float32) -> float:
    square = np.ones((3000, 3000), dtype=precision)
    return 2 * 3000**3 / timed(lambda: square @ square, 7)[0]


def bandwidth(n_threads: int) -> float:
    parts = [np.ones(1 << 27, dtype=np.float32) for _ in range(n_threads)]
    with ThreadPoolExecutor(len(parts)) as threads:
        seconds, _ = timed(lambda: list(threads.map(np.max, parts)), 7)
    return sum(int(part.nbytes) for part in parts) / seconds


def _bare_scan(connection: Any, source: str) -> float:
    """One process that fetches and decompresses every value."""
    queries = {
        "tdt2": "SELECT count(count) FROM tdt2",
        FITS["20news, 20"].source: "SELECT count(body || '') FROM news",
    }
    query = queries.get(source, f"SELECT count(cardinality(pixels)) FROM {source}")
    with connection.transaction():
        connection.execute("SET LOCAL max_parallel_workers_per_gather = 0")
        return timed(lambda: value(connection, query), 5)[0]


def profile() -> None:
    flops, memory_rate = _gemm_rate(), bandwidth(len(os.sched_getaffinity(0)))
    rows = []
    with connect() as connection:
        for name, fit in FITS.items():
            phases, info = fit.phases(connection), fit.info(connection)
            megabytes = fit.added_megabytes()
            if info.kind == "dense":
                rate = 4 * info.rank * info.n_samples * info.n_features / phases["iteration"]
                limit = f"{rate / flops:.0%} of sgemm"
            else:
                rate = 2 * info.n_nonzeros * (8 + 4 * info.rank) / phases["iteration"]
                limit = f"{rate / memory_rate:.0%} of bandwidth"
            scans = phases["reading"] / _bare_scan(connection, fit.source)
            require(fit.source != "tdt2" or megabytes <= 150, "150 MB on tdt2")
            rows.append(
                [name, *(f"{1000 * phases[phase]:.0f}" for phase in PHASES), info.iterations]
                + [limit, f"{scans:.1f}", f"{megabytes:.0f}"]
            )
    table(
        f"Milliseconds by phase; sgemm does {flops / 1e9:.0f} GFLOP/s, "
        f"and memory gives {memory_rate / 1e9:.0f} GB/s",
        ["data, rank", *PHASES, "iterations", "an iteration", "reading / scan", "added MB"],
        rows,
    )


def voting() -> None:
    """The whole call counts, with its fits. Scores are in double precision, and so is the gemm."""
    count, rows, flops = 100_000, [], _gemm_rate(np.float64)
    with connect() as connection:
        connection.execute(
            f"""CREATE TEMP TABLE voters AS
                SELECT row_number() OVER () AS id, label, a.body || ' ' || b.body AS body
                FROM banking77 a, generate_series(1, 8) n, LATERAL (
                    SELECT (13 * n * a.doc_id + n) % 13000 + 1 AS other) o
                JOIN (SELECT doc_id AS other, body FROM banking77) b USING (other) LIMIT {count}"""
        )
        for rank, fit in (20, Fit("voters", 20)), (77, Fit("voters", None, "centroid")):
            fit.store(connection)
            folds = f"nnmf.cross_validate('voters', {fit.rank or 'NULL'}, neighbors => '{{10}}')"
            # Five folds compare each sample with four fifths of all, once for each metric.
            calls = {"predict": ("fitted, nnmf.predict(model, 'voters')", 1.0)}
            calls["cross_validate"] = folds, 2 * 0.8
            for name, (call, rounds) in calls.items():
                seconds, _ = timed(lambda: value(connection, f"SELECT count(*) FROM {call}"))
                part = 2 * rank * rounds * count**2 / seconds / flops
                require(part >= 0.5, f"{name} at rank {rank} at half of dgemm")
                rows.append([name, rank, f"{seconds:.1f}", f"{part:.0%}"])
    title = f"Votes of {count:,} samples on as many; dgemm does {flops / 1e9:.0f} GFLOP/s"
    table(title, ["function", "rank", "s", "of dgemm"], rows)


def threads() -> None:
    """Whole fits. By Amdahl's law, a ratio of r leaves 2 / r - 1 of one thread's time serial."""
    rows = []
    with connect() as single, connect() as double:
        single.execute("SET nnmf.threads = 1")
        double.execute("SET nnmf.threads = 2")
        for name, fit in FITS.items():
            works = [partial(fit.info, single), partial(fit.info, double)]
            one, two = in_turns(works, 7 if fit.rank == 100 else 21)
            require(name != "20news, 20" or one >= 1.8 * two, "1.8 times as fast on two threads")
            serial = max(0, 2 * two - one)
            rows.append([name, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}", f"{serial:.3f}"])
    table("Whole fits", ["data, rank", "1 thread s", "2 threads s", "ratio", "serial s"], rows)


def growth() -> None:
    rows = []
    with connect() as connection:
        for name, query in TENFOLD.items():
            fits = FITS[name], replace(FITS[name], source="tenfold")
            with tenfold(connection, query):
                small, large = (f.phases(connection) | {"MB": f.added_megabytes()} for f in fits)
                info = fits[1].info(connection)

            ratios = {key: large[key] / small[key] for key in ("iteration", "reading", "MB")}
            # Stricter than need be: it leaves no room for the vocabulary.
            items = info.n_features + info.n_samples
            bound = 32 * (info.n_nonzeros + info.rank * items) / 1e6 + 64
            for key, ratio in ratios.items():
                require(ratio <= 12, f"at most 12 times the {key} on 10 times {name}")
            require(large["MB"] <= bound, f"the bound on memory on 10 times {name}")
            figures = [f"{ratio:.1f}" for ratio in ratios.values()]
            rows.append([name, *figures, f"{large['MB']:.0f}", f"{bound:.0f}"])
    header = ["data, rank", "× iteration", "× reading", "× memory", "added MB", "bound MB"]
    table("Growth with ten copies of every row", header, rows)
