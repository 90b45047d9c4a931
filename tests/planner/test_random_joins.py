"""Seeded random joins, subqueries and aggregations give the rows that SQLite gives.

SKEP_SEED and SKEP_QUERIES choose other queries, or more.
"""

import os
import random
import sqlite3
from dataclasses import dataclass, replace

from harness import SkepTest

SEED = int(os.environ.get("SKEP_SEED", "1"))
QUERIES = int(os.environ.get("SKEP_QUERIES", "120"))
WORDS = 12


@dataclass(frozen=True)
class Column:
    sql: str
    values: int  # About how many it has, from 0 up.
    text: bool = False


@dataclass(frozen=True)
class Rows:
    """What a FROM clause reads, as Hive's text and as SQLite's."""

    hive: str
    sqlite: str
    columns: tuple[Column, ...]
    count: float


def make_tables(facts):
    """By name: the rows, the partition key and the format."""
    shapes = {
        "sales": (facts, "p", "ORC"),
        "returns": (facts // 2, "s", "TEXTFILE"),
        "items": (facts // 20, None, "PARQUET"),
        "shops": (40, None, "ORC"),
        "days": (7, None, "TEXTFILE"),
    }
    tables = {}
    for name, (count, key, stored) in shapes.items():
        domains = {"id": count, "k": facts // 2, "b": facts // 20, "a": 40, "p": 8, "v": 100}
        columns = [Column(*domain) for domain in domains.items()] + [Column("s", WORDS, True)]
        columns.sort(key=lambda column, key=key: column.sql == key)
        tables[name] = (Rows(name, name, tuple(columns), count), key, stored)
    return tables


def make_row(rng, number, columns, key):
    """Ids are nearly unique. Every column has NULLs, but for a partition key of text."""

    def value(column):
        if rng.random() < 0.04 and not (column.text and column.sql == key):
            return None
        if column.sql == "id" and rng.random() < 0.9:
            return number
        drawn = rng.randrange(column.values)
        return f"w{drawn}" if column.text else drawn

    return [value(column) for column in columns]


class Generator:
    def __init__(self, seed, tables):
        self.rng = random.Random(seed)
        self.tables = [rows for rows, _, _ in tables.values()]
        self.most_rows = 2 * self.tables[0].count
        self.aliases = 0

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, columns, **wanted):
        fit = [c for c in columns if all(getattr(c, k) == v for k, v in wanted.items())]
        return self.rng.choice(fit or columns)

    def constant(self, column):
        value = self.rng.randrange(column.values)
        return f"'w{value}'" if column.text else str(value)

    def condition(self, columns):
        column = self.pick(columns)
        x, y, z = (self.constant(column) for _ in range(3))
        if self.chance(0.15):
            return f"({self.condition(columns)} OR {self.condition(columns)})"
        forms = [f"< {x}", f">= {x}", f"<> {x}", "IS NOT NULL", f"NOT IN ({x}, {y})"]
        if column.values <= 100:
            forms += [f"= {x}", f"IN ({x}, {y}, {z})", "IS NULL"]
        if self.chance(0.1):
            return f"coalesce({column.sql}, {y}) <= {x}"
        return f"{column.sql} {self.rng.choice(forms)}"

    def source(self, depth):
        self.aliases += 1
        alias = f"t{self.aliases}"
        if depth > 0 and self.chance(0.3):
            rows = self.query(depth - 1)
            rows = replace(rows, hive=f"({rows.hive})", sqlite=f"({rows.sqlite})")
        else:
            rows = self.rng.choice(self.tables)
        columns = tuple(replace(c, sql=f"{alias}.{c.sql}") for c in rows.columns)
        return Rows(f"{rows.hive} {alias}", f"{rows.sqlite} {alias}", columns, rows.count)

    def keys(self, left, right):
        """Two columns whose join is neither huge nor nearly empty, and its size."""
        pairs = [
            (x, y, left.count * right.count / max(x.values, y.values))
            for x in left.columns
            for y in right.columns
            if x.text == y.text and max(x.values, y.values) <= 3 * min(x.values, y.values)
        ]
        pairs = [pair for pair in pairs if pair[2] <= self.most_rows]
        return self.rng.choice(pairs) if pairs else None

    def match(self, left, right, x, y):
        terms = [f"{x.sql} = {y.sql}"]
        if self.chance(0.08):
            again = f"{y.sql} = {x.sql} AND {self.condition(right.columns)}"
            other = self.rng.choice([f"{x.sql} IS NULL AND {y.sql} IS NULL", again])
            terms = [f"({terms[0]} AND {self.condition(left.columns)} OR {other})"]
        if self.chance(0.25):
            terms.append(self.condition(self.rng.choice([left, right, right]).columns))
        if self.chance(0.15):
            x, y = self.pick(left.columns), self.pick(right.columns)
            if x.text == y.text:
                terms.append(f"{x.sql} {self.rng.choice(['<', '<>', '>='])} {y.sql}")
        if self.chance(0.15):
            terms.append(f"({self.condition(left.columns)} OR {self.condition(right.columns)})")
        return " AND ".join(terms)

    def join(self, left, right):
        if not (keys := self.keys(left, right)):
            return left
        on = self.match(left, right, *keys[:2])
        kind = self.rng.choice(["INNER"] * 6 + ["LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"])
        if kind in {"SEMI", "ANTI"}:
            test = f"{'NOT ' * (kind == 'ANTI')}EXISTS (SELECT 1 FROM {right.sqlite} WHERE {on})"
            hive = f"{left.hive} LEFT {kind} JOIN {right.hive} ON {on}"
            return replace(left, hive=hive, sqlite=f"{left.sqlite} JOIN (SELECT 1) ON {test}")
        if self.chance(0.08):
            on = on.replace(" = ", " IS NOT DISTINCT FROM ", 1 if keys[0].values <= 40 else 0)
        return Rows(
            f"{left.hive} {kind} JOIN {right.hive} ON {on}",
            f"{left.sqlite} {kind} JOIN {right.sqlite} ON {on}",
            left.columns + right.columns,
            keys[2] if kind == "INNER" else max(keys[2], left.count, right.count),
        )

    def subquery(self, outer):
        inner = self.source(0)
        if not (keys := self.keys(outer, inner)):
            return self.condition(outer.columns)
        x, y, _ = keys
        negation = self.rng.choice(["", "", "NOT "])
        if self.chance(0.4):
            where = self.condition(inner.columns)
            return f"{x.sql} {negation}IN (SELECT {y.sql} FROM {inner.hive} WHERE {where})"
        if self.chance(0.6):
            where = self.match(outer, inner, x, y)
            return f"{negation}EXISTS (SELECT 1 FROM {inner.hive} WHERE {where})"
        call = f"{self.rng.choice(['max', 'count'])}({self.pick(inner.columns, text=False).sql})"
        value = self.pick(outer.columns)
        if value.text or inner.columns == tuple(c for c in inner.columns if c.text):
            return self.condition(outer.columns)
        return f"{value.sql} >= (SELECT {call} FROM {inner.hive} WHERE {x.sql} = {y.sql})"

    def joins(self, depth):
        rows = self.source(depth)
        for _ in range(self.rng.randrange(depth + 1, 2 * depth + 3)):
            rows = self.join(rows, self.source(depth))
        terms = [self.condition(rows.columns) for _ in range(self.rng.choice([0, 0, 1, 1, 2]))]
        if self.chance(0.25):
            terms.append(self.subquery(rows))
        where = " WHERE " + " AND ".join(terms) if terms else ""
        return replace(rows, hive=rows.hive + where, sqlite=rows.sqlite + where)

    def aggregate(self, columns):
        column = self.pick(columns)
        calls = ["count(*)", "count({})", "min({})", "max({})"]
        if self.chance(0.2):
            calls.append("count(DISTINCT {})")
        if not column.text:
            calls += ["sum({})"] * 4 + ["sum(coalesce({}, 3))", "sum({} % 7 + 1)"]
        call = self.rng.choice(calls)
        return Column(call.format(column.sql), 100, column.text and call.startswith("m"))

    def query(self, depth, top=False):
        """Its columns are c0, c1 and so on, and the first is a number."""
        rows = self.joins(depth)
        few = [c for c in rows.columns if c.values <= 100] if top else rows.columns
        drawn = [self.pick(few or rows.columns) for _ in range(self.rng.randrange(1, 3))]
        keys = list(dict.fromkeys(drawn))
        grouped = top or self.chance(0.6)
        measured = self.rng.choice([rows.columns, rows.columns[:7], rows.columns[-7:]])
        if grouped:
            items = [Column("count(*)", 100), *keys]
            items += [self.aggregate(measured) for _ in range(self.rng.randrange(1, 4))]
        else:
            items = [self.pick(rows.columns, text=False), *keys, self.pick(rows.columns)]

        def select(source, kept):
            values = ["NULL" if c in keys[kept:] else c.sql for c in items]
            listed = ", ".join(f"{value} AS c{i}" for i, value in enumerate(values))
            group = ", ".join(key.sql for key in keys[:kept]) if grouped else ""
            return f"SELECT {listed} FROM {source}" + (f" GROUP BY {group}" if group else "")

        kept = self.rng.choice([0, len(keys)]) if top and self.chance(0.3) else len(keys)
        hive, sqlite = select(rows.hive, kept), select(rows.sqlite, kept)
        if top and kept and self.chance(0.2):
            hive += " WITH ROLLUP"
            sqlite = " UNION ALL ".join(select(rows.sqlite, n) for n in range(kept + 1))
        groups = keys[0].values * keys[-1].values ** (len(keys) - 1) if grouped else rows.count
        columns = tuple(replace(c, sql=f"c{i}") for i, c in enumerate(items))
        return Rows(hive, sqlite, columns, min(rows.count, groups))

    def statement(self):
        if not self.chance(0.25):
            return self.query(self.rng.randrange(2), top=True)
        shared = self.query(0)
        self.tables += [replace(shared, hive="w", sqlite="w")] * 8
        rows = self.query(1, top=True)
        hive = f"WITH w AS ({shared.hive}) {rows.hive}"
        return replace(rows, hive=hive, sqlite=f"WITH w AS ({shared.sqlite}) {rows.sqlite}")


def as_line(row):
    return "\t".join("NULL" if value is None else str(value) for value in row)


class RandomJoinsTest(SkepTest):
    facts = 9000  # Enough for the engine to filter a scan by a join's keys.

    def load(self, name, rows, key, stored):
        """Makes the table in Skep, and returns its rows."""
        rng = random.Random(name)
        data = [make_row(rng, number, rows.columns, key) for number in range(rows.count)]
        text = "".join(as_line(row).replace("NULL", "\\N") + "\n" for row in data)
        folder = self.write(f"{name}/data", text).parent
        types = {"s": "STRING", "k": "BIGINT"}
        columns = ", ".join(f"{c.sql} {types.get(c.sql, 'INT')}" for c in rows.columns)
        self.rows(
            f"CREATE EXTERNAL TABLE raw_{name} ({columns}) ROW FORMAT DELIMITED"
            f" FIELDS TERMINATED BY '\\t' LOCATION '{folder}';"
            f"CREATE TABLE {name} {f'PARTITIONED BY ({key})' if key else ''} STORED AS {stored}"
            f" AS SELECT * FROM raw_{name}"
        )
        return data

    def test_rows_are_sqlites(self):
        tables = make_tables(self.facts)
        peer = sqlite3.connect(":memory:")
        self.addCleanup(peer.close)
        for name, (rows, key, stored) in tables.items():
            names = [column.sql for column in rows.columns]
            peer.execute(f"CREATE TABLE {name} ({', '.join(names)})")
            marks = ", ".join("?" * len(names))
            peer.executemany(
                f"INSERT INTO {name} VALUES ({marks})", self.load(name, rows, key, stored)
            )
            for column in names:
                peer.execute(f"CREATE INDEX {name}_{column} ON {name} ({column})")
        peer.execute("ANALYZE")

        # SQLite runs some joins as nested loops. A query is left out if it takes too many steps.
        peer.set_progress_handler(lambda: True, 3_000_000)
        expected = {}
        for seed in range(SEED, SEED + QUERIES):
            query = Generator(seed, tables).statement()
            try:
                expected[query.hive] = sorted(map(as_line, peer.execute(query.sqlite)))
            except sqlite3.OperationalError as error:
                self.assertEqual(str(error), "interrupted", query.sqlite)
        self.assertGreater(sum(len(rows) > 1 for rows in expected.values()), QUERIES // 3)

        script = "".join(f"{query};\nSELECT 'end';\n" for query in expected)
        results = self.skep("-S", stdin=script).stdout.split("end\n")[:-1]
        for (query, rows), result in zip(expected.items(), results, strict=True):
            with self.subTest(query):
                self.assertEqual(sorted(result.splitlines()), rows)
