"""Spark, with its Hive 2.3 client, shares tables with Skep."""

import os
import sys
import time
import unittest

import samples
from installs import spark_home
from served import ServedTest

sys.path.insert(0, str(spark_home().parent))

from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession


class Spark(ServedTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        os.environ |= {"TZ": "UTC", "SPARK_LOCAL_IP": "127.0.0.1"}
        time.tzset()
        settings = {
            "spark.hadoop.hive.metastore.uris": cls.uri,
            "spark.hadoop.hive.exec.scratchdir": f"{cls.folder}/scratch",
            "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
            "spark.sql.warehouse.dir": str(cls.warehouse),
            "spark.sql.shuffle.partitions": 1,
            "spark.sql.codegen.wholeStage": False,
            "spark.ui.enabled": False,
            "spark.ui.showConsoleProgress": False,
            "spark.log.level": "OFF",
        }
        builder = SparkSession.builder.master("local[1]").config(map=settings)
        cls.spark = builder.enableHiveSupport().getOrCreate()
        cls.addClassCleanup(cls.spark.stop)

    def sql(self, statements):
        for statement in statements.split(";"):
            rows = self.spark.sql(statement).collect()
        return [list(row) for row in rows]

    def test_each_reads_what_the_other_wrote(self):
        for stored_as in samples.FORMATS:
            with self.subTest(stored_as):
                self.skep(samples.written_as(f"skep_{stored_as}", stored_as))
                rows = self.sql(f"SELECT * FROM skep_{stored_as} ORDER BY id")
                self.assertEqual(rows, samples.AS_PYTHON)
                self.sql(samples.written_as(f"spark_{stored_as}", stored_as))
                rows = self.skep(f"SELECT * FROM spark_{stored_as} ORDER BY id")
                self.assertEqual(rows, samples.AS_TEXT)

    def test_partitions_are_pruned_by_the_metastore(self):
        self.sql(
            "CREATE TABLE days (a INT) PARTITIONED BY (n INT, d DATE, s STRING) STORED AS PARQUET;"
            "INSERT INTO days VALUES (1, 9, DATE '2020-01-01', 'a(b'),"
            " (2, 10, DATE '2020-01-02', 'a/c'), (3, 11, DATE '2020-01-03', 'x')"
        )
        self.skep("INSERT INTO days PARTITION (n=100, d='2020-01-04', s='y') VALUES (4)")
        metrics = self.spark._jvm.org.apache.spark.metrics.source.HiveCatalogMetrics
        for condition, expected in (
            ("n > 9 AND n < 100", [2, 3]),
            ("d IN (DATE '2020-01-01', DATE '2020-01-04')", [1, 4]),
            ("s LIKE 'a(%' OR n = 11", [1, 3]),
            ("s = 'a/c'", [2]),
        ):
            metrics.reset()
            rows = self.sql(f"SELECT a FROM days WHERE {condition}")
            self.assertEqual(sorted(a for (a,) in rows), expected)
            self.assertEqual(metrics.METRIC_PARTITIONS_FETCHED().getCount(), len(expected))

        self.sql(
            "ALTER TABLE days DROP PARTITION (n=9);"
            "ALTER TABLE days PARTITION (n=11, d='2020-01-03', s='x')"
            " RENAME TO PARTITION (n=12, d='2020-01-03', s='x');"
            "INSERT OVERWRITE days PARTITION (n=100, d='2020-01-04', s='y') VALUES (5);"
            "ALTER TABLE days ADD COLUMNS (b INT); ALTER TABLE days RENAME TO dates"
        )
        rows = self.skep("SELECT a, b, n FROM dates ORDER BY a")
        self.assertEqual(rows, ["2\tNULL\t10", "3\tNULL\t12", "5\tNULL\t100"])
        self.assertFalse((self.warehouse / "dates/n=9").exists())

    def test_its_own_kind_of_table(self):
        self.sql("CREATE DATABASE own; CREATE TABLE own.t USING parquet AS SELECT 1 a")
        self.skep("INSERT INTO own.t VALUES (2); ALTER TABLE own.t RENAME TO own.u")
        self.assertEqual(self.sql("SELECT sum(a) FROM own.u"), [[3]])
        self.sql("CREATE TABLE own.j USING json AS SELECT 1 a")
        self.assertIn(
            "own.j is a table in a form of Spark's", self.skep_error("FROM own.j SELECT *")
        )
        self.assertRaisesRegex(AnalysisException, "SCHEMA_NOT_EMPTY", self.sql, "DROP DATABASE own")
        self.sql("DROP DATABASE own CASCADE")
        self.assertFalse((self.warehouse / "own.db").exists())

    def test_views_and_functions(self):
        self.skep(
            "CREATE TABLE base AS SELECT 1 a; CREATE VIEW of_skep AS SELECT a + 1 b FROM base"
        )
        self.sql("CREATE VIEW of_spark AS SELECT a + 2 c FROM default.base")
        self.assertEqual(self.sql("SELECT b FROM of_skep"), [[2]])
        self.assertEqual(self.skep("SELECT c FROM of_spark"), ["3"])
        upper = "org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper"
        self.assertEqual(self.sql(f"CREATE FUNCTION up AS '{upper}'; SELECT up('a')"), [["A"]])
        self.assertRaisesRegex(AnalysisException, "UNRESOLVED_ROUTINE", self.sql, "SELECT no(1)")

    def test_a_transactional_table_is_refused(self):
        self.skep("CREATE TRANSACTIONAL TABLE acid STORED AS ORC AS SELECT 1 a")
        with self.assertRaisesRegex(AnalysisException, "default.acid is a transactional table"):
            self.sql("SELECT * FROM acid")


if __name__ == "__main__":
    unittest.main(warnings="ignore")
