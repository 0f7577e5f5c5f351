"""How long the server's interrupts wait, at the highest rank."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psycopg

from database import connect
from report import require, table, timed

SECONDS = 25
POSTS = "SELECT doc_id, body FROM news WHERE doc_id <= 1500"
LABELLED = "SELECT doc_id, body, doc_id % 1000 AS label FROM news WHERE doc_id <= 3000"
FACES = "SELECT id, pixels[:1200] || pixels || pixels || pixels FROM cbcl"
FEW = '"max_iterations": 2'

CALLS = {
    **{
        f"{method}, {kind}": f"nnmf.fit('{source}', 1000, '{method}', '{{{FEW}}}')"
        for method in ("hals", "anls", "mu", "onmf_l", "onmf_r", "ganmf", "mixture")
        for kind, source in (("text", POSTS), ("dense", FACES))
    },
    "kl": f"""nnmf.fit('{POSTS}', 1000, 'mu', '{{"loss": "kl", "max_iterations": 1}}')""",
    "missing": f"""nnmf.fit('SELECT film, person AS term, stars FROM ratings', 900, 'hals',
                            '{{"missing": "absent", {FEW}}}')""",
    "scan": f"""nnmf.fit('{POSTS}', 1000, 'hals', '{{"execution": "scan", {FEW}}}')""",
    "linear": f"""nnmf.fit('{LABELLED}', NULL, 'linear', '{{"max_features": 50000}}')""",
    "centroid, then predict": f"nnmf.predict(nnmf.fit('{LABELLED}', NULL, 'centroid'), 'news')",
    "summarize": f"nnmf.summarize(nnmf.fit('{LABELLED}'), 'news')",
    "2 million neighbours": """nnmf.classify(nnmf.fit('SELECT i, random() a, random() b,
        i % 2 AS label FROM generate_series(1, 2000000) i', NULL, 'centroid'),
        '{1,2}', 2000000)""",
}


def _run(connection: Any, call: str) -> None:
    try:
        connection.execute(f"SELECT count(*) FROM {call}")
    except psycopg.errors.QueryCanceled:
        pass


def _longest_wait(watcher: Any, call: str) -> float:
    """Dropping a database waits until every backend has served its barrier."""
    with connect() as connection, ThreadPoolExecutor(1) as threads:
        connection.execute("SET nnmf.max_memory = '8GB'")
        worker = threads.submit(_run, connection, call)
        end, waits = time.monotonic() + SECONDS, [0.0]
        while not worker.done() and time.monotonic() < end:
            watcher.execute("CREATE DATABASE barrier")
            waits.append(timed(lambda: watcher.execute("DROP DATABASE barrier"))[0])
        connection.cancel()
        return max(*waits, timed(worker.result)[0])


def waits() -> None:
    with connect() as watcher:
        longest = {name: _longest_wait(watcher, call) for name, call in CALLS.items()}
    for name, seconds in longest.items():
        require(seconds <= 1, f"interrupts within a second in {name}")
    rows = [[name, f"{seconds:.2f}"] for name, seconds in longest.items()]
    table("The longest DROP DATABASE or cancel beside a call at rank 1,000", ["call", "s"], rows)
