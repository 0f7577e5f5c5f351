"""Tables that the benchmarks make for themselves."""

from typing import Any

import numpy as np

from database import value

TOPICS, WORDS_PER_TOPIC, VOCABULARY, WORDS_PER_DOCUMENT = 20, 2_000, 1_000_000, 60


def generate_documents(connection: Any, name: str, count: int) -> None:
    """Half of a document's words follow Zipf's law, and half come from its two topics."""
    random = np.random.default_rng(0)
    letters = random.choice(list("abcdefghiklmnoprstuvw"), (VOCABULARY, 7))
    words = np.array(["".join(word) for word in letters], dtype=object)
    topic_words = random.integers(100, 20_000, (TOPICS, WORDS_PER_TOPIC))
    shape = 10_000, WORDS_PER_DOCUMENT // 2
    if value(connection, "SELECT to_regclass(%s)", name):
        return
    connection.execute(f"CREATE TABLE {name} (id int, body text)")
    with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
        for first in range(0, count, shape[0]):
            topics = np.repeat(random.integers(TOPICS, size=(shape[0], 2)), shape[1] // 2, axis=1)
            places = (WORDS_PER_TOPIC ** random.random(shape)).astype(int) - 1
            chosen = np.hstack([random.zipf(1.25, shape) % VOCABULARY, topic_words[topics, places]])
            texts = (" ".join(row) for row in words[chosen])
            copy.write("".join(f"{first + j}\t{text}\n" for j, text in enumerate(texts)))
    connection.execute(f"VACUUM (FREEZE, ANALYZE) {name}")


def generate_labels(connection: Any, name: str, n_labels: int) -> None:
    """6,000 rows. Each has six of its label's ten words, and fourteen that follow a power law."""
    connection.execute(
        f"""CREATE TEMP TABLE {name} AS
            SELECT id, 'l' || id % {n_labels} AS label, string_agg(word, ' ' ORDER BY i) AS body
            FROM generate_series(1, 6000) id, generate_series(1, 20) i,
                 abs(hashint4(id * 32 + i)) lot,
                 LATERAL (SELECT CASE
                     WHEN i <= 6 THEN 'k' || abs(hashint4(id % {n_labels} * 16 + lot % 10)) % 6000
                     ELSE 'w' || floor(3000 * (lot % 10000 / 10000.0) ^ 3) END) w (word)
            GROUP BY id"""
    )
