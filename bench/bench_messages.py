"""Messages as they arrive: with signatures, with handles, and in other languages."""

import statistics
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from bench_topics import stored_nmi
from database import Fit, connect, value
from report import require, table

LANGUAGES = {
    "massive_ru": "russian",
    "massive_ar": "arabic",
    "massive_es": "spanish",
    "gnad_de": "german",
}

# Each has a part that varies.
SIGNED = """
    CREATE TEMP TABLE signed AS
    SELECT doc_id, label, body || CASE abs(hashint4(doc_id)) % 15 / 2
        WHEN 0 THEN format(E'\\n\\nKind regards,\\n%s\\nHead of Purchasing, Example Trading', name)
        WHEN 1 THEN format(E'\\n\\nOn %s, %s wrote:\\n> Your request has been received by our team.'
                           '\\n> An adviser will answer within two working days.', day, name)
        WHEN 2 THEN E'\\n\\nThis message is confidential, and meant only for its addressee. '
                    'If it reached you by mistake, delete it.\\nSent from my phone'
        ELSE '' END AS body
    FROM banking77, to_char(date '2024-01-01' + doc_id % 365, 'Dy DD Mon YYYY') day,
         initcap(translate(left(md5((doc_id % 300)::text), 6), '0123456789', 'ghijklmnop')) name"""


def _nmi(connection: Any, data: str, **options: Any) -> float:
    rank = value(connection, f"SELECT count(DISTINCT label) FROM {data}")
    runs = []
    for seed in range(3):
        fit = Fit(f"SELECT doc_id, body FROM {data}", rank, "mixture", options)
        fit.with_options(seed=seed).store(connection)
        runs.append(stored_nmi(connection, data))
    return statistics.mean(runs)


def signatures() -> None:
    with connect() as connection:
        connection.execute(SIGNED)
        clean, signed = _nmi(connection, "banking77"), _nmi(connection, "signed")
        kept = _nmi(connection, "signed", boilerplate="keep")
        source = "SELECT doc_id, body FROM airline"
        Fit(source, 12, "mixture").store(connection)
        query = "SELECT array_agg(title) FROM fitted, nnmf.summarize(model, %s)"
        titles = value(connection, query, source)
        query = "SELECT array_agg(DISTINCT lower(m[1])) FROM airline, regexp_matches(body, %s) m"
        handles = set(value(connection, query, r"^@(\w+)"))
    parts = {part for title in titles for part in title.split(", ")}
    require(signed >= clean - 0.03, "signatures cost at most 0.03 of the NMI")
    require(not parts & handles, "no handle as a title of airline")
    require(any("bag" in part or "luggage" in part for part in parts), "a topic about luggage")
    header = ["clean", "two fifths signed", "the same with boilerplate: keep"]
    table("NMI on banking77", header, [[f"{nmi:.3f}" for nmi in (clean, signed, kept)]])
    table("airline at rank 12", ["title"], [[title] for title in titles])


def _errors(connection: Any, data: str) -> tuple[float, float]:
    """On a held-out quarter: ours, and those of an SVM on runs of 1 to 4 characters."""
    train, test = (f"SELECT * FROM {data} WHERE hashint4(doc_id) & 3 {h} 0" for h in ("<>", "="))
    Fit(train, None).store(connection)
    query = "SELECT 1 - recall FROM fitted, nnmf.evaluate(model, %s) WHERE label IS NULL"
    known, held = (connection.execute(source).fetchall() for source in (train, test))
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), sublinear_tf=True, min_df=2)
    peer = make_pipeline(runs, LinearSVC()).fit([r.body for r in known], [r.label for r in known])
    wrong = peer.predict([row.body for row in held]) != np.array([row.label for row in held])
    return value(connection, query, test), float(np.mean(wrong))


def languages() -> None:
    rows = []
    with connect() as connection:
        for data in *LANGUAGES, "ynat_ko":
            found = _nmi(connection, data)
            query = "SELECT options ->> 'language' FROM fitted, nnmf.info(model)"
            language = value(connection, query).removeprefix("pg_catalog.")
            named = _nmi(connection, data, language=LANGUAGES.get(data, "simple"))
            ours, theirs = _errors(connection, data)
            require(data not in LANGUAGES or found >= named - 0.01, f"the named NMI on {data}")
            require(data != "ynat_ko" or ours <= 0.155, "at most 15.5% errors on ynat_ko")
            figures = [f"{found:.3f}", f"{named:.3f}", f"{ours:.1%}", f"{theirs:.1%}"]
            rows.append([data, language, *figures])
    header = ["data", "found", "NMI", "NMI if named", "linear", "SVM"]
    table("Topics and routers with no language given", header, rows)
