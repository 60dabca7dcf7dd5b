"""Timing side by side: flags, thread settings, and the table of ratios."""

import argparse
import ctypes
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import numpy as np
from library import lib
from threadpoolctl import ThreadpoolController

Work = Callable[[], object]

TURNS = 3
CORES = len(os.sched_getaffinity(0))

# Freed memory stays with the process, or the peers would pay for page faults on their temporaries.
LIBC, M_TRIM_THRESHOLD, M_MMAP_MAX = ctypes.CDLL(None), -1, -4
PR_SET_THP_DISABLE = 41
LIBC.mallopt(M_TRIM_THRESHOLD, -1)
LIBC.mallopt(M_MMAP_MAX, 0)


@dataclass(frozen=True)
class Timing:
    """Seconds a call: the median and the quartiles."""

    median: float
    low: float
    high: float


def parse_flags(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    parser.add_argument("--quick", action="store_true", help="small rows only, timed briefly")
    parser.add_argument("--only", default="", metavar="TEXT", help="only rows with this text")
    return parser.parse_args()


@cache
def pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Limits every BLAS and OpenMP library in the process."""
    with pools().limit(limits=count):
        yield


def settle() -> None:
    """Waits until the last contender's idle threads have stopped spinning."""
    for _ in range(100):
        busy = time.process_time()
        time.sleep(0.01)
        if time.process_time() - busy < 0.002:
            return


def sample(work: Work, budget: float) -> list[float]:
    """Seconds a call, again and again for about `budget` seconds."""
    start = time.perf_counter()
    work()
    first = time.perf_counter() - start
    calls = max(1, int(1e-3 / first))  # to a sample, so that the clock costs nothing
    samples = [first] if first > budget / 2 else []  # a short call has only warmed up
    while not samples or time.perf_counter() - start < budget:
        before = time.perf_counter()
        for _ in range(calls):
            work()
        samples.append((time.perf_counter() - before) / calls)
    return samples


def summarize(samples: list[float]) -> Timing:
    low, median, high = np.quantile(samples, (0.25, 0.5, 0.75))
    return Timing(median, low, high)


def measure(work: Work, budget: float) -> Timing:
    return summarize(sample(work, budget))


def compare(ours: Work, peers: dict[str, Work], budget: float) -> tuple[Timing, dict[str, Timing]]:
    """The contenders take turns, so that a change in the machine's speed falls on all of them.

    Each peer runs on one thread and on all, and keeps the better. A setting that takes half as
    long again as the fastest one has only its first turn.
    """
    own: list[float] = []
    theirs: dict[tuple[str, int], list[float]] = {(p, t): [] for p in peers for t in {1, CORES}}
    running = list(theirs)
    for _ in range(TURNS):
        settle()
        own += sample(ours, budget / TURNS)
        for peer, count in running:
            with threads(count):
                settle()
                theirs[peer, count] += sample(peers[peer], budget / TURNS)
        fastest = min(min(samples) for samples in theirs.values())
        running = [key for key in running if min(theirs[key]) < 1.5 * fastest]
    return summarize(own), {
        peer: min((summarize(theirs[peer, t]) for t in {1, CORES}), key=lambda t: t.median)
        for peer in peers
    }


def peak_memory(work: Work) -> int:
    """The most bytes that a call adds to the process."""

    def resident(key: str) -> int:
        status = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(rf"{key}:\s*(\d+)", status)[0])

    LIBC.prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)  # NumPy's huge pages would round every block up
    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again
    before = resident("VmRSS")
    work()
    LIBC.prctl(PR_SET_THP_DISABLE, 0, 0, 0, 0)
    return max(resident("VmHWM") - before, 0)


def show(seconds: float) -> str:
    unit, factor = ("s", 1.0) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


class Table:
    """Prints rows in Markdown. riemopt runs with its defaults, and each peer at its best."""

    def __init__(self, title: str, flags: argparse.Namespace) -> None:
        self.only: str = flags.only
        self.quick: bool = flags.quick
        self.budget = 0.15 if flags.quick else 0.7
        print(f"\n## {title}\n")
        blas = (pool for pool in pools().info() if pool["user_api"] == "blas")
        print(
            f"riemopt {lib.ro_version().decode()}, {lib.ro_kernels_name().decode()} kernels,",
            f"{CORES} cores, OpenBLAS",
            ", ".join(sorted(f"{pool['version']} for {pool.get('architecture')}" for pool in blas)),
        )
        print("\n| Work | riemopt | Memory | Fastest peer | Ratio (quartiles) | Target | Others |")
        print("| --- " * 7 + "|", flush=True)

    def wants(self, name: str, large: bool = False) -> bool:
        return self.only in name and not (large and self.quick)

    def row(
        self,
        name: str,
        ours: Work,
        peers: dict[str, Work],
        target: float | None,
        calls: int = 1,
        memory: int | None = None,
    ) -> float:
        """Times contenders whose answers the caller has verified. Returns the ratio.

        `ours` makes so many `calls`. Its `memory` is measured here unless it is another process's.
        """
        all_calls, timings = compare(ours, peers, self.budget)
        own = Timing(*(seconds / calls for seconds in astuple(all_calls)))
        memory = peak_memory(ours) if memory is None else memory
        timed = [(timing, peer) for peer, timing in timings.items()]
        (best, fastest), *others = sorted(timed, key=lambda pair: pair[0].median)
        ratio = best.median / own.median
        cells = [
            name,
            show(own.median),
            f"{memory / 1e6:.0f} MB" if memory >= 1e6 else "",
            f"{fastest} {show(best.median)}",
            f"**{ratio:.3g}×** ({best.low / own.high:.3g} to {best.high / own.low:.3g})",
            "" if target is None else f"{target:g}×" + ("" if ratio >= target else ", missed"),
            ", ".join(f"{peer} {show(timing.median)}" for timing, peer in others),
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
        return ratio
