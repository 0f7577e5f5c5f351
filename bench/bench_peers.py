"""The fastest other tools for each job. They get their data in memory, and we read a table."""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
import scipy.sparse
from implicit.als import AlternatingLeastSquares
from threadpoolctl import threadpool_limits

from bench_classify import SPLITS, TEST_ERROR
from bench_fit import peer_matrix
from bench_recommend import RANK, TOP, WATCHED, precision_at_top
from database import FITS, NEWS, Fit, connect, split, stored_matrix, value
from report import table, timed

FASTTEXT_SETTINGS = [{"wordNgrams": 1}, {"wordNgrams": 2}, {"wordNgrams": 2, "minn": 3, "maxn": 5}]
# Each of fastText's threads fills a tenth of its first weights, and an eleventh the remainder.
THREADS = max(11, len(os.sched_getaffinity(0)))


def rcppml() -> None:
    """RcppML is stopped by hindsight, once its error and what it captures are within 0.5%."""
    rows = []
    program = [f"{os.environ['NNMF_R_PEERS']}/bin/Rscript", Path(__file__).with_name("rcppml.R")]
    with connect() as connection, tempfile.NamedTemporaryFile() as file:
        for name, fit in FITS.items():
            seconds, info = timed(lambda: fit.info(connection), 7)
            fit.store(connection)
            matrix = scipy.sparse.coo_matrix(
                stored_matrix(connection, "news") if fit.source == NEWS
                else peer_matrix(connection, fit)
            )
            np.concatenate([matrix.col, matrix.row, matrix.data], dtype=float).tofile(file.name)
            squares = (info.error / info.relative_error) ** 2
            enough = min(1.005 * info.error, (squares - 0.995 * (squares - info.error**2)) ** 0.5)
            words = [*map(str, program), file.name, str(fit.rank), str(enough)]
            iterations, theirs, error = map(float, subprocess.check_output(words).split())
            rows.append(
                [name, f"{seconds:.3f}", f"{theirs:.2f}", f"{theirs / seconds:.1f}"]
                + [f"{iterations:.0f}", "yes" if error <= enough else "no"]
            )
    header = ["data, rank", "nnmf s", "RcppML s", "ratio", "its iterations", "equal quality"]
    table("hals beside RcppML", header, rows)


def _tokens(text: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def _fasttext_runs(connection: Any, data: str) -> list[tuple[float, float]]:
    """The seconds and the error of each setting. Its tokens are made beforehand."""
    train, test = (connection.execute(split(data, part)).fetchall() for part in ("train", "test"))
    texts = [_tokens(row.body) for row in test]
    runs = []
    with tempfile.NamedTemporaryFile("w") as file:
        for j in np.random.default_rng(0).permutation(len(train)):
            print(f"__label__{train[j].label} {_tokens(train[j].body)}", file=file, flush=True)
        for epochs in 5, 15, 50:
            for settings in FASTTEXT_SETTINGS:
                if data == "news" and "minn" in settings and epochs > 5:
                    continue

                def run() -> Any:
                    model = fasttext.train_supervised(
                        file.name, epoch=epochs, lr=1.0, dim=50, bucket=200_000,
                        thread=THREADS, verbose=0, **settings
                    )
                    return model.predict(texts)[0]

                seconds, found = timed(run)
                wrong = [best != f"__label__{row.label}" for (best,), row in zip(found, test)]
                runs.append((seconds, float(np.mean(wrong))))
    return runs


def fast_text() -> None:
    """fastText gets its fastest setting within half a point of our error, or else its best."""
    rows = []
    with connect() as connection:
        for name, (data, _) in SPLITS.items():
            arguments = split(data, "train"), "linear", split(data, "test")
            seconds, error = timed(
                lambda: float(value(connection, TEST_ERROR.format(data), *arguments)), 5
            )
            runs = _fasttext_runs(connection, data)
            theirs, its_error = min(runs, key=lambda run: (max(run[1], error + 0.005), run[0]))
            rows.append([name, f"{seconds:.2f}", f"{error:.1%}"])
            rows[-1] += [f"{theirs:.2f}", f"{its_error:.1%}"]
    header = ["data", "nnmf s", "errors", "fastText s", "errors"]
    table("linear beside fastText: a fit, and the test rows' labels", header, rows)


def implicit_feedback() -> None:
    """implicit gets its fastest setting within 0.005 of our precision, and also its best."""
    fit = Fit(WATCHED, RANK)
    with connect() as connection, threadpool_limits(1, "blas"):
        seconds, _ = timed(lambda: fit.info(connection), 7)
        fit.store(connection)
        ours = precision_at_top(connection, connection.execute(
            f"""SELECT person, r.feature::int FROM fitted, LATERAL (
                    SELECT person, array_agg(feature::text) AS films FROM ({WATCHED}) w GROUP BY 1
                ) watched, nnmf.recommend(model, films, {TOP}) r"""
        ).fetchall())
        people, films = np.array(connection.execute(WATCHED).fetchall()).T
        seen = scipy.sparse.csr_matrix((np.ones(len(films), np.float32), (people, films)))
        runs = []
        for iterations in 1, 2, 3, 5, 8, 15:
            for penalty in 0.01, 1, 10:

                def run() -> Any:
                    model = AlternatingLeastSquares(RANK, penalty, iterations=iterations,
                                                    random_state=0)
                    model.fit(seen, show_progress=False)
                    return model

                theirs, model = timed(run, 3)
                everyone = np.unique(people)
                best = model.recommend(everyone, seen[everyone], TOP)[0]
                pairs = [(person, film) for person, row in zip(everyone, best) for film in row]
                runs.append((theirs, precision_at_top(connection, pairs)))
    results = {
        "nnmf": (seconds, ours),
        "implicit, as good": min(runs, key=lambda run: (-min(run[1], ours - 0.005), run[0])),
        "implicit, at its best": max(runs, key=lambda run: run[1]),
    }
    rows = [[name, f"{1000 * s:.0f}", f"{hits:.3f}"] for name, (s, hits) in results.items()]
    table("Who watched what on movielens", ["fit", "ms", "precision at 10"], rows)
