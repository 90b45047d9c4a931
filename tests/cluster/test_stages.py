"""Plans that are cut into stages give what they give in process."""

import random
import re
import unittest

from harness import SkepTest

CLUSTER = "SET skep.cluster=processes; SET skep.cluster.min.bytes=0;"
FORCED = f"{CLUSTER} SET skep.cluster.force=true;"
MODES = [
    CLUSTER,
    f"{CLUSTER} SET skep.cluster.tasks=4; SET skep.cluster.broadcast.bytes=2000;",
    f"{FORCED} SET skep.cluster.tasks=5; SET skep.cluster.task.threads=2;",
]

TABLES = """
CREATE EXTERNAL TABLE f (id INT, k INT, hot INT, s STRING, d DOUBLE, m DECIMAL(12,2), t TIMESTAMP,
                         a ARRAY<INT>) LOCATION '{folder}/f';
CREATE TABLE dim STORED AS ORC AS
  SELECT id AS k, s AS name, id % 3 AS g, d FROM f WHERE id < 60 OR id = 9999;
CREATE TABLE b4 (k INT, id INT) CLUSTERED BY (k) INTO 4 BUCKETS STORED AS ORC;
CREATE TABLE b8 (k INT, s STRING) CLUSTERED BY (k) INTO 8 BUCKETS;
INSERT INTO b4 SELECT k, id FROM f;
INSERT INTO b8 SELECT id, s FROM f WHERE id < 900;
"""

QUERIES = """
SELECT k, count(*), count(s), sum(m), avg(m), min(s), max(t), sum(id), avg(id) FROM f GROUP BY k
SELECT count(*), sum(m), max(a), bit_xor(id), percentile(id, 0.3), round(stddev(id), 6) FROM f
SELECT count(*), sum(m), count(DISTINCT k), avg(DISTINCT id) FROM f WHERE s = 'none'
SELECT sum(CAST(m AS DECIMAL(38,2)) * 1000000000000000000000000000000), approx_distinct(k) FROM f
SELECT hot, sort_array(collect_set(k)), sort_array(collect_list(s)) FROM f GROUP BY hot
SELECT ngrams(split(s, ''), 2, 5), percentile_approx(k, 0.5), histogram_numeric(k % 5, 9) FROM f
SELECT collect_list(id) FROM (SELECT id FROM f ORDER BY m, id LIMIT 200000) x
SELECT hot, count(DISTINCT k), count(DISTINCT s, k), sum(DISTINCT m), avg(m) FROM f GROUP BY hot
SELECT hot, k % 3, GROUPING__ID, avg(m), count(DISTINCT s) FROM f GROUP BY hot, k % 3 WITH CUBE
SELECT hot, count(*), avg(m) FROM f WHERE s = 'none' GROUP BY hot WITH ROLLUP
SELECT hot, count(*) FROM f GROUP BY hot GROUPING SETS ((hot), (hot), (), ())
SELECT d + 0, count(*) FROM f GROUP BY d
SELECT count(*), sum(n) FROM (SELECT array(d), count(*) n FROM f GROUP BY array(d)) x
SELECT a, named_struct('k', hot, 's', substr(s, 1, 1)) x, count(*) FROM f GROUP BY 1, 2
SELECT t, count(*) FROM f GROUP BY t
SELECT f.id, name FROM f JOIN dim ON f.k = dim.k AND g = 1
SELECT f.id, name FROM f LEFT JOIN dim ON f.k = dim.k AND f.id % 2 = 0 AND g = 1
SELECT f.id, name FROM f RIGHT JOIN dim ON f.k + 30 = dim.k AND f.id < 500
SELECT f.id, name FROM f FULL JOIN dim ON f.k = dim.k + 70 WHERE f.id < 900 OR f.id IS NULL
SELECT x.k, y.k FROM dim x FULL JOIN dim y ON x.k > y.k + 50
SELECT count(*), sum(id) FROM f JOIN dim ON f.k < dim.k
SELECT count(*), sum(id) FROM f JOIN dim ON f.d = dim.d
SELECT count(*), sum(x.id) FROM f x JOIN f y ON x.k <=> y.k AND y.id < 100
SELECT count(*), sum(x.id), count(y.id) FROM f x LEFT JOIN f y ON x.hot = y.id
SELECT x.k, count(*) FROM f x, f y, dim WHERE x.k = y.id AND dim.k = y.id GROUP BY x.k
SELECT id FROM f, dim WHERE (f.k = dim.k AND g = 0 AND id < 99) OR (f.k = dim.k AND m > 990)
SELECT /*+ MAPJOIN(y) */ count(*), sum(y.k) FROM f x JOIN f y ON x.id = y.id + 1
SELECT b4.k, count(*), max(s) FROM b4 JOIN b8 ON b4.k = b8.k GROUP BY b4.k
SELECT count(*), sum(b4.id) FROM b4 FULL JOIN f ON b4.k = f.id
SELECT name FROM dim LEFT SEMI JOIN f ON dim.k = f.k AND f.id < 40
SELECT name FROM dim WHERE NOT EXISTS (SELECT 1 FROM f WHERE f.k = dim.k AND f.id < dim.k * 3)
SELECT k, (SELECT count(*) FROM f WHERE f.id = dim.k * 200) FROM dim
SELECT k, (SELECT max(id) FROM f WHERE f.k < dim.k) FROM dim
SELECT id FROM f WHERE m > (SELECT avg(m) * 1.9 FROM f g WHERE g.k = f.k)
SELECT id FROM f WHERE k IN (SELECT k FROM dim WHERE g = 2) AND id > (SELECT avg(id) FROM f)
SELECT k, k IN (SELECT k FROM f WHERE id < 50), k NOT IN (SELECT id FROM f WHERE id < 9) FROM f
SELECT count(*) FROM f WHERE k NOT IN (SELECT k FROM f WHERE id < 0)
SELECT k, (k, g) IN (SELECT k, id % 4 FROM f WHERE id < dim.k * 20) FROM dim
WITH n AS (SELECT k, sum(m) s FROM f GROUP BY k) SELECT k FROM n WHERE s = (SELECT max(s) FROM n)
SELECT k FROM f UNION SELECT k + 100 FROM dim UNION ALL SELECT 7 UNION ALL SELECT count(*) FROM f
SELECT k, hot FROM f INTERSECT ALL SELECT hot, k FROM f
SELECT k FROM f EXCEPT SELECT k FROM dim
SELECT id, rank() OVER (PARTITION BY k ORDER BY m), sum(m) OVER (PARTITION BY hot, k) FROM f
SELECT id, lag(s) OVER (PARTITION BY hot ORDER BY id), row_number() OVER (ORDER BY m, id) FROM f
SELECT id, e FROM f LATERAL VIEW OUTER explode(a) x AS e
SELECT TRANSFORM(id, a) USING 'cat' AS (x, y) FROM f
SELECT count(*) FROM (SELECT * FROM f LIMIT 77) x
SELECT count(*) FROM f WHERE (k, hot) IN ({tuples})
"""

