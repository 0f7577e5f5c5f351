"""Timing, tables and targets."""

import statistics
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

_missed: list[str] = []


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median seconds, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def in_turns(works: Sequence[Callable[[], Any]], rounds: int) -> list[float]:
    """Each work's median seconds. They take turns, so that a slow spell hits them all."""
    runs = [[timed(work)[0] for work in works] for _ in range(rounds)]
    return [statistics.median(seconds) for seconds in zip(*runs)]


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |")
    sys.stdout.flush()


def require(met: bool, target: str) -> None:
    if not met:
        _missed.append(target)


def run(parts: dict[str, Callable[[], None]]) -> None:
    """Runs the parts named on the command line, or all, and fails if a target was missed."""
    chosen = sys.argv[1:] or list(parts)
    if not set(chosen) <= set(parts):
        sys.exit(f"The parts are: {', '.join(parts)}")
    for name in chosen:
        parts[name]()
    print()
    for target in _missed:
        print(f"MISSED: {target}")
    if _missed:
        sys.exit(1)
    print("Every target was met.")
