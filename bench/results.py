"""What was measured, as a file that later runs add to."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self


@dataclass
class Timing:
    """One engine on one query. A time of 0 was not taken."""

    first: float = 0
    repeated: float = 0
    peak_bytes: int = 0
    fault: str = ""  # Why there are no times.


Timings = dict[str, dict[str, Timing]]  # By query, then by engine with Skep first.


@dataclass
class Results:
    suites: dict[str, Timings] = field(default_factory=dict)
    scenarios: dict[str, str] = field(default_factory=dict)  # What each printed.

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = json.loads(path.read_text())
        results = cls(scenarios=saved["scenarios"])
        for suite, queries in saved["suites"].items():
            for query, engines in queries.items():
                results.add(suite, query, {name: Timing(**each) for name, each in engines.items()})
        return results

    def add(self, suite: str, query: str, timings: dict[str, Timing]) -> None:
        self.suites.setdefault(suite, {}).setdefault(query, {}).update(timings)

    def save(self, path: Path) -> None:
        partial = path.with_name(f"{path.name}.partial")
        partial.write_text(json.dumps(asdict(self), indent=1) + "\n")
        partial.replace(path)
