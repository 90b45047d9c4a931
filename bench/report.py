"""Results as Markdown. A ratio is a peer's time over Skep's."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import geometric_mean

from results import Results, Timings
from suites import Suite

MODES = {"first": "First touch", "repeated": "Repeated"}  # By the field of a Timing.
LOSS = 0.7


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]], left: int = 1) -> None:
    """The columns after the first `left` hold figures."""
    names = list(header)
    rule = ["---" if number < left else "--:" for number in range(len(names))]
    print()
    for cells in (names, rule, *rows):
        print("|", " | ".join(map(str, cells)), "|", flush=True)


@dataclass
class Comparison:
    """A suite in one mode."""

    ours: dict[str, float]  # Seconds, by query.
    ratios: dict[str, dict[str, float]]  # By peer, then by each query that it answered.

    @classmethod
    def of(cls, timings: Timings, mode: str) -> "Comparison":
        found = cls({}, {})
        for query, engines in timings.items():
            if own := getattr(engines["Skep"], mode):
                found.ours[query] = own
                for peer, timing in engines.items():
                    if peer != "Skep" and (seconds := getattr(timing, mode)):
                        found.ratios.setdefault(peer, {})[query] = seconds / own
        return found

    def mean_ratio(self, peer: str) -> float:
        return geometric_mean(self.ratios[peer].values())

    def means(self, peer: str) -> list[str]:
        """Skep's time, the peer's and their ratio, over the queries that the peer answered."""
        own = geometric_mean(self.ours[query] for query in self.ratios[peer])
        ratio = self.mean_ratio(peer)
        return [f"{own:.3f}", f"{own * ratio:.3f}", f"{ratio:.2f}x"]

    def fastest_peer(self) -> str:
        """Of those that answered more than a sample."""
        most = max(map(len, self.ratios.values()))
        return min((p for p in self.ratios if len(self.ratios[p]) > most / 2), key=self.mean_ratio)

    def against_best(self) -> list[tuple[float, str, str]]:
        """For each query the lowest ratio, its name and that peer. The worst comes first."""
        best: dict[str, tuple[float, str, str]] = {}
        for peer, ratios in self.ratios.items():
            for query, ratio in ratios.items():
                entry = ratio, query, peer
                best[query] = min(best.get(query, entry), entry)
        return sorted(best.values())


def print_suite(title: str, timings: Timings) -> None:
    for mode, mode_name in MODES.items():
        found = Comparison.of(timings, mode)
        if not found.ours:
            continue
        rows = []
        for query, own in found.ours.items():
            peak = timings[query]["Skep"].peak_bytes >> 20
            rows.append([query, f"{own:.3f}", str(peak)])
            for ratios in found.ratios.values():
                ratio = ratios.get(query)
                rows[-1] += [f"{own * ratio:.3f}", f"{ratio:.2f}x"] if ratio else ["-", "-"]
        if len(rows) > 1:
            rows.append(["Geometric mean", f"{geometric_mean(found.ours.values()):.3f}", ""])
            rows[-1] += [cell for peer in found.ratios for cell in found.means(peer)[1:]]
        print(f"\n## {title}: {mode_name.lower()}")
        peers = [name for peer in found.ratios for name in (f"{peer} (s)", "Ratio")]
        print_table(["Query", "Skep (s)", "Peak (MiB)", *peers], rows)
    for query, engines in timings.items():
        for engine, timing in engines.items():
            if timing.fault:
                print(f"\n{query} on {engine}: {timing.fault}")


def headlines(results: Results, suites: dict[str, Suite]) -> dict[str, dict[str, Comparison]]:
    """By workload, then by mode."""
    workloads: dict[str, dict[str, Comparison]] = {}
    for name, suite in suites.items():
        for mode in MODES:
            found = Comparison.of(results.suites.get(name, {}), mode)
            if suite.headline and found.ratios:
                workloads.setdefault(suite.title, {})[mode] = found
    return workloads


def print_summary(results: Results, suites: dict[str, Suite]) -> None:
    workloads = headlines(results, suites)
    for mode, mode_name in MODES.items():
        if chosen := {title: modes[mode] for title, modes in workloads.items() if mode in modes}:
            print(f"\n## {mode_name}, against the fastest peer")
            print_fastest(chosen)
            print(f"\n## {mode_name}, against each peer")
            rows = [
                [title, peer, f"{len(ratios)} of {len(found.ours)}", *found.means(peer)]
                for title, found in chosen.items()
                for peer, ratios in found.ratios.items()
            ]
            print_table(["Workload", "Peer", "Queries", "Skep", "Peer", "Ratio"], rows, left=2)
    small, large = (Comparison.of(results.suites.get(n, {}), "first") for n in ("parquet", "sf10"))
    if growth := [
        large.ours[query] / own for query, own in small.ours.items() if query in large.ours
    ]:
        print(
            f"\nAt scale factor 10, a first touch takes {geometric_mean(growth):.1f} times as long."
        )


def print_fastest(workloads: dict[str, Comparison]) -> None:
    rows, losses = [], []
    for title, found in workloads.items():
        peer, best = found.fastest_peer(), found.against_best()
        labels = [f"{ratio:.2f}x ({query}, {winner})" for ratio, query, winner in best]
        mean = geometric_mean(ratio for ratio, _, _ in best)
        rows.append([title, peer, *found.means(peer), f"{mean:.2f}x", labels[0]])
        if lost := sum(ratio < LOSS for ratio, _, _ in best):
            losses.append(f"\n- {title}: {', '.join(labels[:lost])}")
    header = ["Workload", "Fastest peer", "Skep", "Peer", "Ratio"]
    print_table([*header, "Best peer of each query", "Worst query"], rows, left=2)
    print(f"\nQueries under {LOSS}x:{''.join(losses) or ' none.'}")
