"""skep test, the runner of SQL test files."""

import unittest
from xml.etree import ElementTree

from harness import SkepTest
from test_scripts import ENDLESS

PASSING = """
CREATE TABLE t (a INT);
SELECT stack(2, 'b', 'a');
--? a
--? b
SELECT '', from_unixtime(0) UNION ALL SELECT 'x', NULL ORDER BY 1;
--> \t1970-01-01 00:00:00
--> x\tNULL
SELECT missing;
--! missing
SET a=b
c;
--~ spans lines
dfs -touchz ${hivevar:tmp}/new;
dfs -cat ${hivevar:dir}/data;
--> beside the test
"""


class TestCommandTest(SkepTest):
    def report(self, text, *options):
        return self.skep("test", *options, self.write("one.test", text), status=1).stdout

    def test_files_pass_in_homes_of_their_own(self):
        self.env["TZ"] = "Asia/Tokyo"
        self.write("suite/data", "beside the test\n")
        for name in ("a", "b", "c"):
            self.write(f"suite/{name}.test", PASSING)
        self.assertIn("3 passed, 0 failed", self.skep("test", "suite").stdout)
        self.assertFalse((self.folder / "home").exists())

    def test_each_kind_of_difference_fails(self):
        diff = self.report("\nSELECT stack(3, 1, 2, 4);\n--> 1\n--> 3\n--> 4\n")
        self.assertRegex(diff, r"one.test:2: SELECT stack.*\n.*\n +1\n +- 3\n +\+ 2\n +4\n")
        self.assertIn("expected 0 rows", self.report("SELECT 1;"))
        self.assertIn("should fail", self.report("SELECT 1;\n--! x"))
        self.assertIn("should contain", self.report("SELECT x, 'in the text';\n--! in the text"))
        self.assertIn("no warning", self.report("SET a=1;\n--~ x"))
        self.assertIn("FAILED: line 1", self.report("SELEC 1;"))
        self.assertIn("must come after", self.report("SELECT 1\n--> 1\n+ 1;"))
        self.assertIn("no statements", self.report("-- nothing"))

    def test_a_timeout_names_the_running_statement(self):
        # On a busy machine the time may be up before that statement starts.
        reports = (self.report(f"SET a=1;\n{ENDLESS};", f"--timeout={n}") for n in (1, 8, 64))
        self.assertTrue(any("one.test:2: timed out" in report for report in reports))

    def test_junit(self):
        self.write("good.test", "SELECT 1;\n--> 1")
        self.write("bad.test", "SELECT '<\\001>';")
        self.skep("test", ".", "--junit", "report.xml", status=1)
        suite = ElementTree.parse(self.folder / "report.xml").getroot()
        self.assertEqual((suite.get("tests"), suite.get("failures")), ("2", "1"))
        self.assertIn("+ <\\x01>", suite.find("testcase[@name='bad']/failure").text)


if __name__ == "__main__":
    unittest.main()
