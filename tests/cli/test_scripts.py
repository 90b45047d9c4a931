"""Options, scripts, settings files and errors."""

import os
import signal
import subprocess
import unittest

from harness import ROOT, SKEP, SkepTest

ENDLESS = """WITH n AS (SELECT pos FROM (SELECT posexplode(split(space(999), ' '))) t)
SELECT max(hash(a.pos, b.pos, c.pos, d.pos, e.pos)) FROM n a, n b, n c, n d, n e"""


def site(properties):
    entry = "<property><name>{}</name><value>{}</value></property>"
    entries = "".join(entry.format(*pair) for pair in properties.items())
    return f'<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{entries}</configuration>'


class OptionsTest(SkepTest):
    def test_rows_go_to_stdout_and_all_else_to_stderr(self):
        done = self.skep("-v", "-e", "SELECT 1, NULL, 'a b', array(1.5)")
        self.assertEqual(done.stdout, "1\tNULL\ta b\t[1.5]\n")
        self.assertRegex(done.stderr, r"^SELECT 1, NULL.*\nTime taken: .*, Fetched: 1 row\(s\)\n$")
        self.assertEqual(self.skep("-S", "-e", "SELECT 1").stderr, "")

    def test_variables(self):
        self.env["FROM_ENV"] = "e"
        self.env["HADOOP_USER_NAME"] = "ann"
        query = "SELECT '${a} ${hivevar:b} ${c} ${hiveconf:d} ${env:FROM_ENV} ${system:user.name}'"
        options = ["-d", "a=1", "--hivevar", "b=[x,y]", "--define", "c=k=v", "-hiveconf", "d="]
        self.assertEqual(self.rows(query, *options), ["1 [x,y] k=v  e ann"])

    def test_database(self):
        self.rows("CREATE DATABASE sales")
        self.assertEqual(self.rows("SELECT current_database()", "--database", "Sales"), ["sales"])
        self.assertIn("did you mean 'sales'", self.error("SELECT 1", "--database", "sale"))

    def test_usage_errors_and_version(self):
        self.assertIn("-f", self.skep("-e", "SELECT 1", "-f", "x", status=2).stderr)
        self.assertIn("vertical", self.skep("--outputformat", "xml", status=2).stderr)
        self.assertIn("a script with -f", self.skep("job.hql", status=2).stderr)
        self.assertIn("missing.hql", self.skep("-f", "missing.hql", status=1).stderr)
        self.assertRegex(self.skep("--version").stdout, r"^Skep \d+\.\d+\.\d+\n$")

    def test_home_defaults_to_the_xdg_data_folder(self):
        del self.env["SKEP_HOME"]
        self.rows("CREATE TABLE t (a INT)")
        self.assertTrue((self.folder / ".local/share/skep/warehouse/t").is_dir())
        self.env["XDG_DATA_HOME"] = str(self.folder / "data")
        self.rows("CREATE TABLE t (a INT)")
        self.assertTrue((self.folder / "data/skep/metastore.db").is_file())

    def test_init_files(self):
        self.env["HIVE_CONF_DIR"] = str(self.folder / "conf")
        self.write("conf/.hiverc", "SET a=site; SET b=site;")
        self.write(".hiverc", "SET b=user; SELECT 'quietly';")
        done = self.skep("-e", "SET a; SET b")
        self.assertEqual((done.stdout, done.stderr), ("quietly\na=site\nb=user\n", ""))
        first, second = self.write("1.hql", "SET a=1;"), self.write("2.hql", "SET a=${hiveconf:a}2")
        lines = self.rows("SET a; SET b", "-i", first, "-i", second)
        self.assertEqual(lines, ["a=12", "b is undefined"])

    def test_site_files(self):
        self.env |= {"HIVE_CONF_DIR": str(self.folder), "PLACE": str(self.folder)}
        properties = {"hive.metastore.warehouse.dir": "${env.PLACE}/${leaf}", "a": "1", "b": "1"}
        include = '<xi:include href="more.xml"/></configuration>'
        self.write("hive-site.xml", site(properties).replace("</configuration>", include))
        self.write("more.xml", site({"leaf": "tables"}))
        lines = self.rows(
            "CREATE TABLE t (a INT); SET a=3; RESET; SET a; SET b", "--hiveconf", "b=2"
        )
        self.assertEqual(lines, ["a=1", "b=2"])
        self.assertTrue((self.folder / "tables/t").is_dir())

    def test_bad_site_files(self):
        self.env["HIVE_CONF_DIR"] = str(self.folder)
        self.write("hive-site.xml", "<configuration><property></configuration>")
        self.assertIn("hive-site.xml", self.error("SELECT 1"))
        self.write("hive-site.xml", site({"hive.cli.print.header": "perhaps"}))
        self.assertRegex(self.error("SELECT 1"), "hive-site.xml: hive.cli.print.header")
        self.assertEqual(self.rows("SELECT 1", "--hiveconf", "hive.cli.print.header=false"), ["1"])


