"""Which queries are answered from a materialized view, and that the rows are the same."""

import os
import random
import shutil

from harness import SkepTest

ACID = "STORED AS ORC TBLPROPERTIES ('transactional'='true', 'no_auto_compaction'='true')"
TABLES = (
    f"CREATE TABLE f (k INT, a INT, b INT, v INT) {ACID}; CREATE TABLE d (id INT, c INT) {ACID};"
)
VIEWS = [
    "SELECT a, b, sum(v) s, count(*) n, count(v) m, min(v) lo, avg(v) mean"
    " FROM f WHERE a > 0 GROUP BY a, b",
    "SELECT c, a, id, sum(v) s, max(v) hi, count(*) n FROM f JOIN d ON k = id GROUP BY c, a, id",
    "SELECT a, v, c, b + 1 AS next FROM f JOIN d ON k = id WHERE b IN (1, 2)",
    "SELECT sum(v) s, count(*) n FROM f",
]


def inserts(rng):
    def rows(count, width):
        values = (rng.choices(["NULL", *"001223"], k=width) for _ in range(count))
        return ",".join(f"({','.join(row)})" for row in values)

    return f"INSERT INTO f VALUES {rows(40, 4)};", f"INSERT INTO d VALUES {rows(4, 2)};"


def random_query(rng):
    joined = rng.random() < 0.5
    keys = rng.sample(["a", "b", "k", "b + 1", *["c"] * joined], rng.choice([0, 1, 1, 2]))
    calls = [
        "sum(v)",
        "count(*)",
        "count(v)",
        "min(v)",
        "max(v)",
        "avg(v)",
        "count(DISTINCT a)",
        "sum(a)",
    ]
    tests = [
        "a > 0",
        "a > 0",
        "a > 1",
        "a >= 0",
        "a = 2",
        "b IN (1, 2)",
        "b = 1",
        "b < 2",
        "a = b",
        "a > 7",
    ]
    query = f"SELECT {', '.join([*keys, rng.choice(calls)])} FROM f{', d' * joined} WHERE "
    query += " AND ".join([*rng.sample(tests, rng.randint(0, 2)), "id = k" if joined else "true"])
    return query + (
        f" GROUP BY {', '.join(keys)}{rng.choice(['', '', ' WITH ROLLUP'])}" if keys else ""
    )


class MaterializedViewTest(SkepTest):
    def setUp(self):
        super().setUp()
        self.rng = random.Random(7)
        views = "".join(f"CREATE MATERIALIZED VIEW v{i} AS {sql};" for i, sql in enumerate(VIEWS))
        self.rows(TABLES + "".join(inserts(self.rng)) + views)

    def uses(self, query):
        plan = "\n".join(self.rows(f"EXPLAIN {query}"))
        return [i for i in range(len(VIEWS)) if f"default.v{i}" in plan]

    def test_the_views_that_are_used(self):
        for query, views in {
            "SELECT a, b, avg(v) FROM f WHERE a > 0 GROUP BY a, b": [0],
            "SELECT b, sum(v), min(v) FROM f WHERE a > 2 GROUP BY b": [0],
            "SELECT b, avg(v) FROM f WHERE a > 0 GROUP BY b": [],
            "SELECT k, max(v) FROM d, f WHERE id = k AND c = 1 GROUP BY k": [1],
            "SELECT v * 2, b + 1 FROM f JOIN d ON k = id WHERE b IN (1, 2) AND a < c": [2],
            "SELECT count(*) FROM f": [3],
            "SELECT count(*) FROM f WHERE rand() < 2": [],
        }.items():
            with self.subTest(query):
                self.assertEqual(self.uses(query), views)

    def test_only_a_fresh_and_enabled_view_is_used(self):
        query = "SELECT count(*) FROM f"
        for change, views in (
            (inserts(self.rng)[0], []),
            ("ALTER MATERIALIZED VIEW v3 REBUILD", [3]),
            ("ALTER MATERIALIZED VIEW v3 DISABLE REWRITE", []),
            ("ALTER MATERIALIZED VIEW v3 ENABLE REWRITE", [3]),
        ):
            self.rows(change)
            self.assertEqual(self.uses(query), views, change)
        shutil.rmtree(next((self.folder / "home/warehouse/f").glob("delta_*")))
        self.assertEqual(self.rows(query), ["40"])

    def test_a_rebuild_after_inserts_reads_only_the_new_files(self):
        self.rows(
            "CREATE TABLE t (a INT) STORED AS TEXTFILE TBLPROPERTIES ('transactional'='true',"
            "'transactional_properties'='insert_only'); INSERT INTO t VALUES (1);"
            "CREATE MATERIALIZED VIEW total AS SELECT sum(a) s FROM t"
        )
        old = next((self.folder / "home/warehouse/t").glob("delta_*/0*"))
        times = old.stat()
        old.write_text("7\n")  # Only a reading of it could tell.
        os.utime(old, ns=(times.st_atime_ns, times.st_mtime_ns))
        rebuild = "ALTER MATERIALIZED VIEW total REBUILD; SELECT s FROM total"
        self.assertEqual(self.rows(f"INSERT INTO t VALUES (10); {rebuild}"), ["11"])
        self.assertEqual(self.rows(rebuild), ["17"])

    def test_random_queries_give_the_rows_of_the_tables(self):
        rebuild = "".join(f"ALTER MATERIALIZED VIEW v{i} REBUILD;" for i in range(len(VIEWS)))
        for change in ("", *inserts(self.rng), "UPDATE f SET v = 9 WHERE b = 1;"):
            self.rows(change + rebuild)
            queries = [random_query(self.rng) for _ in range(100)]
            script = "".join(f'{query}; SELECT "#";' for query in queries)
            results = [
                "\n".join(
                    self.rows(script, f"--hiveconf=hive.materializedview.rewriting={on}")
                ).split("#")
                for on in ("true", "false")
            ]
            for query, ours, plain in zip(queries, *results, strict=False):
                self.assertCountEqual(ours.split("\n"), plain.split("\n"), query)
