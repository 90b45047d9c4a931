"""Skep's own grouping, unnesting and scan filters give the rows that plain Python gives."""

import operator
import random
from collections import defaultdict

from harness import SkepTest

ROWS = 150_000
LITTLE_MEMORY = "SET skep.threads=4; SET skep.memory.limit=64MB"
COLUMNS = {
    "id": "INT",
    "run": "BIGINT",
    "tiny": "TINYINT",
    "flag": "BOOLEAN",
    "wide": "DECIMAL(30,0)",
    "word": "STRING",
    "kind": "STRING",
    "name": "STRING",
    "amount": "DECIMAL(12,0)",
    "tags": "ARRAY<STRING>",
}
CALLS = {
    "count(*)": ("id", len),
    "count(amount)": ("amount", len),
    "sum(amount)": ("amount", lambda values: sum(values) if values else None),
    "min(name)": ("name", lambda values: min(values, default=None)),
    "max(tiny)": ("tiny", lambda values: max(values, default=None)),
    "size(collect_list(word))": ("word", len),
    "count(DISTINCT name)": ("name", lambda values: len(set(values))),
}


def make_row(rng, number):
    def maybe(value):
        return None if rng.random() < 0.03 else value

    tags = rng.choices(["a", "b", "a tag of some length"], k=rng.choice([1, 1, 2, 9]))
    return {
        "id": number,
        "run": (number // 5 - 1000) << 33,
        "tiny": maybe(rng.randrange(-128, 128)),
        "flag": maybe(rng.random() < 0.5),
        "wide": maybe((rng.randrange(50) - 25) * 10**27),
        "word": maybe("x" * rng.choice([0, 1, 11, 12, 13, 40]) + rng.choice(["", "y"])),
        "kind": rng.choice("abc"),
        "name": maybe(f"a name that starts like all the others {rng.randrange(ROWS)}" + "." * 200),
        "amount": maybe(rng.randrange(-(10**9), 10**9) // 10 ** rng.randrange(9)),
        "tags": tags * 1000 if number == 77 else tags if number > ROWS // 2 else maybe(tags),
    }


def text_of(value, null="NULL"):
    if isinstance(value, list):
        return "\x02".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return null if value is None else str(value)


def grouped(rows, keys, calls):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    for key, members in groups.items():
        inputs = [(fold, [row[name] for row in members]) for name, fold in map(CALLS.get, calls)]
        results = [fold([v for v in values if v is not None]) for fold, values in inputs]
        yield "\t".join(map(text_of, [*key, *results]))


class OperatorsTest(SkepTest):
    @classmethod
    def setUpClass(cls):
        rng = random.Random(7)
        cls.data = [make_row(rng, number) for number in range(ROWS)]

    def setUp(self):
        super().setUp()
        lines = ("\x01".join(text_of(v, "\\N") for v in row.values()) + "\n" for row in self.data)
        folder = self.write("rows/data", "".join(lines)).parent
        columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
        self.rows(
            f"CREATE EXTERNAL TABLE as_text ({columns}) LOCATION '{folder}';"
            "CREATE TABLE as_orc STORED AS ORC AS SELECT * FROM as_text;"
            "CREATE TABLE as_parquet STORED AS PARQUET AS SELECT * FROM as_text"
        )

    def check(self, expected, *setups):
        """Each setup is a table to put for {t}, and settings."""
        for table, settings in setups:
            script = "".join(f"{query.format(t=table)};\nSELECT 'end';\n" for query in expected)
            results = self.skep("-S", stdin=f"{settings};\n{script}").stdout.split("end\n")[:-1]
            for (query, rows), result in zip(expected.items(), results, strict=True):
                with self.subTest(query, table=table, settings=settings):
                    self.assertTrue(sorted(result.splitlines()) == sorted(rows), result[:300])

    def test_groups_of_every_kind_of_key_in_memory_and_spilled(self):
        plain = ["count(*)", "sum(amount)", "max(tiny)"]
        owning = ["min(name)", "size(collect_list(word))"]
        shapes = [
            (["run"], plain),
            (["kind", "word"], plain + owning),
            (["flag", "tiny", "wide"], ["count(amount)"]),
            (["name"], plain + owning),
            (["word", "name", "id"], []),
            (["tiny"], ["count(DISTINCT name)", "sum(amount)"]),
            ([], ["count(DISTINCT name)", "count(*)"]),
        ]
        expected = {
            f"SELECT {', '.join(keys + calls)} FROM {{t}}"
            + (f" GROUP BY {', '.join(keys)}" if keys else ""): list(
                grouped(self.data, keys, calls)
            )
            for keys, calls in shapes
        }
        expected["SELECT count(DISTINCT name), count(*), sum(id) FROM {t} WHERE word = 'z'"] = [
            "0\t0\tNULL"
        ]
        self.check(
            expected,
            ("as_parquet", "SET skep.threads=3"),
            ("as_orc", "SET skep.threads=1"),
            ("as_text", LITTLE_MEMORY),
        )
        explain = "EXPLAIN ANALYZE SELECT word, name, id FROM as_text GROUP BY word, name, id"
        self.assertIn("Aggregate spilled", "".join(self.rows(f"{LITTLE_MEMORY}; {explain}")))
        self.assertNotIn("spilled", "".join(self.rows(f"SET skep.memory.limit=4GB; {explain}")))

    def test_lists_and_filters_of_few_or_many_rows(self):
        elements = [row | {"tag": tag} for row in self.data for tag in row["tags"] or []]
        calls = ["count(*)", "sum(amount)"]
        expected = {
            "SELECT kind, tag, count(*), sum(amount) FROM {t} LATERAL VIEW explode(tags) v AS tag"
            " GROUP BY kind, tag": list(grouped(elements, ["kind", "tag"], calls))
        }
        tests = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt}
        for column, bound in [("id", 70), ("run", -990 << 33), ("amount", 3), ("amount", 10**9)]:
            for sign, test in tests.items():
                query = f"SELECT kind, {', '.join(calls)} FROM {{t}} WHERE {column} {sign} {bound}"
                rows = [r for r in self.data if r[column] is not None and test(r[column], bound)]
                expected[f"{query} GROUP BY kind"] = list(grouped(rows, ["kind"], calls))
        expected["SELECT id, word, size(tags), tags[0] FROM {t} WHERE tiny = 5 AND kind > 'a'"] = [
            "\t".join(map(text_of, [r["id"], r["word"], len(tags) if tags else -1, first]))
            for r in self.data
            if r["tiny"] == 5 and r["kind"] > "a"
            for tags, first in [(r["tags"], (r["tags"] or [None])[0])]
        ]
        expected["SELECT count(*) FROM {t} a JOIN {t} b ON a.id = b.id AND a.tiny = b.tiny"] = [
            str(sum(row["tiny"] is not None for row in self.data))
        ]
        expected["SELECT id FROM {t} WHERE id > 2147483647 OR id < 5 AND id > 5"] = []
        self.check(
            expected,
            ("as_parquet", "SET skep.cache=none"),
            ("as_parquet", "SET skep.cache=all"),
            ("as_orc", "SET skep.cache=none"),
            ("as_orc", "SET skep.cache=repeated"),
            ("as_text", "SET skep.cache=none"),
        )


def numbers(count):
    return f"(SELECT posexplode(split(space({count - 1}), ' ')) AS (n, blank)) numbers"


class LargeGroupingTest(SkepTest):
    def test_a_spilled_part_that_is_still_too_large_is_parted_again(self):
        # An eighth of these keys is more than a quarter of the memory.
        keys = 280_000
        query = (
            "SELECT count(*), sum(copies), sum(last), sum(size(seen)), min(length(k)) FROM ("
            " SELECT k, count(*) AS copies, max(n) AS last, collect_list(n) AS seen FROM ("
            f"  SELECT n, lpad(n % {keys}, 500, '.') AS k FROM {numbers(keys + 50_000)}"
            " ) t GROUP BY k) g"
        )
        row, *steps = self.rows(f"{LITTLE_MEMORY}; {query}; EXPLAIN ANALYZE {query}")
        rows = keys + 50_000
        self.assertEqual(row, f"{keys}\t{rows}\t{sum(range(50_000, rows))}\t{rows}\t500")
        self.assertIn("Aggregate spilled more than once", "".join(steps))

    def test_lists_are_collected_in_the_order_of_a_sorted_subquery(self):
        self.rows(f"CREATE TABLE t STORED AS ORC AS SELECT n, n % 7 AS k FROM {numbers(400_000)}")
        lists = "collect_list(n) = sort_array(collect_list(n))"
        for order, keys, groups in [
            ("DISTRIBUTE BY k SORT BY k, n", "GROUP BY k", 7),
            ("ORDER BY n", "GROUP BY k", 7),
            ("ORDER BY n", "GROUP BY CAST(k AS DOUBLE)", 7),
            ("ORDER BY n", "GROUP BY k WITH ROLLUP", 8),
            ("ORDER BY n", "", 1),
        ]:
            with self.subTest(order=order, keys=keys):
                query = f"SELECT {lists} FROM (SELECT * FROM t {order}) s {keys}"
                self.assertEqual(self.rows(f"SET skep.threads=4; {query}"), ["true"] * groups)

        self.rows(
            "CREATE TABLE a (ok BOOLEAN); CREATE TABLE b (ok BOOLEAN); SET skep.threads=4;"
            f"FROM (SELECT * FROM t ORDER BY n) s INSERT INTO a SELECT {lists} GROUP BY k"
            f" INSERT INTO b SELECT {lists} WHERE k > 0"
        )
        self.assertEqual(self.rows("SELECT * FROM a UNION ALL SELECT * FROM b"), ["true"] * 8)