ORDERED = """
SELECT id, s FROM f ORDER BY s DESC, id
SELECT id FROM f ORDER BY d NULLS FIRST, k DESC NULLS LAST, id
SELECT id FROM f ORDER BY t, m * -1, id
SELECT id FROM f ORDER BY a, id
SELECT id, m FROM f ORDER BY m DESC, id LIMIT 20 OFFSET 7
SELECT TRANSFORM(id) USING 'cat -n' AS (n, id) FROM (SELECT id FROM f ORDER BY m, id LIMIT 999999) x
"""


def make_row(number, chance):
    def maybe(value):
        return "\\N" if chance.random() < 0.05 else str(value)

    fields = [
        number,
        maybe(chance.randrange(100)),
        maybe(1 if chance.random() < 0.8 else chance.randrange(20)),
        maybe("".join(chance.choices("abc", k=chance.choice([0, 2, 20])))),
        maybe(chance.choice(["0.0", "-0.0", "NaN", "-Infinity", "1.5", number])),
        maybe(chance.randrange(100_000) / 100),
        maybe(f"{chance.choice([1, 1969, 2024]):04}-01-02 03:04:05.{chance.randrange(9):09}"),
        maybe("\x02".join(maybe(chance.randrange(3)) for _ in range(chance.randrange(3)))),
    ]
    return "\x01".join(map(str, fields)) + "\n"


