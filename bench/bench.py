"""nnmf side by side with scikit-learn."""

import os

# Some machines set these for an old OpenBLAS, and they slow a current NumPy. The server keeps them.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import bench_classify  # noqa: E402
import bench_columns  # noqa: E402
import bench_embeddings  # noqa: E402
import bench_fit  # noqa: E402
import bench_genetic  # noqa: E402
import bench_interrupts  # noqa: E402
import bench_limits  # noqa: E402
import bench_messages  # noqa: E402
import bench_models  # noqa: E402
import bench_objectives  # noqa: E402
import bench_peers  # noqa: E402
import bench_recommend  # noqa: E402
import bench_refresh  # noqa: E402
import bench_release  # noqa: E402
import bench_router  # noqa: E402
import bench_scan  # noqa: E402
import bench_scoring  # noqa: E402
import bench_steps  # noqa: E402
import bench_text  # noqa: E402
import bench_themes  # noqa: E402
import bench_topics  # noqa: E402
import bench_updates  # noqa: E402
import report  # noqa: E402

report.run(
    {
        "fit": bench_fit.default_fits,
        "release-hals": bench_release.hals,
        "release-classifiers": bench_release.classifiers,
        "release-scans": bench_release.scans,
        "rcppml": bench_peers.rcppml,
        "fasttext": bench_peers.fast_text,
        "implicit": bench_peers.implicit_feedback,
        "short-texts": bench_fit.short_texts,
        "steps": bench_steps.per_iteration,
        "scoring": bench_scoring.scoring,
        "models": bench_models.costs,
        "profile": bench_limits.profile,
        "voting": bench_limits.voting,
        "threads": bench_limits.threads,
        "growth": bench_limits.growth,
        "interrupts": bench_interrupts.waits,
        "text": bench_text.speed,
        "words": bench_text.quality,
        "signatures": bench_messages.signatures,
        "languages": bench_messages.languages,
        "topics": bench_topics.quality,
        "themes": bench_themes.quality,
        "theme-peers": bench_themes.peers,
        "foreign-rows": bench_themes.foreign_rows,
        "planted-ranks": bench_themes.planted_ranks,
        "topic-peers": bench_topics.peers,
        "steering": bench_topics.steering,
        "summaries": bench_topics.summaries,
        "updates": bench_updates.updates,
        "emerging": bench_updates.emerging,
        "recommend": bench_recommend.recommending,
        "ratings": bench_recommend.by_default,
        "classify": bench_classify.against_svm,
        "routing": bench_classify.routing,
        "router-growth": bench_classify.growth,
        "strangers": bench_router.strangers,
        "router-updates": bench_router.updates,
        "router-scan": bench_router.scan,
        "columns": bench_columns.errors,
        "embedding-topics": bench_embeddings.topics,
        "embedding-routers": bench_embeddings.routers,
        "useless-embedding": bench_embeddings.useless,
        "embedding-growth": bench_embeddings.growth,
        "genetic": bench_genetic.against_restarts,
        "clustering": bench_genetic.clustering,
        "refresh": bench_refresh.after_growth,
        "kl": bench_objectives.divergence,
        "missing": bench_objectives.hidden_pixels,
        "scan": bench_scan.quality,
        "mixture-scan": bench_scan.mixture,
    }
)
