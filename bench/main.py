"""Time Skep beside its peers on the same files, and check that the rows are equal."""

import argparse
import importlib
import io
import os
import re
import sys
import time
import traceback
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import chart
import report
from data import Data
from measure import Bench, is_checked
from results import Results
from suites import Suite, all_suites

# Benchmarks that are more than a list of queries. Each module has `run(skep, data)`.
SCENARIOS = sorted(path.stem for path in (Path(__file__).parent / "scenarios").glob("[a-z]*.py"))
PEERS = ("duckdb", "chdb", "spark", "hive")


def parse_arguments(names: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("suite", nargs="*", metavar="SUITE", help=f"{', '.join(names)} (default: all)")
    add("--skep", type=Path, required=True, help=argparse.SUPPRESS)
    add("--only", default="", metavar="REGEX", help="the queries to run, by name")
    add("--repeats", type=int, help="timed runs of each query (default: 3 in most suites)")
    for option, meaning in (
        ("--without", "leave this peer out"),
        ("--sample", "give this peer only every fifth query, and those that no other answers"),
        ("--warm", "time this peer only in a session, which favours it on first touch"),
    ):
        add(option, action="append", default=[], choices=PEERS, help=meaning)
    add("--save", type=Path, metavar="FILE", help="add each result to this file as it is taken")
    add("--report", type=Path, metavar="FILE", help="run nothing, and print these saved results")
    add("--chart", type=Path, metavar="SVG", help="draw the summary in this file")
    args = parser.parse_args()
    if unknown := set(args.suite) - set(names):
        parser.error(f"there is no suite {', '.join(unknown)}; choose from {', '.join(names)}")
    args.suite = args.suite or names
    return args


class Runner:
    """Goes on after a query or a suite fails."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.data = Data(Path(os.environ["SKEP_CACHE"]) / "bench", args.skep.resolve())
        self.results = Results.load(args.save) if args.save and args.save.exists() else Results()
        self.failures: list[str] = []

    def save(self) -> None:
        if self.args.save:
            self.results.save(self.args.save)

    def run_suite(self, name: str, suite: Suite) -> None:
        args = self.args
        peers = [peer for peer in suite.peers if peer.name.lower() not in args.without]
        suite = replace(suite, peers=peers, repeats=args.repeats or suite.repeats)
        queries = [query for query in suite.queries if re.search(args.only, query.name)]
        if not queries:
            return
        taken = {}
        for query, timings in Bench(suite, args.sample, args.warm).run(queries, self.data):
            taken[query] = timings
            self.results.add(name, query, timings)
            self.save()
            if timings["Skep"].fault:
                self.failures.append(f"Skep failed on {query} of {name}.")
            elif len(timings) > 1 and not is_checked(timings):
                self.failures.append(f"No peer gave Skep's rows on {query} of {name}.")
        report.print_suite(suite.title, taken)

    def run_scenario(self, name: str) -> None:
        text = io.StringIO()
        try:
            with redirect_stdout(text):
                importlib.import_module(f"scenarios.{name}").run(self.data.skep, self.data)
        finally:
            print(text.getvalue(), end="", flush=True)
        self.results.scenarios[name] = text.getvalue()
        self.save()

    def run(self, suites: dict[str, Suite]) -> None:
        for name in self.args.suite:
            start = time.monotonic()
            try:
                if name in suites:
                    self.run_suite(name, suites[name])
                else:
                    self.run_scenario(name)
            except Exception:
                traceback.print_exc()
                self.failures.append(f"The suite {name} did not finish.")
            print(f"\n{name} took {time.monotonic() - start:.0f} s.", file=sys.stderr)


def main() -> None:
    suites = all_suites()
    args = parse_arguments([*suites, *SCENARIOS])
    failures = []
    if args.report:
        results = Results.load(args.report)
        for name in args.suite:
            if name in results.suites:
                report.print_suite(suites[name].title, results.suites[name])
            print(results.scenarios.get(name, ""), end="")
    else:
        runner = Runner(args)
        runner.run(suites)
        results, failures = runner.results, runner.failures
    report.print_summary(results, suites)
    if args.chart:
        chart.draw(report.headlines(results, suites), args.chart)
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
