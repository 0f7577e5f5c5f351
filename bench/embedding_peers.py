"""The sentence encoder and BERTopic, which need an environment of their own.

It reads a job as JSON from its input, and prints the result as JSON.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from umap import UMAP

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# UMAP compiles one search for tables of under 4,096 rows, and another for larger ones.
WARMING_ROWS = 500, 4200


def encode(texts: list[str], path: str) -> None:
    np.save(path, SentenceTransformer(ENCODER, device="cpu").encode(texts, batch_size=64))


def _assigned(model: Any, texts: list[str], embeddings: Any) -> list[int]:
    topics = model.topics_
    if -1 in topics:
        topics = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=embeddings)
    return [int(topic) for topic in topics]


def _fit(texts: list[str], embeddings: Any, rank: int) -> dict[str, Any]:
    """BERTopic's own settings, but that UMAP may use more memory to be faster."""
    umap = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", low_memory=False)
    model = BERTopic(umap_model=umap)
    start = time.perf_counter()
    model.fit(texts, embeddings)
    seconds, free = time.perf_counter() - start, _assigned(model, texts, embeddings)
    model.reduce_topics(texts, rank + (-1 in model.topics_))
    return {"seconds": seconds, "free": free, "ranked": _assigned(model, texts, embeddings)}


def find_topics(corpora: list[dict[str, Any]]) -> list[Any]:
    """The times leave out compiling, merging topics and assigning outliers."""
    longest = max(corpora, key=lambda corpus: len(corpus["texts"]))
    for count in WARMING_ROWS:
        _fit(longest["texts"][:count], np.load(longest["path"])[:count], 2)
    return [_fit(corpus["texts"], np.load(corpus["path"]), corpus["rank"]) for corpus in corpora]


job = json.load(sys.stdin)
if "corpora" in job:
    json.dump(find_topics(job["corpora"]), sys.stdout)
else:
    encode(job["texts"], job["path"])
