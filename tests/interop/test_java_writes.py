"""Skep must read the encodings and layouts that only other writers use."""

import unittest

from harness import SkepTest

from jvm import run_java

ROWS = range(5000)


class JavaWrites(SkepTest):
    def read(self, name, definition):
        table = f"CREATE EXTERNAL TABLE {name} {definition} LOCATION '{self.folder / name}'"
        rows = self.rows(f"{table}; SELECT * FROM {name}", "--hiveconf=skep.scan.split.bytes=9999")
        return [row.split("\t") for row in rows]

    def check(self, rows, expected):
        for row, wanted in zip(rows, expected, strict=True):
            self.assertEqual(row, wanted)

    def test_files(self):
        run_java("WriteFiles.java", self.folder)
        with self.subTest("orc"):
            rows = self.read("orc", "(n BIGINT, d DECIMAL(9,2), t TIMESTAMP) STORED AS ORC")
            self.check(rows, map(orc_row, ROWS))
        with self.subTest("deltas"):
            rows = self.read(
                "deltas", f"LIKE FILE PARQUET '{self.folder}/deltas/0' STORED AS PARQUET"
            )
            self.check(rows, map(delta_row, ROWS))
        with self.subTest("lists"):
            rows = self.read(
                "lists", f"LIKE FILE PARQUET '{self.folder}/lists/0' STORED AS PARQUET"
            )
            structs = '[{"x":1},{"x":2}]'
            full = ["[1,2]", "[1,2]", structs, structs, "{1:1.25,2:2.5}"]
            self.check(rows, [full, ["[]", "NULL", "NULL", "NULL", "NULL"]])


def orc_row(i):
    number = 2**40 if i % 100 == 0 else i * 7 % 13 - 5
    return [str(number), f"{i}.50", f"{1000 + i}-07-01 12:00:00.000000123"]


def delta_row(i):
    return [
        str(i * i),
        f"a common prefix {i}" if i % 3 else "NULL",
        "false" if i % 7 else "true",
        f"{-i / 10:.1f}",
        "1970-01-01 09:00:00" + f".{i:09}".rstrip("0").rstrip("."),
    ]


if __name__ == "__main__":
    unittest.main()
