"""A benchmark's query, in each engine's dialect."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parent / "queries"


@dataclass(frozen=True)
class Allowance:
    """What some peers need in order to give Skep's rows: a change of text, or a wider margin."""

    peers: str  # Their names in lower case, with spaces between.
    reason: str
    edit: Callable[[str], str] = str
    margin: float = 0  # By how much numbers with a fraction may differ.


@dataclass
class Query:
    name: str
    sql: str
    variants: dict[str, str] = field(default_factory=dict)  # By an engine's name, in lower case.
    check: "Query | None" = None  # For a write: whose rows are compared. It is not timed.
    allowances: list[Allowance] = field(default_factory=list)

    def allowed(self, engine: str) -> list[Allowance]:
        return [each for each in self.allowances if engine.lower() in each.peers.split()]

    def text(self, engine: str) -> str:
        sql = self.variants.get(engine.lower(), self.sql)
        for allowance in self.allowed(engine):
            sql = allowance.edit(sql)
        return sql


def load_queries(name: str) -> list[Query]:
    """Reads `-- name: x` sections, each with optional `-- engine:` variants."""
    queries = []
    for section in (FOLDER / f"{name}.sql").read_text().split("-- name: ")[1:]:
        title, body = section.split("\n", 1)
        sql, *rest = re.split(r"(?m)^-- (\w+):\n", body)
        queries.append(Query(title, sql, dict(zip(rest[::2], rest[1::2], strict=True))))
    return queries
