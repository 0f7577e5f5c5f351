"""Routers that see numbers and categories beside the text."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from database import Fit, connect, value
from report import require, table

HELD = "(doc_id % 4 = 0)"

# The label, the categories, the numbers, and the most errors as a part of the text's alone.
TABLES = {
    "wine": ("label", ["country", "province", "region_1"], ["points", "price"], 0.75),
    "clothing": ("recommended", ["division"], ["age", "rating", "positive_feedback_count"], 0.7),
}


def error_of(connection: Any, source: str, training: str = f"NOT {HELD}", **options: Any) -> float:
    Fit(f"{source} WHERE {training}", None, "linear", options).store(connection)
    query = "SELECT 1 - recall FROM fitted, nnmf.evaluate(model, %s) WHERE label IS NULL"
    return float(value(connection, query, f"{source} WHERE {HELD}"))


def _peer(connection: Any, source: str, n_categories: int) -> float:
    """The error at the best of several penalties, which favours it."""
    query = f"SELECT * FROM ({source}) rows WHERE label IS NOT NULL"
    rows = np.array(connection.execute(query).fetchall(), dtype=object)
    held, labels, first_number = rows[:, 0] % 4 == 0, rows[:, 1].astype(str), 3 + n_categories
    rows[:, 2:first_number] = rows[:, 2:first_number].astype(str)
    rows[:, first_number:] = rows[:, first_number:].astype(float)
    columns = ColumnTransformer([
        ("text", TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), 2),
        ("categories", OneHotEncoder(handle_unknown="ignore"), slice(3, first_number)),
        ("numbers", make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
         slice(first_number, None)),
    ])
    learned, tested = columns.fit_transform(rows[~held]), columns.transform(rows[held])
    return float(min(1 - LinearSVC(C=cost).fit(learned, labels[~held]).score(tested, labels[held])
                     for cost in (0.3, 1)))


def errors() -> None:
    results = []
    with connect() as connection:
        for name, (label, categories, numbers, most) in TABLES.items():
            rows = f"FROM {name} JOIN {name}_extra USING (doc_id)"
            text = f"SELECT doc_id, {label} AS label, body"
            source = f"{text}, {', '.join(categories + numbers)} {rows}"
            alone = error_of(connection, f"{text} {rows}")
            mixed = error_of(connection, source, categories=categories)
            peer = _peer(connection, source, len(categories))
            require(mixed <= most * alone, f"{most} of the text's errors on {name}")
            require(mixed <= peer, f"no more errors than scikit-learn on {name}")
            results.append([name, *(f"{100 * x:.2f}" for x in (alone, mixed, peer))])
    table("Errors in %", ["table", "text alone", "all columns", "scikit-learn"], results)