class ScriptTest(SkepTest):
    SCRIPT = (
        "-- it's a comment;\nSET x=1;\n/* ; */ SELECT ';', -- why\n "
        "${hiveconf:x};\n!echo a > b;\nSELECT 2"
    )

    def test_every_source_and_line_ending(self):
        for text in (self.SCRIPT, "\ufeff" + self.SCRIPT.replace("\n", "\r\n")):
            path = self.write("job.hql", text)
            for done in (
                self.skep("-f", path),
                self.skep("-f", f"file://{path}"),
                self.skep("-f", "/dev/stdin", stdin=text),
                self.skep(stdin=text),
                self.skep("-e", text),
                self.skep("-d", "name=job", "-e", "SOURCE ${name}.hql"),
            ):
                self.assertEqual(done.stdout, ";\t1\na > b\n2\n")

    def test_utf16_is_named(self):
        path = self.write("job.hql", "SELECT 1".encode("utf-16"))
        self.assertIn("UTF-16", self.skep("-f", path, status=1).stderr)

    def test_error_names_file_line_and_column(self):
        self.write(
            "inner.hql",
            "SELECT 1;\n\nSELECT '日本${v}',\n\t'語${v}', nmae FROM (SELECT 1 AS name) t;",
        )
        message = self.error("SOURCE inner.hql; SELECT 'not run'", "-d", "v=a\nlong\nvalue")
        first, line, caret = message.splitlines()
        self.assertRegex(first, r"^FAILED: inner.hql, line 4, column 11: .*did you mean 'name'")
        self.assertEqual(line, "    4 |  '語${v}', nmae FROM (SELECT 1 AS name) t")
        self.assertEqual(caret, "      |            ^")

    def test_unset_variable_is_named(self):
        self.assertIn("${hivevar:day} has no value", self.error("SELECT ${hivevar:day}"))

    def test_errors_can_be_ignored(self):
        done = self.skep(
            "-S", stdin="SET hive.cli.errors.ignore=true;\nSELEC 1;\n!false;\nSELECT 2;"
        )
        self.assertEqual(done.stdout, "2\n")
        self.assertEqual(done.stderr.count("FAILED: standard input, line"), 2)

    def test_quit_ends_the_whole_run(self):
        self.write("inner.hql", "SELECT 1; quit; SELECT 2;")
        self.assertEqual(self.rows("SOURCE inner.hql; SELECT 3"), ["1"])

    def test_source_of_itself(self):
        self.write("loop.hql", "SOURCE loop.hql;")
        self.assertIn("source itself", self.error("SOURCE loop.hql"))

    def test_shell_commands(self):
        self.assertEqual(self.rows("!sh -c 'echo a | tr a b'"), ["b"])
        self.assertIn("status 3", self.error("!sh -c 'exit 3'"))
        self.assertIn("cannot run no-such-program", self.error("!no-such-program"))

    def test_explain_analyze_counts_rows(self):
        self.rows("CREATE TABLE t AS SELECT pos FROM (SELECT posexplode(split(space(76), ' '))) p")
        self.assertRegex("\n".join(self.rows("EXPLAIN ANALYZE SELECT sum(pos) FROM t")), r"\b77\b")

    def test_a_table_that_needs_repair_is_named(self):
        def warnings(statements):
            return self.skep("-S", "-e", statements).stderr

        create = (
            f"CREATE EXTERNAL TABLE t (a INT) PARTITIONED BY (d INT) LOCATION '{self.folder}/t'"
        )
        self.assertEqual(warnings(f"{create}; SELECT * FROM t"), "")
        self.write("t/d=1/rows", "5\n")
        for statement in (
            "SELECT * FROM t, t u WHERE t.d = 1",
            "CREATE TABLE c AS SELECT a FROM t",
        ):
            self.assertEqual(warnings(statement).count("run MSCK REPAIR TABLE default.t"), 1)
        self.assertEqual(warnings("MSCK REPAIR TABLE t; SELECT * FROM t WHERE d = 2"), "")

    def test_dfs_listings(self):
        os.utime(self.write("d/a", "x" * 2048), (0, 86400))
        self.write("d/sub/b", "123")
        (self.folder / "d/a").chmod(0o640)
        found, file, folder = self.rows("dfs -ls d")
        self.assertEqual(found, "Found 2 items")
        self.assertRegex(file, r"^-rw-r-----   1 \S+ \S+       2048 1970-01-02 00:00 d/a$")
        self.assertRegex(folder, r"^drwx.{6}   - .* d/sub$")
        lines = self.rows(f"dfs -ls -C -R d; dfs -ls -C file://{self.folder}/d/a; dfs -du -h d")
        self.assertEqual(lines[:4], ["d/a", "d/sub", "d/sub/b", f"file://{self.folder}/d/a"])
        self.assertEqual(lines[4:], ["2 K  2 K  d/a", "3    3    d/sub"])
        self.assertEqual(self.rows("dfs -count d")[0].split(), ["2", "2", "2051", "d"])

    def test_tour_runs_twice_and_leaves_other_tables_alone(self):
        self.rows("CREATE TABLE orders (a INT); INSERT INTO orders VALUES (7)")
        expected = (ROOT / "tests/cli/tour.expected").read_text()
        for _ in range(2):
            self.assertEqual(self.skep("-f", "examples/tour.hql", cwd=ROOT).stdout, expected)
        self.assertEqual(self.rows("SELECT * FROM orders"), ["7"])


class ProcessTest(SkepTest):
    def start(self, *arguments, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        process = subprocess.Popen([SKEP, "-S", *arguments], env=self.env, text=True, **pipes)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def test_piped_statements_run_as_they_arrive(self):
        process = self.start()
        for number in range(3):
            print(f"SELECT\n{number};", file=process.stdin, flush=True)
            self.assertEqual(process.stdout.readline(), f"{number}\n")

    def test_closed_output_ends_quietly(self):
        process = self.start("-e", "SELECT explode(split(space(999999), ' '))")
        process.stdout.close()
        self.assertEqual((process.stderr.read(), process.wait()), ("", 128 + signal.SIGPIPE))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            process = self.start("-e", "SELECT 1", stdout=full)
        self.assertIn("cannot write to standard output", process.stderr.read())
        self.assertEqual(process.wait(), 1)

    def test_timeout(self):
        message = self.error(f"SET hive.query.timeout.seconds=200ms; {ENDLESS}")
        self.assertIn("ran longer than 0.2 s", message)


if __name__ == "__main__":
    unittest.main()
