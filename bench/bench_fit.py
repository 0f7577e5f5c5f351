"""The default fit against scikit-learn's NMF, with its defaults and at its best."""

import statistics
import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

from database import FITS, NEWS, Fit, connect, read_counts, read_images, read_texts, stored_matrix
from report import require, table, timed

OUR_REPEATS = 7
PEER_REPEATS = 3
LONG_RUN_SECONDS = 30  # timed once

warnings.simplefilter("ignore", ConvergenceWarning)


def peer_matrix(connection: Any, fit: Fit) -> Any:
    """From the table to a matrix, as fast as the peer can."""
    if fit.source == NEWS:
        return TfidfVectorizer(dtype=np.float32).fit_transform(read_texts(connection, "news"))
    if fit.source == "tdt2":
        return TfidfTransformer().fit_transform(read_counts("tdt2"))
    return read_images(connection, fit.source)


def _equal_quality(error: float, peer_error: float, norm: float) -> bool:
    captured, peer_captured = norm**2 - error**2, norm**2 - peer_error**2
    return error <= 1.005 * peer_error and captured >= 0.995 * peer_captured


def _time_peer(matrix: Any, rank: int | None, **settings: Any) -> tuple[float, float]:
    seconds: list[float] = []
    while len(seconds) < PEER_REPEATS and max(seconds, default=0) < LONG_RUN_SECONDS:
        once, peer = timed(lambda: NMF(rank, random_state=0, **settings).fit(matrix))
        seconds.append(once)
    return statistics.median(seconds), peer.reconstruction_err_


def _hindsight(matrix: Any, rank: int | None, default_error: float, norm: float) -> int:
    """The fewest iterations that give the peer the quality of its own default fit."""
    step = NMF(rank, random_state=0, max_iter=1)
    scores = step.fit_transform(matrix)
    for iterations in range(1, 200):
        if _equal_quality(step.reconstruction_err_, default_error, norm):
            return iterations
        scores = step.set_params(init="custom").fit_transform(matrix, W=scores, H=step.components_)
    return 200


def _compare(connection: Any, name: str, fit: Fit) -> tuple[float, list[str]]:
    reading, matrix = timed(lambda: peer_matrix(connection, fit), PEER_REPEATS)
    vectorizing = 0.0
    if fit.source == NEWS:
        # The peer makes its own matrix but factorizes ours, so that the errors compare.
        texts = read_texts(connection, "news")
        vectorizing, _ = timed(lambda: TfidfVectorizer().fit_transform(texts), PEER_REPEATS)
        fit.store(connection)
        matrix = stored_matrix(connection, "news")

    default, peer_error = _time_peer(matrix, fit.rank)
    default += vectorizing
    seconds, info = timed(lambda: fit.info(connection), OUR_REPEATS)
    norm, single = info.error / info.relative_error, matrix.astype(np.float32)
    iterations = _hindsight(single, fit.rank, peer_error, norm)
    best = reading + _time_peer(single, fit.rank, max_iter=iterations, tol=0)[0]

    require(_equal_quality(info.error, peer_error, norm), f"equal quality on {name}")
    require(default >= 20 * seconds, f"20 times the peer's default on {name}")
    require(best >= 5 * seconds, f"5 times the peer's best on {name}")
    times = [f"{seconds:.3f}", f"{default:.2f}", f"{default / seconds:.1f}"]
    times += [f"{best:.2f}", f"{best / seconds:.1f}"]
    return default / seconds, [name, *times, f"{info.error:.3f}", f"{peer_error:.3f}"]


def default_fits() -> None:
    with connect() as connection:
        results = [_compare(connection, name, fit) for name, fit in FITS.items()]
    mean = statistics.geometric_mean(ratio for ratio, _ in results)
    require(mean >= 40, "40 times the peer's default, by geometric mean")
    header = ["data, rank", "nnmf s", "default s", "ratio", "best s", "ratio"]
    table(
        f"Fits against scikit-learn: {mean:.1f} times its default, by geometric mean",
        header + ["our error", "default's error"],
        [row for _, row in results],
    )


def short_texts() -> None:
    """Both factorize our matrix, and each side's figure is its mean over five seeds."""
    rows = []
    with connect() as connection:
        for data, rank in ("banking77", 77), ("stackoverflow", 20), ("stackoverflow", 40):
            fit = Fit(f"SELECT doc_id, body FROM {data}", rank)
            fit.store(connection)
            matrix = stored_matrix(connection, data)
            infos = [fit.with_options(seed=seed).info(connection) for seed in range(5)]
            peers = [NMF(rank, random_state=seed).fit(matrix) for seed in range(5)]
            norm = infos[0].error / infos[0].relative_error
            error = statistics.mean(info.error for info in infos)
            peer_error = statistics.mean(peer.reconstruction_err_ for peer in peers)
            require(_equal_quality(error, peer_error, norm), f"equal quality on {data}, {rank}")
            captured = (norm**2 - error**2) / (norm**2 - peer_error**2)
            rows.append([f"{data}, {rank}", f"{error:.3f}", f"{peer_error:.3f}", f"{captured:.2%}"])
    header = ["data, rank", "our error", "default's error", "captured, of the default's"]
    table("Short texts against scikit-learn's default", header, rows)
