"""What every engine does."""

import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

Rows = list[list[str]]
CORES = len(os.sched_getaffinity(0))


@dataclass
class Run:
    seconds: float
    rows: Rows
    peak_bytes: int = 0


class EngineError(Exception):
    """A statement failed, ran out of time, or gave wrong rows."""


class Engine(ExitStack, ABC):
    """Leaving its `with` block ends its session and removes its scratch folder."""

    name: str
    always_warm = False  # Whether it is spared a new process for each first touch.
    warm_ups = 1  # The runs of a query in a session after which its caches are full.

    def __init__(self) -> None:
        super().__init__()
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="skep-bench-")))

    def run(self, sql: str) -> Run:
        """In a new process, unless the engine is always warm."""
        return self.run_in_session(sql)

    @abstractmethod
    def run_in_session(self, sql: str) -> Run: ...


def split_rows(lines: Iterable[str]) -> Rows:
    return [line.rstrip("\n").split("\t") for line in lines]