class StagesTest(SkepTest):
    def setUp(self):
        super().setUp()
        chance = random.Random(8)
        for part, numbers in enumerate([range(3000), range(3000, 3010), range(3010, 6000)]):
            self.write(f"f/{part}", "".join(make_row(number, chance) for number in numbers))
        self.rows(TABLES.format(folder=self.folder))

    def results(self, settings, queries):
        script = "".join(f"{query}; SELECT 'next';" for query in queries)
        lines = self.rows(f"SET hive.groupby.position.alias=true; {settings} {script}")
        return [part.splitlines() for part in re.split("^next$", "\n".join(lines), flags=re.M)]

    def compare(self, text, arrange):
        queries = text.strip().splitlines()
        expected = self.results("", queries)
        for mode in MODES:
            results = self.results(mode, queries)
            for query, want, got in zip(queries, expected, results, strict=False):
                with self.subTest(mode=mode, query=query):
                    self.assertTrue(arrange(got) == arrange(want), f"{got[:9]} != {want[:9]}")

    def test_rows(self):
        tuples = ", ".join(f"({k}, {k % 7})" for k in range(150))
        self.compare(QUERIES.format(tuples=tuples), sorted)

    def test_order(self):
        self.compare(ORDERED, list)

    def test_lists_keep_the_order_of_a_sorted_subquery(self):
        queries = [
            f"SELECT collect_list(id) = sort_array(collect_list(id)){more}"
            f" FROM (SELECT id, k FROM f {order}) s GROUP BY k % 2 {sets}"
            for order, more, sets in [
                ("ORDER BY id", "", ""),
                ("ORDER BY id", "", "WITH ROLLUP"),
                ("ORDER BY id", " AND count(DISTINCT id % 5) = 5", ""),
                ("DISTRIBUTE BY k % 2 SORT BY id", " AND count(DISTINCT id % 5) = 5", ""),
            ]
        ]
        for query, rows in zip(queries, self.results(MODES[2], queries), strict=False):
            self.assertEqual(set(rows) - {""}, {"true"}, query)

    def test_a_random_value_is_drawn_once_for_a_row(self):
        # Each row of dim has one match, wherever its key falls.
        key = "(dim.k + floor(rand() * 6000)) % 6000 = f.id"
        counts = "SELECT count(dim.k), count(DISTINCT dim.k) FROM"
        sums = "SELECT GROUPING__ID AS id, sum(floor(rand() * 1e9)) AS s FROM f GROUP BY hot"
        script = (
            f"{counts} dim JOIN f ON {key}; {counts} dim, f WHERE {key};"
            f"{counts} f LEFT JOIN dim ON {key}; {counts} dim x JOIN dim USING (k) JOIN f"
            f" ON {key.replace('dim.k', 'dim.g + x.g')};"
            f"SELECT sum(if(id = 0, s, -s)) FROM ({sums} WITH ROLLUP) r"
        )
        for mode in MODES[1:]:
            self.assertEqual(self.rows(mode + script), ["60\t60"] * 4 + ["0"])

    def stages(self, query, settings=FORCED):
        return "\n".join(self.rows(f"{settings} EXPLAIN {query}"))

    def test_explain_shows_how_rows_meet(self):
        join = "SELECT {} x.k, count(*) FROM f x JOIN f y ON x.k = y.id GROUP BY x.k"
        shared = self.stages(join.format(""))
        self.assertEqual(shared.count("shuffled by"), 2, shared)
        self.assertIn("filtered by the keys of stage 1", shared)
        self.assertIn("Broadcast of stage 1 [id]", self.stages(join.format("/*+ MAPJOIN(y) */")))
        small = self.stages("SELECT id FROM f JOIN dim ON f.k = dim.k", CLUSTER)
        self.assertRegex(small, "(?s)Stage 1: on the driver.*Broadcast of stage 1")

        buckets = self.stages("SELECT b4.k, max(s) FROM b4 JOIN b8 ON b4.k = b8.k GROUP BY b4.k")
        self.assertIn("bucket join", buckets)
        self.assertNotIn("shuffled by", buckets)
        self.assertIn("sampled ranges", self.stages("SELECT id FROM f ORDER BY s"))
        self.assertIn("the bucket of k", self.stages("INSERT INTO b4 SELECT k, id FROM f"))
        self.assertIn(
            "1 task, since a window has no PARTITION BY",
            self.stages("SELECT rank() OVER (ORDER BY id) FROM f"),
        )

    def test_small_queries_run_in_process(self):
        self.assertNotIn("Stage", self.stages("SELECT count(*) FROM f", "SET skep.cluster=yarn;"))
        self.assertNotIn("Stage", self.stages("SELECT * FROM f LIMIT 3", CLUSTER))
        for engine in ("mr", "tez", "spark"):
            count = f"SET hive.execution.engine={engine}; SELECT count(*) FROM f"
            self.assertEqual(self.rows(count), ["6000"])

    def test_hot_key_is_split(self):
        query = "ANALYZE SELECT x.s, x.t, y.k FROM f x LEFT JOIN f y ON x.hot = y.id"
        self.assertIn("a hot key is split", self.stages(query))
        self.assertNotIn("hot key", self.stages(query.replace("x.hot", "x.id")))

    def test_one_row_outside_its_bucket_brings_a_shuffle(self):
        self.rows(
            "CREATE TABLE many (k INT) CLUSTERED BY (k) INTO 16 BUCKETS;"
            "INSERT INTO many SELECT id FROM f, (SELECT explode(split(space(7), ' '))) copies;"
            "CREATE TABLE copy (k INT)"
        )
        join = "SELECT many.k FROM many JOIN b8 ON many.k = b8.k"
        queries = [join, "SELECT k, count(*) FROM many GROUP BY k"]
        self.assertEqual(self.skep("-S", "-e", f"{FORCED} {';'.join(queries)}").stderr, "")

        files = sorted((self.folder / "home/warehouse/many").glob("0*"))
        stray = min(files[0].read_text().split(), key=int)
        with files[15].open("a") as file:
            print(stray, file=file)
        queries += [
            f"INSERT OVERWRITE TABLE copy {join}; SELECT * FROM copy",
            f"FROM ({join}) x INSERT OVERWRITE TABLE copy SELECT k WHERE k < 99 "
            "INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT max(k); SELECT * FROM copy",
        ]
        for query in queries:
            done = self.skep("-S", "-e", FORCED + query)
            self.assertIn("default.many has rows in the files of other buckets", done.stderr)
            self.assertTrue(sorted(done.stdout.splitlines()) == sorted(self.rows(query)), query)
        self.rows(FORCED + "INSERT OVERWRITE TABLE many SELECT * FROM many")
        self.assertEqual(self.skep("-S", "-e", FORCED + join).stderr, "")

    def test_distribute_by_keeps_a_key_in_one_script(self):
        self.write("first.sh", "#!/bin/sh\nuniq\n")
        rows = self.rows(
            f"{FORCED} ADD FILE first.sh; SELECT TRANSFORM(k) USING 'first.sh' AS (k INT) "
            "FROM (SELECT k FROM f DISTRIBUTE BY k SORT BY k) x"
        )
        self.assertCountEqual(rows, self.rows("SELECT DISTINCT k FROM f"))

    def test_writes(self):
        script = """
        CREATE TABLE p{n} (id INT, s STRING) PARTITIONED BY (k STRING)
          CLUSTERED BY (id) SORTED BY (s) INTO 3 BUCKETS;
        CREATE TABLE q{n} (id INT) PARTITIONED BY (hot INT) STORED AS PARQUET;
        CREATE TABLE t{n} (id INT, m DECIMAL(12,2)) PARTITIONED BY (s STRING) STORED AS ORC
          TBLPROPERTIES ('transactional'='true');
        CREATE TEMPORARY TABLE own AS SELECT id, m FROM f WHERE id % 3 = 0;
        FROM (SELECT * FROM f WHERE id > 5) x
          INSERT INTO p{n} SELECT id, s, substr(s, 1, 1)
          INSERT INTO q{n} SELECT id, hot WHERE k > 9
          INSERT INTO t{n} SELECT id, m, substr(s, 1, 1) WHERE id < 5000;
        UPDATE t{n} SET m = m + 1 WHERE id % 2 = 0;
        DELETE FROM t{n} WHERE id IN (SELECT k FROM dim);
        MERGE INTO t{n} t USING own ON t.id = own.id
          WHEN MATCHED AND own.m > 500 THEN DELETE
          WHEN MATCHED THEN UPDATE SET m = -own.m
          WHEN NOT MATCHED THEN INSERT VALUES (own.id, own.m, 'new');
        ALTER TABLE t{n} PARTITION (s='a') COMPACT 'major';
        SET mapreduce.job.reduces=3;
        INSERT OVERWRITE DIRECTORY '{folder}/all{n}' SELECT k FROM f DISTRIBUTE BY k SORT BY k;
        INSERT OVERWRITE LOCAL DIRECTORY 'own{n}' SELECT k FROM f DISTRIBUTE BY k SORT BY k;
        """
        checks = """
        SELECT *, regexp_extract(INPUT__FILE__NAME, '[^/]*$', 0) FROM p{n};
        SELECT * FROM q{n}; SELECT * FROM t{n};
        SELECT count(*) - count(DISTINCT s, ROW__ID) FROM t{n}
        """
        outcomes = []
        for n, mode in enumerate(["", *MODES, f"{FORCED} SET skep.cluster=processes-twice;"]):
            self.rows(mode + script.format(n=n, folder=self.folder))
            files = {
                (kind, path.name): path.read_text()
                for kind in ("all", "own")
                for path in (self.folder / f"{kind}{n}").iterdir()
            }
            outcomes.append((sorted(self.rows(checks.format(n=n))), files))
            self.assertTrue(outcomes[n][0] == outcomes[0][0], mode)
            self.assertTrue(outcomes[n][1] == outcomes[0][1], mode)
        self.assertEqual(list((self.folder / "home/warehouse").rglob("attempt-*")), [])

    def test_limits_count_all_tasks(self):
        message = self.error(
            f"{FORCED} SET hive.exec.max.dynamic.partitions=80;"
            "CREATE TABLE p (id INT) PARTITIONED BY (k INT); INSERT INTO p SELECT id, k FROM f"
        )
        self.assertIn("more than 80 dynamic partitions", message)
        self.assertEqual(self.rows("SHOW PARTITIONS p"), [])


if __name__ == "__main__":
    unittest.main()
