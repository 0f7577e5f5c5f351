"""The scan against the fit in memory."""

from typing import Any

import numpy as np

from bench_topics import stored_nmi
from database import FITS, NEWS, Fit, connect, value
from report import require, table, timed

# The default holds all of these data sets for the start. The other holds about a fifth.
LIMITS = ("2GB", "96MB")


def _captured(info: Any) -> float:
    return float((info.error / info.relative_error) ** 2 - info.error**2)


def quality() -> None:
    rows = []
    for name in ("20news, 20", "tdt2, 30"):
        with connect() as connection:
            held = FITS[name].info(connection)
            for limit in LIMITS:
                connection.execute(f"SET nnmf.max_memory = '{limit}'")
                fit = FITS[name].with_options(execution="scan")
                seconds, info = timed(lambda: fit.info(connection))
                share = _captured(info) / _captured(held)
                require(share >= 0.98, f"a scan of {name} in {limit} captures 98%")
                require(info.iterations <= 12, f"a scan of {name} in {limit} takes 12 passes")
                rows.append([name, limit, f"{share:.2%}", info.iterations, f"{seconds:.1f}"])
    header = ["data, rank", "max_memory", "captured", "solving passes", "s"]
    table("A scan, beside what the fit in memory captures", header, rows)


def mixture() -> None:
    fit, rows = Fit(NEWS, 20, "mixture"), []
    with connect() as connection:
        for execution, limit in ("memory", "2GB"), ("scan", "2GB"), ("scan", "96MB"):
            connection.execute(f"SET nnmf.max_memory = '{limit}'")
            runs = []
            for seed in range(5):
                each = fit.with_options(execution=execution, seed=seed)
                seconds, _ = timed(lambda: each.store(connection))
                passes = value(connection, "SELECT iterations FROM fitted, nnmf.info(model)")
                runs.append((stored_nmi(connection, "news"), passes, seconds))
            rows.append([execution, limit, *np.mean(runs, axis=0).round(3)])
    require(rows[2][2] >= rows[0][2] - 0.03, "a mixture scan in 96MB within 0.03 of the NMI")
    header = ["execution", "max_memory", "NMI", "iterations", "s"]
    table("A mixture of 20news at rank 20, the mean of five seeds", header, rows)
