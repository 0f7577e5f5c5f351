"""Scans of generated documents, far more than nnmf.max_memory could hold."""

import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import report
from database import Fit, connect, pass_starts, value
from generated import TOPICS, generate_documents
from report import require, table, timed

SMALL, LARGE = 200_000, 2_000_000
PASSES = 3


def _stat(pid: int | str) -> list[str]:
    """The fields of a process after its name."""
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()


def _processor_seconds(backend: int) -> float:
    """Of the whole server: the processes that run, and those that have ended."""
    server = _stat(backend)[1]
    ticks = 0
    for pid in server, *Path(f"/proc/{server}/task/{server}/children").read_text().split():
        with suppress(OSError):
            ticks += sum(map(int, _stat(pid)[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


class _MemoryWatch(threading.Thread):
    """The most private memory that any process of the server has, looked at every 10 ms."""

    def __init__(self, backend: int) -> None:
        super().__init__()
        server = _stat(backend)[1]
        self.children = Path(f"/proc/{server}/task/{server}/children")
        self.done = threading.Event()
        self.megabytes = 0.0

    def run(self) -> None:
        while not self.done.wait(0.01):
            for pid in self.children.read_text().split():
                try:
                    status = Path(f"/proc/{pid}/status").read_text()
                except OSError:
                    continue
                for kilobytes in re.findall(r"RssAnon:\s*(\d+)", status):
                    self.megabytes = max(self.megabytes, int(kilobytes) * 1024 / 1e6)


@dataclass
class _Run:
    seconds: float
    pass_seconds: float
    pass_processor_seconds: float
    info: Any


def _scan(connection: Any, fit: Fit, processes: int) -> _Run:
    """Each process has one thread, so that the processes alone make the difference."""
    used, backend = [], connection.info.backend_pid
    connection.execute("SET nnmf.max_memory = '256MB'; SET nnmf.threads = 1")
    connection.execute(f"SET max_parallel_workers_per_gather = {processes - 1}")
    seconds, (starts, info) = timed(
        lambda: pass_starts(connection, fit, lambda: used.append(_processor_seconds(backend)))
    )
    # After the ninth pass, only every tenth has a notice.
    return _Run(seconds, np.median(np.diff(starts[:9])), np.median(np.diff(used[:9])), info)


def scale() -> None:
    with connect() as connection:
        for count in SMALL, LARGE:
            generate_documents(connection, f"docs_{count}", count)
        size = value(connection, f"SELECT pg_size_pretty(pg_table_size('docs_{LARGE}'))")

        watch = _MemoryWatch(connection.info.backend_pid)
        watch.start()
        whole = _scan(connection, Fit(f"docs_{LARGE}", TOPICS), 2)
        runs: dict[tuple[int, int], _Run] = {}
        for count in SMALL, LARGE:
            fit = Fit(f"docs_{count}", TOPICS).with_options(tolerance=0, max_iterations=PASSES)
            runs |= {(count, processes): _scan(connection, fit, processes) for processes in (1, 2)}
        watch.done.set()
        watch.join()

    info = whole.info
    table(
        f"The default scan of {LARGE:,} documents ({size}) at rank {TOPICS}, by two processes",
        ["s", "solving passes", "features", "non-zeros"],
        [[f"{whole.seconds:.1f}", info.iterations, info.n_features, info.n_nonzeros]],
    )
    table(
        f"The median of {PASSES} solving passes",
        ["documents", "processes", "s a pass", "µs a document", "s in all"],
        [
            [f"{count:,}", processes, f"{run.pass_seconds:.2f}"]
            + [f"{1e6 * run.pass_seconds / count:.2f}", f"{run.seconds:.1f}"]
            for (count, processes), run in runs.items()
        ],
    )
    print(f"\nNo process had more than {watch.megabytes:.0f} MB of private memory.")
    require(watch.megabytes <= 400, "400 MB of private memory")
    for processes in 1, 2:
        growth = runs[LARGE, processes].pass_seconds / runs[SMALL, processes].pass_seconds
        print(f"\nWith {processes}, ten times the documents take {growth:.2f} times as long.")
        require(abs(growth * SMALL / LARGE - 1) <= 0.2, f"linear growth with {processes}")
    speedup = runs[LARGE, 1].pass_seconds / runs[LARGE, 2].pass_seconds
    print(f"\nA pass by two processes is {speedup:.2f} times as fast as by one.")
    require(speedup >= 1.6, "1.6 times with two processes")
    require(runs[LARGE, 1].pass_seconds <= 5e-6 * LARGE, "5 µs a document in one process")


def scoring() -> None:
    rows = []
    with connect() as connection:
        for count in SMALL, LARGE:
            generate_documents(connection, f"docs_{count}", count)
        labelled = f"SELECT id, body, id % {TOPICS} AS label FROM docs_{SMALL}"
        Fit(labelled, None, None, {"neighbors": 0, "max_features": 100_000}).store(connection)
        for limit in "64MB", "16GB":
            connection.execute(f"SET nnmf.max_memory = '{limit}'")
            query = f"SELECT count(*) FROM fitted, nnmf.predict(model, 'docs_{LARGE}')"
            seconds, _ = timed(lambda: value(connection, query), 3)
            rows.append([limit, f"{seconds:.1f}", f"{1e6 * seconds / LARGE:.2f}"])
    table(f"predict over {LARGE:,} documents", ["max_memory", "s", "µs a document"], rows)


def citus() -> None:
    """The shards are on this one server, so that one count covers all of their work."""
    with connect() as connection:
        if "citus" not in value(connection, "SHOW shared_preload_libraries"):
            print("\nCitus is not installed.")
            return
        generate_documents(connection, f"docs_{LARGE}", LARGE)
        fit = Fit(f"docs_{LARGE}", TOPICS).with_options(tolerance=0, max_iterations=PASSES)
        runs = {"none": _scan(connection, fit, 1)}
        connection.execute("CREATE EXTENSION citus")
        connection.execute("SET citus.max_adaptive_executor_pool_size = 2")
        address = connection.info.host, connection.info.port
        connection.execute("SELECT citus_set_coordinator_host(%s, %s)", address)
        query = "SELECT citus_set_node_property(%s, %s, 'shouldhaveshards', true)"
        connection.execute(query, address)
        for shards in 4, 32:
            name = f"shards_{shards}"
            connection.execute(f"CREATE TABLE {name} (LIKE docs_{LARGE})")
            connection.execute(f"SET citus.shard_count = {shards}")
            connection.execute(f"SELECT create_distributed_table('{name}', 'id')")
            connection.execute(f"INSERT INTO {name} TABLE docs_{LARGE}")
            runs[str(shards)] = _scan(connection, replace(fit, source=name), 1)
    plain = runs["none"].pass_processor_seconds
    rows = []
    for shard_count, run in runs.items():
        seconds = run.pass_processor_seconds
        require(seconds <= 1.5 * plain, f"1.5 times the processor time with {shard_count} shards")
        rows.append([shard_count, f"{seconds:.1f}", f"{seconds / plain:.2f}"])
    table(f"A pass over {LARGE:,} documents on Citus", ["shards", "processor s", "ratio"], rows)


report.run({"scale": scale, "scoring": scoring, "citus": citus})
