"""Hive and Skep must find the same rows, with the same ids, in each other's ACID tables."""

import shutil
import unittest

from harness import SkepTest

from jvm import run_java

ROWS = 30_000
NUMBERS = f"SELECT i, 'old' FROM (SELECT posexplode(split(space({ROWS - 1}), ' ')) AS (i, x)) n"
WITH_IDS = "SELECT ROW__ID.writeid, ROW__ID.bucketid, ROW__ID.rowid, named_struct({})".format(
    "'num', num, 'word', word"
)
ACID = "'transactional'='true', 'no_auto_compaction'='true', 'orc.stripe.size'='1'"
TABLES = {
    "bucketed": f"""
        CREATE TABLE bucketed (num INT, word STRING) CLUSTERED BY (num) INTO 2 BUCKETS STORED AS ORC
        TBLPROPERTIES ({ACID});
        INSERT INTO bucketed {NUMBERS}""",
    "converted": f"""
        CREATE MANAGED TABLE converted (num INT, word STRING) STORED AS ORC
        TBLPROPERTIES ('transactional'='false');
        INSERT INTO converted {NUMBERS} WHERE i < 100;
        INSERT INTO converted {NUMBERS} WHERE i >= 100;
        ALTER TABLE converted SET TBLPROPERTIES ({ACID})""",
}
# Each statement, and the count of rows after it.
STEPS = [
    ("INSERT INTO {} VALUES (-1, NULL)", ROWS + 1),
    ("UPDATE {} SET word = 'new' WHERE num % 7 = 0", ROWS + 1),
    ("DELETE FROM {} WHERE num % 3 = 0", ROWS * 2 // 3 + 1),
    ("ALTER TABLE {} COMPACT 'minor'", ROWS * 2 // 3 + 1),
    ("ALTER TABLE {} COMPACT 'major'", ROWS * 2 // 3 + 1),
    ("DELETE FROM {} WHERE num % 3 = 1", ROWS // 3 + 1),
    ("INSERT OVERWRITE TABLE {} VALUES (1, 'only')", 1),
]


class Acid(SkepTest):
    def rows_with_ids(self, table):
        return sorted(self.rows(f"{WITH_IDS} FROM {table}"))

    def test_both_ways(self):
        expected = {}
        for table, creation in TABLES.items():
            self.rows(creation)
            for step, (statement, count) in enumerate(STEPS):
                self.rows(statement.format(table))
                copy = self.folder / f"{table}-{step}"
                shutil.copytree(self.folder / "home/warehouse" / table, copy)
                expected[copy] = self.rows_with_ids(table)
                self.assertEqual(len(expected[copy]), count)

        hives = self.folder / "hives"
        run_java("AcidTables.java", self.folder, hives, *expected)
        self.rows(f"""
            CREATE TABLE hives (num INT, word STRING) STORED AS ORC LOCATION '{hives}'
            TBLPROPERTIES ({ACID})""")
        expected[hives] = self.rows_with_ids("hives")
        for folder, rows in expected.items():
            with self.subTest(folder.name):
                found = sorted(folder.with_suffix(".out").read_text().splitlines())
                self.assertEqual(len(found), len(rows))
                for row, wanted in zip(found, rows, strict=True):
                    self.assertEqual(row, wanted)

        totals = "SELECT word, count(*), max(ROW__ID.writeid) FROM hives GROUP BY word"
        self.assertCountEqual(self.rows(totals), ["flushed\t1\t9", "new\t1000\t8", "old\t8000\t7"])
        self.rows("UPDATE hives SET word = 'skep' WHERE word = 'new'")
        self.rows("ALTER TABLE hives COMPACT 'major'")
        self.assertCountEqual(
            self.rows(totals), ["flushed\t1\t9", "old\t8000\t7", "skep\t1000\t19"]
        )


if __name__ == "__main__":
    unittest.main()
