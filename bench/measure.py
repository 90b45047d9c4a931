"""Times a suite's queries on Skep and its peers in turn."""

import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from data import Data
from engines import Engine, EngineError, Rows, Run, Skep
from query import Query
from results import Timing
from rows import check_rows
from suites import Suite

T = TypeVar("T")
PEER_SECONDS = 15  # Shared among a suite's queries. A peer repeats a query only within its share.
SAMPLE_STEP = 5


def median_seconds(work: Callable[[], T], repeats: int) -> tuple[float, T]:
    """With the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return statistics.median(times), result


def median_run(run: Callable[[], Run], warm_ups: int, repeats: int, seconds: float) -> Run:
    """Of up to `repeats` runs after the warm-ups, and fewer once `seconds` are spent."""
    runs = [run() for _ in range(warm_ups + 1)]
    while len(runs) < warm_ups + repeats and sum(each.seconds for each in runs) < seconds:
        runs.append(run())
    median = statistics.median_low(each.seconds for each in runs[warm_ups:])
    return Run(median, runs[-1].rows, max(each.peak_bytes for each in runs))


@dataclass
class Bench:
    """A suite, with the peers that are wanted."""

    suite: Suite
    sampled: list[str]  # Peers that run only every fifth query, and those that no other answered.
    warm: list[str]  # Peers whose time in a session also stands for their first touch.

    def time(self, query: Query, engine: Engine, expected: Rows | None) -> tuple[Timing, Rows]:
        """Skep's rows are `expected` of a peer."""
        sql, repeats = query.text(engine.name), self.suite.repeats
        seconds = math.inf if isinstance(engine, Skep) else PEER_SECONDS / len(self.suite.queries)
        warm = engine.always_warm or engine.name.lower() in self.warm
        run, warm_ups = (engine.run_in_session, engine.warm_ups) if warm else (engine.run, 0)
        if query.check:  # Every engine must write equally often.
            warm_ups, seconds = 0, math.inf
        first = median_run(partial(run, sql), warm_ups, repeats, seconds)
        rows = engine.run(query.check.text(engine.name)).rows if query.check else first.rows
        if expected is not None:
            check_rows(query, engine.name, expected, rows)
        timing = Timing(first.seconds, peak_bytes=first.peak_bytes)
        if self.suite.session and warm:
            timing.repeated = first.seconds
        elif self.suite.session:
            again = partial(engine.run_in_session, sql)
            repeated = median_run(again, engine.warm_ups, repeats, seconds)
            check_rows(query, engine.name, rows if expected is None else expected, repeated.rows)
            timing.repeated = repeated.seconds
        return timing, rows

    def compare(self, query: Query, engines: list[Engine]) -> dict[str, Timing]:
        """The first engine is Skep. If it fails, the others have nothing to agree with."""
        timings: dict[str, Timing] = {}
        expected = None
        in_sample = self.suite.queries.index(query) % SAMPLE_STEP == 0
        for engine in sorted(engines, key=lambda each: each.name.lower() in self.sampled):
            if engine.name.lower() in self.sampled and not in_sample and is_checked(timings):
                continue
            try:
                timings[engine.name], rows = self.time(query, engine, expected)
                expected = rows if expected is None else expected
            except EngineError as error:
                print(f"{query.name} on {engine.name}: {str(error)[:1000]}", file=sys.stderr)
                timings[engine.name] = Timing(fault=" ".join(str(error).split())[:200])
                if expected is None:
                    break
        return timings

    def run(self, queries: list[Query], data: Data) -> Iterator[tuple[str, dict[str, Timing]]]:
        """Each query's name and timings, as they are taken."""
        suite = self.suite
        tables = data.tables(suite.tables, suite.format)
        with ExitStack() as stack:
            engines: list[Engine] = [stack.enter_context(Skep(data.skep, tables, suite.settings))]
            engines += [stack.enter_context(peer(tables)) for peer in suite.peers]
            if suite.setup:
                for engine in engines:
                    engine.run(suite.setup.text(engine.name))
            for name, settings in suite.other_skeps.items():
                engines.append(stack.enter_context(Skep(data.skep, tables, settings)))
                engines[-1].name = name
            for query in queries:
                yield query.name, self.compare(query, engines)


def is_checked(timings: dict[str, Timing]) -> bool:
    """Whether a peer gave Skep's rows."""
    return sum(not timing.fault for timing in timings.values()) > 1
