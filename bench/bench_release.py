"""Today's code beside the last release, which has a server of its own with the same tables."""

import os
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from database import FITS, NEWS, Fit, connect, copy_out, pass_starts, split, tenfold
from generated import TOPICS, generate_documents, generate_labels
from report import in_turns, require, table

HEADER = ["release s", "today s", "ratio"]


@contextmanager
def _servers() -> Iterator[list[Any]]:
    with connect(os.environ["NNMF_RELEASE_HOST"]) as release, connect() as today:
        yield [release, today]


def _race(servers: list[Any], fit: Fit, rounds: int) -> tuple[float, list[str]]:
    theirs, ours = in_turns([partial(fit.info, server) for server in servers], rounds)
    return theirs / ours, [f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.2f}"]


def _error_ratio(release: Any, today: Any, fit: Fit) -> float:
    """The release reads text in another way, so it gets today's matrix as a term table."""
    same = fit
    if fit.source == NEWS:
        today.execute("DROP TABLE IF EXISTS weighted")
        fit.store(today)
        today.execute(
            """CREATE TABLE weighted AS
               SELECT doc_id, feature, weight FROM fitted, news, nnmf.features(model, body)"""
        )
        release.execute("DROP TABLE IF EXISTS pg_temp.weighted")
        release.execute("CREATE TEMP TABLE weighted (doc_id int, feature text, weight float8)")
        with release.cursor().copy("COPY weighted FROM STDIN") as copy:
            copy.write(copy_out("TABLE weighted", "text"))
        today.execute("DROP TABLE weighted")
        same = Fit("weighted", fit.rank, options={"weighting": "none"})
    return float(fit.info(today).error / same.info(release).error)


def hals() -> None:
    rows, ratios = [], []
    with _servers() as servers:
        for name, fit in FITS.items():
            ratio, cells = _race(servers, fit, 7 if fit.rank == 100 else 21)
            errors = _error_ratio(servers[0], servers[1], fit)
            require(ratio > 1, f"faster than the release on {name}")
            require(errors <= 1.002, f"at most 1.002 of the release's error on {name}")
            ratios.append(ratio)
            rows.append([name, *cells, f"{errors:.4f}"])
        reading, cells = _race(servers, Fit(NEWS, 1, options={"max_iterations": 1}), 21)
    mean = statistics.geometric_mean(ratios)
    require(mean >= 1.6, "1.6 times the release's speed, by geometric mean")
    require(reading >= 1 / 1.1, "reading 20news in 1.1 times the release's time")
    table(
        f"hals beside the last release: {mean:.2f} times as fast, by geometric mean",
        ["data, rank", *HEADER, "error, of the release's"],
        [*rows, ["reading 20news", *cells, ""]],
    )


def classifiers() -> None:
    posts = Fit(split("news", "train"), None, "linear")
    with _servers() as servers:
        for server in servers:
            generate_labels(server, "labels_400", 400)
        today = servers[1]
        generate_labels(today, "labels_1000", 1000)
        linear, linear_cells = _race(servers, posts, 7)
        centroid, centroid_cells = _race(servers, Fit("labels_400", None, "centroid"), 7)
        many = [Fit("labels_1000", None, method) for method in ("linear", "centroid")]
        by_linear, by_centroid = in_turns([partial(fit.info, today) for fit in many], 3)
        with tenfold(today, posts.source):
            megabytes = Fit("tenfold", None, "linear").added_megabytes()
    require(linear >= 1.5, "linear at 1.5 times the release's speed")
    require(megabytes <= 1250, "linear on ten copies of 20news in 1.25 GB")
    require(centroid >= 10, "centroid at 10 times the release's speed")
    require(by_centroid <= 5 * by_linear, "centroid within 5 times linear at 1,000 labels")
    table(
        "Classifiers beside the last release",
        ["fit", *HEADER],
        [["linear, 20news", *linear_cells], ["centroid, 400 labels", *centroid_cells]],
    )
    print(f"\nAt 1,000 labels centroid takes {by_centroid:.2f} s, and linear {by_linear:.2f} s.")
    print(f"linear on ten copies of 20news adds {megabytes:.0f} MB.")


def scans() -> None:
    """Each pass has one process. The scan's start takes no part."""
    sources = {"500,000 generated documents": "docs_500000", "20news": NEWS}
    rows = []
    with _servers() as servers:
        for server in servers:
            generate_documents(server, "docs_500000", 500_000)
            server.execute("SET max_parallel_workers_per_gather = 0")
        for name, source in sources.items():
            fit = Fit(source, TOPICS, "hals", {"tolerance": 0, "max_iterations": 4})
            for threads in 1, 2:
                for server in servers:
                    server.execute(f"SET nnmf.threads = {threads}")
                runs = [[np.diff(pass_starts(s, fit)[0]) for s in servers] for _ in range(2)]
                theirs, ours = np.median(runs, axis=(0, 2))
                require(theirs >= 1.6 * ours, f"a pass 1.6 times as fast: {name}, {threads}")
                rows.append([name, threads, *(f"{x:.2f}" for x in (theirs, ours, theirs / ours))])
    table("A pass of a scan beside the last release", ["data", "threads", *HEADER], rows)
