"""Runs queries on Skep and its peers side by side, checks the rows, and prints the ratios."""

import math
import re
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from pathlib import Path

from engines import Engine, EngineError, Program, Run

UNCHECKED: list[str] = []  # The queries on which no peer agreed with Skep.


@dataclass
class Query:
    name: str
    sql: str
    variants: dict[str, str] = field(default_factory=dict)  # By an engine's name, in lower case.
    check: "Query | None" = None  # For a write: whose rows are compared. It is not timed.

    def text(self, engine: Engine) -> str:
        return self.variants.get(engine.name.lower(), self.sql)

    def run(self, engine: Engine) -> Run:
        return engine.run(self.text(engine))


def load_queries(name: str) -> list[Query]:
    """Reads `-- name: x` sections, each with optional `-- engine:` variants."""
    text = (Path(__file__).parent / "queries" / f"{name}.sql").read_text()
    queries = []
    for section in text.split("-- name: ")[1:]:
        title, body = section.split("\n", 1)
        sql, *rest = re.split(r"(?m)^-- (\w+):\n", body)
        queries.append(Query(title, sql, dict(zip(rest[::2], rest[1::2], strict=True))))
    return queries


def last_digit(number: str) -> float:
    return 10.0 ** -len(number.partition(".")[2])


def same_value(ours: str, theirs: str, cut: bool = False) -> bool:
    """Equal, but for the digits past Hive's decimal scale and a double's rounding."""
    if ours == theirs or "." not in ours + theirs:
        return ours == theirs
    try:
        # A sum of quotients gathers their rounding.
        quotient = last_digit(ours) <= 1e-6
        slack = max(last_digit(ours) * (2 if quotient else 0.5), last_digit(theirs) if cut else 0)
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=slack * 1.001)
    except ValueError:
        return False


def difference(ours: list[list[str]], theirs: list[list[str]], cut: bool = False) -> str:
    """Empty if the rows are equal, in this order or, since keys may tie, in another."""
    if len(ours) != len(theirs):
        return f"Skep gave {len(ours)} rows, the peer {len(theirs)}"
    same = partial(same_value, cut=cut)
    for pairs in (zip(ours, theirs, strict=True), zip(sorted(ours), sorted(theirs), strict=True)):
        unequal = [(a, b) for a, b in pairs if len(a) != len(b) or not all(map(same, a, b))]
        if not unequal:
            return ""
    return "Skep gave {}, the peer {}".format(*unequal[0])


def check_rows(query: Query, peer: Engine, ours: list[list[str]], theirs: list[list[str]]) -> None:
    if found := difference(ours, theirs):
        sys.exit(f"{query.name} on {peer.name}: {found}")


@dataclass
class Timing:
    first: float
    repeated: float
    rows: list[list[str]]
    peak_bytes: int


Timings = list[Timing | None]


def measure(query: Query, engine: Engine, repeats: int, session: bool) -> Timing:
    """Each time is the median of `repeats` runs, or the faster of two."""
    runs = [query.run(engine) for _ in range(repeats)]
    first = repeated = statistics.median_low(run.seconds for run in runs)
    rows = query.check.run(engine).rows if query.check else runs[-1].rows
    if session and isinstance(engine, Program):
        again = [
            engine.run_in_session(query.text(engine)) for _ in range(engine.warm_ups + repeats)
        ]
        check_rows(query, engine, rows, again[-1].rows)
        repeated = statistics.median_low(run.seconds for run in again[engine.warm_ups :])
    return Timing(first, repeated, rows, max(run.peak_bytes for run in runs))


def measure_all(query: Query, engines: list[Engine], repeats: int, session: bool) -> Timings:
    """None for a peer that fails or gives other rows. At least one must agree with Skep."""
    timings: Timings = [ours := measure(query, engines[0], repeats, session)]
    for peer in engines[1:]:
        try:
            timing = measure(query, peer, repeats, session)
            fault = difference(ours.rows, timing.rows, peer.cuts_decimals)
        except EngineError as error:
            fault = str(error)
        if fault:
            print(f"{query.name} on {peer.name}: {fault[:300]}", file=sys.stderr)
        timings.append(None if fault else timing)
    if engines[1:] and not any(timings[1:]):
        UNCHECKED.append(query.name)
    return timings


def compare(
    title: str, queries: list[Query], engines: list[Engine], repeats: int, session: bool = False
) -> None:
    """The first engine is Skep. With `session`, each query is also repeated in one session."""
    results = {query.name: measure_all(query, engines, repeats, session) for query in queries}
    print_table(title, engines, results, attrgetter("first"))
    if session:
        print_table(f"{title}, repeated in one session", engines, results, attrgetter("repeated"))


def print_table(
    title: str,
    engines: list[Engine],
    results: dict[str, Timings],
    seconds: Callable[[Timing], float],
) -> None:
    peers = engines[1:]
    names = "".join(f" {peer.name} (s) | ratio |" for peer in peers)
    print(f"\n## {title}\n")
    print(f"| query | Skep (s) | peak (MiB) |{names}\n|---|--:|--:|{'--:|--:|' * len(peers)}")
    own: list[float] = []
    pairs: list[list[tuple[float, float]]] = [[] for _ in peers]
    for name, (ours, *others) in results.items():
        assert ours
        own.append(seconds(ours))
        cells = ""
        for both, other in zip(pairs, others, strict=True):
            if other:
                both.append((seconds(other), seconds(other) / own[-1]))
            cells += " {:.3f} | {:.2f}x |".format(*both[-1]) if other else " - | - |"
        print(f"| {name} | {own[-1]:.3f} | {ours.peak_bytes >> 20} |{cells}")
    if len(own) > 1:
        means = [map(statistics.geometric_mean, zip(*both, strict=True)) for both in pairs if both]
        cells = "".join(" {:.3f} | {:.2f}x |".format(*mean) for mean in means)
        print(f"| geometric mean | {statistics.geometric_mean(own):.3f} | |{cells}")
    sys.stdout.flush()
