"""What a model of 20news at rank 20 costs to store, to keep open and to describe."""

from typing import Any

from database import NEWS, connect, resident_megabytes, value
from report import require, table, timed

N_MODELS = 60
ALTERNATE = """SELECT count(nnmf.assign((SELECT model FROM many WHERE number = doc_id %% %s), body))
               FROM news WHERE doc_id <= 3000"""
PAGES = """SELECT pg_stat_get_xact_blocks_fetched(reltoastrelid) FROM pg_class
           WHERE oid = %s::regclass"""


def _create_models(connection: Any) -> None:
    # Another name gives another digest, so the session keeps each copy apart.
    connection.execute(
        """CREATE TABLE many AS SELECT number, nnmf.with_name(model, 1, number::text) AS model
           FROM nnmf.fit(%s, 20) model, generate_series(0, %s - 1) number""",
        [NEWS, N_MODELS],
    )
    connection.execute("ALTER TABLE many ADD PRIMARY KEY (number)")
    connection.execute("SELECT nnmf.save('saved', model) FROM many WHERE number = 0")


def _megabytes_per_open_model() -> float:
    """The first model also brings in the library and the words, which all of them share."""
    with connect() as connection:
        value(connection, ALTERNATE, 1)
        before = resident_megabytes(connection)
        value(connection, ALTERNATE, N_MODELS)
        return (resident_megabytes(connection) - before) / (N_MODELS - 1)


def _alternating_seconds(n_models: int) -> tuple[float, float]:
    """A new session's first query, and the median of the next five."""
    with connect() as connection:
        first = timed(lambda: value(connection, ALTERNATE, n_models))[0]
        return first, timed(lambda: value(connection, ALTERNATE, n_models), 5)[0]


def _pages_read(query: str) -> int:
    with connect() as connection, connection.transaction():
        connection.execute(query)
        return int(value(connection, PAGES, "saved"))


def costs() -> None:
    with connect() as connection:
        _create_models(connection)
        stored = value(connection, "SELECT max(pg_column_size(model)) FROM many") / 1e6
        added = _megabytes_per_open_model()
        few, many = _alternating_seconds(10), _alternating_seconds(N_MODELS)
        info = _pages_read("SELECT * FROM nnmf.info(nnmf.load('saved'))")
        listing = _pages_read("TABLE nnmf.models")
        whole = _pages_read("SELECT length(nnmf.load('saved')::text)")
        connection.execute("DROP TABLE many, saved")

    require(stored <= 2.5, "a model of at most 2.5 MB")
    require(added <= 2 * stored, "an open model of at most twice its stored size")
    require(many[1] <= 2 * few[1], f"{N_MODELS} models in at most twice the time of 10")
    require(max(info, listing) <= whole / 20, "info and nnmf.models read only the summary")
    table(
        "A model of 20news at rank 20",
        ["measure", "result"],
        [
            ["stored", f"{stored:.2f} MB"],
            ["added to a session by each open one", f"{added:.2f} MB"],
            [f"3,000 rows on 10 and {N_MODELS} in turn", f"{few[1]:.3f} s, {many[1]:.3f} s"],
            ["the same as a session's first query", f"{few[0]:.3f} s, {many[0]:.3f} s"],
            ["pages read: info, nnmf.models, the whole value", f"{info}, {listing}, {whole}"],
        ],
    )
