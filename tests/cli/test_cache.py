"""The cache of decoded columns never changes a result."""

import os
import subprocess
import time
import unittest
from itertools import takewhile

from harness import SKEP, SkepTest

ROWS = """
SELECT i, CAST(i % 300 AS SMALLINT) AS small,
  if(i % 7 = 0, NULL, i * 1000000007L * (i % 3 - 1)) AS wide,
  CAST(i AS DECIMAL(38, 10)) * pow(-10, i % 20) AS d,
  if(i % 11 = 0, NULL, concat('kind of row ', i % 5)) AS few,
  md5(CAST(i AS STRING)) AS many, CAST(from_unixtime(i * 86399) AS TIMESTAMP) AS t,
  i % 2 = 0 AS even,
  CAST(concat(i, '000000000000000000000') AS DECIMAL(38, 0)) * (i % 3 - 1) AS huge,
  if(i % 13 = 0, NULL, array(named_struct('a', i, 'b', repeat('x', i % 20)))) AS nested
FROM (SELECT posexplode(split(space(9999), ' ')) AS (i, blank)) numbers
"""
QUERIES = """
SELECT sum(hash(*)), count(wide), count(few) FROM {0};
SELECT few, count(*), min(many), max(t), sum(huge) FROM {0}
WHERE i BETWEEN 2040 AND 4100 GROUP BY few ORDER BY few;
SELECT * FROM {0} WHERE small = 299 AND wide IS NULL ORDER BY i;
SELECT count(*) FROM {0} WHERE wide < 0;
"""


class CacheTest(SkepTest):
    def start(self, *settings):
        command = [SKEP, "-S", *(f"--hiveconf={each}" for each in settings)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.shell = self.enterContext(subprocess.Popen(command, env=self.env, text=True, **pipes))

    def ask(self, statements):
        print(f"{statements}; SELECT 'end';", file=self.shell.stdin, flush=True)
        return [line.rstrip("\n") for line in takewhile("end\n".__ne__, self.shell.stdout)]

    def bytes_read(self):
        with open(f"/proc/{self.shell.pid}/io") as counters:
            return int(counters.readline().split()[1])

    def external_table(self, content):
        path = self.write("t/data", content)
        self.rows(f"CREATE EXTERNAL TABLE t (a INT) LOCATION '{path.parent}'")
        time.sleep(0.05)  # A file that is younger is not kept.
        return path

    def test_rows_are_the_same_with_any_policy_and_size(self):
        formats = ("textfile", "orc", "parquet")
        self.rows(
            ";".join(f"CREATE TABLE in_{name} STORED AS {name} AS {ROWS}" for name in formats)
        )
        script = "".join(QUERIES.format(f"in_{name}") for name in formats) * 3
        expected = self.rows(script, "--hiveconf=skep.cache=none")
        for setting in ("skep.cache=all", "skep.cache=repeated", "skep.cache.size=600KB"):
            with self.subTest(setting):
                self.assertEqual(self.rows(script, f"--hiveconf={setting}"), expected)

    def test_the_third_query_reads_no_file(self):
        self.external_table("1\n" * 500_000)
        self.start()
        for reads_file in (True, True, False):
            before = self.bytes_read()
            self.assertEqual(self.ask("SELECT sum(a) FROM t"), ["500000"])
            self.assertEqual(self.bytes_read() - before >= 1_000_000, reads_file)

    def test_a_change_by_another_program_is_seen(self):
        path = self.external_table("1\n")
        self.start("skep.cache=all")
        self.assertEqual(self.ask("SELECT sum(a) FROM t"), ["1"])
        times = path.stat()
        for digit in "2345":
            path.write_text(f"{digit}\n")
            os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
            self.assertEqual(self.ask("SELECT sum(a) FROM t"), [digit])
        self.write("t/more", "10\n")
        self.assertEqual(self.ask("SELECT sum(a) FROM t"), ["15"])
        path.unlink()
        self.assertEqual(self.ask("SELECT sum(a) FROM t"), ["10"])

    def test_a_change_of_the_table_is_seen(self):
        self.external_table("1\n2\n")
        self.start("skep.cache=all")
        self.assertEqual(self.ask("SELECT max(a) FROM t"), ["2"])
        self.ask("ALTER TABLE t SET SERDEPROPERTIES ('serialization.null.format'='2')")
        self.assertEqual(self.ask("SELECT max(a) FROM t"), ["1"])
        self.ask("ALTER TABLE t CHANGE a a DOUBLE")
        self.assertEqual(self.ask("SELECT max(a) FROM t"), ["1.0"])

    def test_fields_that_do_not_parse_warn_every_time(self):
        self.external_table("1\nx\n")
        done = self.skep("--hiveconf=skep.cache=all", "-e", "SELECT sum(a) FROM t;" * 3)
        self.assertEqual(done.stdout.split(), ["1"] * 3)
        self.assertEqual(done.stderr.count("WARNING"), 3, done.stderr)


if __name__ == "__main__":
    unittest.main()
