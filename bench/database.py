"""The server under measurement, reached through the usual PG* variables."""

import json
import re
import statistics
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import psycopg
import scipy.sparse
from psycopg.rows import namedtuple_row

from report import timed

NEWS = "SELECT doc_id, body FROM news"


def connect(host: str | None = None) -> Any:
    return psycopg.connect(autocommit=True, row_factory=namedtuple_row, host=host)


def split(table: str, part: str) -> str:
    """The rows of a table that are for "train" or for "test"."""
    return f"SELECT t.* FROM {table} t JOIN {table}_split USING (doc_id) WHERE split = '{part}'"


@dataclass(frozen=True)
class Fit:
    """The arguments of one call of nnmf.fit."""

    source: str
    rank: int | None
    method: str | None = None
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def arguments(self) -> tuple[Any, ...]:
        return self.source, self.rank, self.method, json.dumps(self.options)

    def with_options(self, **options: Any) -> "Fit":
        return replace(self, options=self.options | options)

    def info(self, connection: Any) -> Any:
        query = "SELECT * FROM nnmf.info(nnmf.fit(%s, %s, %s, %s))"
        return connection.execute(query, self.arguments).fetchone()

    def store(self, connection: Any) -> None:
        """Leaves the model in the temporary table "fitted", as its column "model"."""
        connection.execute("CREATE TEMP TABLE IF NOT EXISTS fitted (model nnmf.model)")
        connection.execute("TRUNCATE fitted")
        connection.execute("INSERT INTO fitted SELECT nnmf.fit(%s, %s, %s, %s)", self.arguments)

    def phases(self, connection: Any, repeats: int = 5) -> dict[str, float]:
        """The median seconds of each phase, from the notices of verbose, and of one iteration."""
        starts: dict[str, float] = {}

        def note(notice: Any) -> None:
            found = re.match(r"nnmf: (\w+).* ([\d.]+) s$", notice.message_primary)
            if found:
                starts.setdefault(found[1], float(found[2]))

        runs = []
        connection.add_notice_handler(note)
        for _ in range(repeats):
            starts.clear()
            whole, info = timed(lambda: self.with_options(verbose=True).info(connection))
            run = dict(zip(starts, np.diff([*starts.values(), whole])))
            runs.append(run | {"iteration": run["solving"] / info.iterations})
        connection.remove_notice_handler(note)
        return {phase: statistics.median(run[phase] for run in runs) for phase in runs[0]}

    def added_megabytes(self) -> float:
        """The peak resident memory that a new backend adds by fitting, without shared buffers."""
        with connect() as connection:
            status = Path(f"/proc/{connection.info.backend_pid}/status")
            before = resident_megabytes(connection)
            self.info(connection)
            return _megabytes(status, "VmHWM") - _megabytes(status, "RssShmem") - before


# The cases that most benchmarks share.
FITS = {
    "tdt2, 30": Fit("tdt2", 30, options={"weighting": "tfidf"}),
    "20news, 20": Fit(NEWS, 20),
    "20news, 100": Fit(NEWS, 100),
    "cbcl, 49": Fit("cbcl_scaled", 49),
    "orl, 25": Fit("orl_scaled", 25),
}


def _megabytes(status: Path, key: str) -> float:
    found = re.search(rf"{key}:\s*(\d+) kB", status.read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def resident_megabytes(connection: Any) -> float:
    """The backend's resident memory, without shared buffers."""
    status = Path(f"/proc/{connection.info.backend_pid}/status")
    return _megabytes(status, "VmRSS") - _megabytes(status, "RssShmem")


def value(connection: Any, query: str, *parameters: Any) -> Any:
    return connection.execute(query, parameters or None).fetchone()[0]


@contextmanager
def tenfold(connection: Any, source: str) -> Iterator[None]:
    """The table "tenfold" has ten copies of the source's rows, whose first column is doc_id."""
    names = [column.name for column in connection.execute(f"{source} LIMIT 0").description]
    connection.execute(
        f"""CREATE TABLE tenfold AS SELECT doc_id + 100000 * n AS doc_id, {", ".join(names[1:])}
            FROM generate_series(0, 9) n, ({source}) once"""
    )
    connection.execute("VACUUM (FREEZE, ANALYZE) tenfold")
    yield
    connection.execute("DROP TABLE tenfold")


def copy_out(query: str, form: str = "binary") -> bytes:
    """The rows of a COPY. A pipe from psql is far faster than psycopg's object for each."""
    rows = subprocess.check_output(["psql", "-Xqc", f"COPY ({query}) TO STDOUT (FORMAT {form})"])
    return rows[19:-2] if form == "binary" else rows


def _copy(query: str, row: Any) -> Any:
    """Rows of one size, with no Python object for any value."""
    return np.frombuffer(copy_out(query), dtype=row)


def read_images(connection: Any, table: str) -> Any:
    """One row per image, as scikit-learn wants it."""
    size = value(connection, f"SELECT cardinality(pixels) FROM {table} LIMIT 1")
    row = [("header", "V26"), ("pixels", [("length", "V4"), ("value", ">f8")], size)]
    rows = _copy(f"SELECT pixels FROM {table}", row)
    return rows["pixels"]["value"].astype(float)


def read_counts(table: str) -> Any:
    """One row per sample, from a table of three integers: sample and feature from 1, and count."""
    row = [("header", "V2"), ("cells", [("length", "V4"), ("value", ">i4")], 3)]
    samples, features, counts = _copy(f"TABLE {table}", row)["cells"]["value"].T
    return scipy.sparse.csr_matrix((counts.astype(float), (samples - 1, features - 1)))


def read_texts(connection: Any, table: str) -> list[str]:
    with connection.cursor().copy(f"COPY {table} (body) TO STDOUT (FORMAT binary)") as copy:
        copy.set_types(["text"])
        return [body for body, in copy.rows()]


def stored_matrix(connection: Any, table: str) -> Any:
    """A table's documents as the stored model weights them, without the empty ones."""
    query = f"SELECT doc_id, feature, weight FROM fitted, {table}, nnmf.features(model, body)"
    samples, features, values = zip(*connection.execute(query, binary=True).fetchall())
    rows, columns = (np.unique(keys, return_inverse=True)[1] for keys in (samples, features))
    return scipy.sparse.csr_matrix((np.array(values, dtype=float), (rows, columns)))


def pass_starts(connection: Any, fit: Fit, on_start: Callable[[], None] = lambda: None) -> Any:
    """Runs a scan. Returns when its solving passes began and the last ended, and its info."""
    starts = []

    def note(notice: Any) -> None:
        found = re.match(r"nnmf: (?:solving|projecting).* ([\d.]+) s$", notice.message_primary)
        if found:
            starts.append(float(found[1]))
            on_start()

    connection.add_notice_handler(note)
    info = fit.with_options(execution="scan", verbose=True).info(connection)
    connection.remove_notice_handler(note)
    return starts, info
