"""skep check."""

import json
import unittest
import zipfile

from harness import SkepTest

from server import Server


class CheckTest(SkepTest):
    def check(self, script, *arguments, status=0):
        self.write("job.hql", script)
        return json.loads(self.skep("check", "job.hql", "--json", *arguments, status=status).stdout)

    def failures(self, script, *arguments):
        report = self.check(script, *arguments, status=1)
        self.assertFalse(report["ok"])
        return {failure["line"]: failure["message"] for failure in report["failures"]}

    def snapshot(self):
        files = (p for p in self.folder.rglob("*") if p.name != "job.hql")
        return {p: p.is_file() and p.read_bytes() for p in files}

    def test_it_changes_and_runs_nothing(self):
        self.write("rows.txt", "1\n")
        self.rows("""
            CREATE DATABASE d;
            CREATE TABLE d.t (a INT) PARTITIONED BY (p INT);
            INSERT INTO d.t VALUES (1, 1), (2, 2);
            CREATE TRANSACTIONAL TABLE acid (a INT) STORED AS ORC;
            CREATE TABLE old AS SELECT 1 a""")
        self.env["TMPDIR"] = str(self.write("tmp/keep", "").parent)
        before = self.snapshot()
        report = self.check("""
            SET skep.hooks.pre=touch hook-ran;
            LOAD DATA INPATH 'rows.txt' INTO TABLE old;
            INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT TRANSFORM(a) USING 'touch ran' FROM d.t;
            EXPLAIN ANALYZE SELECT TRANSFORM(a) USING 'touch ran' FROM d.t;
            !touch shell-ran;
            dfs -rm rows.txt;
            CREATE EXTERNAL TABLE e (a INT) LOCATION 'made';
            CREATE EXTERNAL TABLE far (a INT) LOCATION 's3a://no-such-bucket/x';
            CREATE TABLE fresh AS SELECT * FROM old;
            CREATE MATERIALIZED VIEW m AS SELECT a FROM acid;
            ALTER MATERIALIZED VIEW m REBUILD;
            DROP TABLE old PURGE;
            ALTER TABLE fresh RENAME TO old;
            ALTER TABLE d.t PARTITION (p = 1) RENAME TO PARTITION (p = 3);
            ALTER TABLE d.t DROP PARTITION (p = 2);
            TRUNCATE TABLE d.t;
            ANALYZE TABLE d.t COMPUTE STATISTICS FOR COLUMNS;
            MSCK REPAIR TABLE d.t;
            EXPORT TABLE d.t TO 'exported';
            UPDATE acid SET a = 1;
            ALTER TABLE acid COMPACT 'major';
            CREATE ROLE r;
            GRANT SELECT ON old TO ROLE r;
            DROP DATABASE d CASCADE;
        """)
        self.assertEqual([note["line"] for note in report["unchecked"]], [6, 7])
        self.assertEqual([script["name"] for script in report["scripts"]], ["touch ran"])
        self.assertEqual(self.snapshot(), before)

    def test_it_makes_no_home(self):
        self.check("CREATE TABLE t (a INT); SELECT a FROM t")
        self.assertFalse((self.folder / "home").exists())

    def test_each_failure_has_its_place_and_cause(self):
        self.rows("CREATE TABLE real (a INT) PARTITIONED BY (p INT); CREATE DATABASE d")
        self.rows("CREATE TABLE d.t (a INT); ALTER TABLE real ADD PARTITION (p = 1)")
        script = """SELECT a,
              b FROM real;
            ALTER TABLE real ADD COLUMNS (b INT);
            SELECT b FROM real;
            CREATE TABLE bad (a INT, a INT);
            SELECT * FROM bad;
            SELEC 1;
            CREATE INDEX i ON TABLE real (a);
            ALTER TABLE real ADD PARTITION (p = 1);
            ALTER TABLE real PARTITION (p = 2) SET FILEFORMAT ORC;
            INSERT INTO real VALUES (1, 2, 2);
            ALTER TABLE real PARTITION (p = 2) SET FILEFORMAT ORC;
            INSERT INTO d.t SELECT * FROM real;
            UPDATE real SET a = 1;
            DROP DATABASE d;
            LOAD DATA LOCAL INPATH 'none.txt' INTO TABLE d.t;
            SET hive.exec.dynamic.partition.mode=sometimes;
            SELECT * FROM rael;
            SOURCE job.hql;
            QUIT;
            never read"""
        expected = {
            2: "Invalid column reference b",
            5: "Duplicate column name a",
            6: "the statement that makes default.bad fails, at job.hql:5",
            7: "Syntax error",
            8: "Indexes were removed",
            9: "already exists",
            10: "p=2",
            13: "column",
            14: "transactional",
            15: "is not empty",
            16: "no such file",
            17: "cannot be 'sometimes'",
            18: "did you mean 'real'",
            19: "sources itself",
        }
        found = self.failures(script)
        self.assertEqual(found.keys(), expected.keys())
        for line, words in expected.items():
            self.assertIn(words, found[line])
        text = self.skep("check", "job.hql", status=1).stdout
        self.assertIn("job.hql:2:15: error: Invalid column reference b", text)
        self.assertIn("14 would fail", text)
        self.assertIn("Table not found", self.failures("SELECT * FROM real", "--isolated")[1])

    def test_a_folder_shares_tables_but_not_sessions(self):
        self.write("jobs/0_common.hql", "CREATE TABLE log (a INT);")
        self.write("jobs/1_setup.hql", "SOURCE jobs/0_common.hql; CREATE DATABASE d; USE d;")
        self.write("jobs/2/temp.sql", "CREATE TEMPORARY TABLE t AS SELECT * FROM log;")
        self.write("jobs/3_use.hql", "SELECT * FROM log;\nSELECT * FROM t;")
        self.write("jobs/notes.txt", "not a script")
        report = json.loads(self.skep("check", "jobs", "--json", status=1).stdout)
        self.assertEqual(len(report["files"]), 4)
        places = [(failure["file"], failure["line"]) for failure in report["failures"]]
        self.assertEqual(places, [("jobs/3_use.hql", 2)])

    def test_transactional_tables_of_a_hive_metastore_are_only_read(self):
        server = self.enterContext(Server(self.folder / "other", "--metastore-port", 0, auth=False))
        server.run("-S", "-e", "CREATE TRANSACTIONAL TABLE acid (a INT) STORED AS ORC")
        failures = self.failures(
            """CREATE TABLE plain AS SELECT * FROM acid;
            INSERT INTO acid VALUES (1);
            DELETE FROM acid;
            CREATE TRANSACTIONAL TABLE another (a INT) STORED AS ORC;
            INSERT INTO plain SELECT * FROM acid;
            CREATE TRANSACTIONAL TABLE IF NOT EXISTS acid (a INT) STORED AS ORC;
            GRANT SELECT ON acid TO USER ann;
            DROP TABLE acid;""",
            "--hiveconf",
            f"hive.metastore.uris=thrift://{server.host}:{server.metastore_port}",
        )
        self.assertEqual(list(failures), [2, 3, 4])
        self.assertIn("only Hive can create or change them", failures[2])

    def test_variables(self):
        report = self.check(
            """SET hivevar:own=1; SET other=2;
            SELECT ${own}, ${hiveconf:other}, ${given}, '${day}';
            SELECT ${hiveconf:count};""",
            "--hivevar",
            "given=3",
            status=1,
        )
        self.assertEqual(
            {(v["name"], v["found"], v["line"]) for v in report["variables"]},
            {("hivevar:given", True, 2), ("hivevar:day", False, 2), ("hiveconf:count", False, 3)},
        )
        self.assertIn("${hiveconf:count} has no value", report["failures"][0]["message"])
        self.assertEqual([warning["line"] for warning in report["warnings"]], [2])

    def test_users_classes_are_named_and_not_loaded(self):
        with zipfile.ZipFile(self.folder / "mine.jar", "w") as jar:
            jar.writestr("com/x/F.class", "not a class")
        report = self.check(
            """ADD JAR mine.jar;
            CREATE TEMPORARY FUNCTION f AS 'com.x.F';
            CREATE FUNCTION g AS 'com.x.G' USING JAR 'hdfs:///lib/g.jar';
            CREATE TABLE t (a INT, s STRING) ROW FORMAT SERDE 'com.x.SerDe';
            SELECT upper(f(a)), f(s) + 1, reflect('java.lang.System', 'exit', 3) FROM t;
            SELECT s, g(a) FROM t GROUP BY s;
            SELECT x, y FROM t LATERAL VIEW f(s) v AS x, y;
            SELECT f(s)[0] FROM t;
            SELECT f(s).field FROM t;
            SELECT f(missing) FROM t;
            SELECT f(a), missing FROM t;
            SELECT h(a) FROM t;
            CREATE TABLE thrift ROW FORMAT SERDE 'com.x.Thrift';
            SELECT anything FROM thrift;
            SELECT * FROM thrift, nowhere;
            CREATE TABLE typed AS SELECT f(s) c FROM t;
            SELECT c[0] FROM typed;
            SELECT d FROM typed;""",
            status=1,
        )
        self.assertEqual([f["line"] for f in report["failures"]], [10, 11, 12, 15, 18])
        self.assertEqual([note["line"] for note in report["unchecked"]], [9, 14, 17])
        self.assertEqual(
            {need["name"]: need["found"] for need in report["jars"] + report["classes"]},
            {"mine.jar": True, "com.x.F": True}
            | dict.fromkeys(["hdfs:///lib/g.jar", "com.x.G", "com.x.SerDe", "com.x.Thrift"]),
        )

    def test_a_class_is_warned_of_once_and_a_plug_in_has_none(self):
        self.write("mine.so", "")
        report = self.check(
            """CREATE FUNCTION f AS 'com.x.F';
            CREATE FUNCTION g AS 'g' USING FILE 'mine.so';
            SELECT f(1), f(2), g(3);"""
        )
        self.assertEqual([need["name"] for need in report["classes"]], ["com.x.F"])
        self.assertEqual([note["line"] for note in report["warnings"]], [1, 3])

    def test_an_added_file_that_exists_passes(self):
        self.write("job.py", "")
        report = self.check("ADD FILE job.py; SELECT TRANSFORM (1) USING 'python3 job.py' AS (a)")
        self.assertEqual([need["found"] for need in report["added_files"]], [True])

    def test_a_missing_jar_is_a_warning_and_a_missing_file_a_failure(self):
        report = self.check("ADD JAR gone.jar;\nADD FILE gone.py", status=1)
        self.assertEqual([note["line"] for note in report["warnings"]], [1])
        self.assertEqual([failure["line"] for failure in report["failures"]], [2])
        self.assertEqual([n["found"] for n in report["jars"] + report["added_files"]], [False] * 2)

    def test_in_file_may_read_what_an_earlier_command_makes(self):
        self.write("here.txt", "")
        report = self.check(
            """SELECT in_file('a', 'here.txt');
            SELECT in_file('a', 'later.txt');
            ADD FILE hdfs:///lists/far.txt; SELECT in_file('a', 'far.txt');
            !touch later.txt;
            CREATE TABLE t AS SELECT in_file('a', 'later.txt') found;
            SELECT found, count(*) FROM t WHERE found GROUP BY found;
            SELECT in_file('later.txt');
            SELECT in_file('a', 'later.txt'), missing FROM t;""",
            status=1,
        )
        self.assertEqual([failure["line"] for failure in report["failures"]], [2, 7, 8])
        self.assertEqual([note["line"] for note in report["unchecked"]], [4, 5])

    def test_lineage(self):
        report = self.check("""
            CREATE TABLE o (id INT, who INT, price INT, tags ARRAY<STRING>) PARTITIONED BY (d INT);
            CREATE TABLE c (id INT, name STRING);
            CREATE VIEW v (n, p) AS SELECT name, price * d FROM o JOIN c ON who = c.id;
            CREATE TABLE sums AS SELECT n, sum(p) total, count(*) k FROM v GROUP BY n;
            FROM o LATERAL VIEW explode(tags) x AS tag
            INSERT INTO c SELECT rank() OVER (ORDER BY price), tag
            INSERT INTO sums SELECT 'a', (SELECT max(id) FROM c), who;
            SELECT id FROM o UNION SELECT id FROM c;
            LOAD DATA INPATH 's3a://b/in' INTO TABLE c;""")

        def short(names):
            return " ".join(name.removeprefix("default.") for name in names)

        self.assertEqual(
            [
                (
                    flow["target"],
                    short(flow["sources"]),
                    {column["name"]: short(column["sources"]) for column in flow["columns"]},
                )
                for flow in report["lineage"]
            ],
            [
                ("default.v", "c o", {"n": "c.name", "p": "o.d o.price"}),
                ("default.sums", "c o v", {"n": "c.name", "total": "o.d o.price", "k": ""}),
                ("default.c", "o", {"id": "o.price", "name": "o.tags"}),
                ("default.sums", "c o", {"n": "", "total": "c.id", "k": "o.who"}),
                (None, "c o", {"id": "c.id o.id"}),
                ("default.c", "s3a://b/in", {}),
            ],
        )


if __name__ == "__main__":
    unittest.main()
