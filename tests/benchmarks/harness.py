"""Times each contestant in a process of its own, one at a time.

A contestant is a function of a seed that does its untimed set-up and returns the call to time. It
runs on up to five seeds, after one warm-up for imports if it is quick, and the median counts.
"""

import multiprocessing
import resource
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache


@dataclass(frozen=True)
class Case:
    """`ratio` is the least wanted (fastest peer's time)/(ours), and `mebibytes` our most memory."""

    name: str
    ours: Callable
    peers: Mapping[str, Callable] = field(default_factory=dict)
    ratio: float | None = None
    mebibytes: float | None = None


def _child(contestant, seeds, connection):
    for seed in seeds:
        call = contestant(seed)
        connection.send(None)
        start = time.perf_counter()
        call()
        connection.send((time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024))


@cache
def measure(contestant, seeds, timeout):
    """([seconds for each seed], peak MiB, whether it was stopped). A first run under 1 s is a warm-up."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=_child, args=(contestant, [seeds[0], *seeds], theirs))
    process.start()
    theirs.close()
    times, memory = [], 0
    try:
        while len(times) <= len(seeds) and (len(times) != 1 or times[0] < 10):
            ours.recv()
            if not ours.poll(timeout):
                return [*times[1:], timeout], memory, True
            elapsed, memory = ours.recv()
            times.append(elapsed)
            if sum(times[1:]) > 15:
                break
    finally:
        process.kill()
        process.join()
    return times[1:] or times, memory, False


def report(cases, seed, timeout):
    """Print a Markdown table. A ratio is the median over the seeds that both sides ran."""
    seeds, missed = tuple(range(seed, seed + 5)), 0
    print("| Case | Ours | Peak memory | Peers | Ratio | Target |\n|---|---|---|---|---|---|")
    for case in cases:
        times, memory, _ = measure(case.ours, seeds, 10 * timeout)
        peers = {name: measure(peer, seeds, timeout) for name, peer in case.peers.items()}
        ratios = [
            (statistics.median(theirs / mine for theirs, mine in zip(found, times, strict=False)), stopped)
            for found, _, stopped in peers.values()
        ]
        ratio, at_least = min(ratios, default=(None, False))
        is_met = (case.ratio is None or ratio >= case.ratio) and (case.mebibytes is None or memory <= case.mebibytes)
        missed += not is_met
        targets = [f"{x:.4g}{unit}" for x, unit in ((case.ratio, "×"), (case.mebibytes, " MiB")) if x]
        cells = [
            case.name,
            seconds(times),
            f"{memory:.0f} MiB",
            "; ".join(f"{name} {'over ' * stopped}{seconds(found)}" for name, (found, _, stopped) in peers.items()),
            f"{'over ' * at_least}{ratio:.{0 if ratio >= 20 else 1}f}×" if ratio else "",
            ", ".join(targets) + ("" if is_met else " **missed**"),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)
    return int(missed > 0)


def seconds(times):
    median = statistics.median(times)
    return f"{median:.3g} s" if median >= 1 else f"{median * 1000:.3g} ms"
