"""`skep -u` and the ODBC driver against Spark's Thrift server and Hive's HiveServer2."""

import random
import shutil
import tempfile
import threading
import time
import unittest
from ctypes import byref, c_long, create_string_buffer
from pathlib import Path

import unixodbc as odbc
from apache_metastore import JAVA, hive4_home, write_site
from harness import SkepTest
from installs import maven_jars
from loopback import LOOPBACK, free_port, serving
from spark_server import spark_thrift_server

SLEEP = "reflect('java.lang.Thread', 'sleep', 100000L)"


class Checks:
    def setUp(self):
        super().setUp()
        connection = odbc.connect(f"URL={{{self.url}}}")
        self.addCleanup(connection.free)
        self.statement = odbc.Handle(odbc.STMT, connection)

    def test_the_shell_prints_what_it_does_locally(self):
        query = """SELECT true b, 1Y t, 4L l, CAST(0.1 AS FLOAT) f, 1.0E10D d, 1.25BD m, '日本😀' x,
          unhex('6162') y, DATE '2020-01-02' dt, TIMESTAMP '2020-01-02 03:04:05.25' ts,
          array(1, 2) a, CAST(NULL AS INT) n, '${v}' v;
          SELECT explode(split(repeat('a,', 12000), ',')) c"""
        arguments = ("--outputformat=jsonfile", "--hivevar", "v=given")
        expected = self.rows(query, *arguments)
        for url in self.urls:
            rows = self.rows(query, *arguments, "-u", url, "-n", "ann")
            self.assertEqual((rows[:2], len(rows)), (expected[:2], len(expected)))

    def test_an_error_has_its_place(self):
        message = self.error("SET a=1;\nSELECT 1,\n  nmae FROM (SELECT 1 name) t", "-u", self.url)
        self.assertIn("line 3, column 3", message)

    def test_parameters_stay_values(self):
        pieces = [*"'\"`\\;?%_\n\t${}é😀0", "${system:user.name}", "--", "/*", "*/", "\\u0041"]
        generator = random.Random(1)
        texts = ["".join(generator.choices(pieces, k=8)) for _ in range(60)]
        values = [(text.encode(), odbc.VARCHAR) for text in texts]
        others = {"-1.25": odbc.NUMERIC, "-7": -5, "1.0E-9": odbc.DOUBLE, "2020-01-02": odbc.DATE}
        values += [(text.encode(), kind) for text, kind in others.items()]
        kept = [(create_string_buffer(data), c_long(len(data)), kind) for data, kind in values]
        for number, (data, length, kind) in enumerate(kept, 1):
            self.statement.BindParameter(number, 1, odbc.CHAR, kind, 0, 0, data, 0, byref(length))
        self.statement.run("SELECT " + ",".join(f"? c{n}" for n in range(len(kept))))
        self.assertEqual(self.statement.rows(), [[*texts, *others]])

    def test_catalog(self):
        self.statement.run(
            "CREATE TABLE listed (a INT, b DECIMAL(9,2), c ARRAY<INT>) STORED AS ORC"
        )
        self.statement.FreeStmt(0)
        self.statement.Tables(None, 0, None, 0, b"list%", odbc.NTS, b"TABLE", odbc.NTS)
        self.assertEqual(
            [row[1:4] for row in self.statement.rows()], [["default", "listed", "TABLE"]]
        )
        self.statement.Columns(None, 0, None, 0, b"listed", odbc.NTS, None, 0)
        self.assertEqual(
            [(row[3], row[4], row[6], row[8]) for row in self.statement.rows()],
            [("a", "4", "10", "0"), ("b", "3", "9", "2"), ("c", "12", "65535", None)],
        )


class SparkTest(Checks, SkepTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.url = cls.enterClassContext(spark_thrift_server(folder))
        cls.urls = [cls.url]

    def test_cancel_and_time_out(self):
        mark = self.folder / "running"
        leave_mark = f"reflect('org.apache.hadoop.fs.FileUtil', 'symLink', 'x', '{mark}')"

        def cancel_once_it_runs():
            while not mark.is_symlink():
                time.sleep(0.05)
            self.statement.Cancel()

        canceller = threading.Thread(target=cancel_once_it_runs, daemon=True)
        canceller.start()
        with self.assertRaisesRegex(odbc.OdbcError, "HY008"):
            self.statement.run(f"SELECT {leave_mark}, {SLEEP}")
        canceller.join()
        self.statement.SetStmtAttr(odbc.QUERY_TIMEOUT, 1, 0)
        with self.assertRaisesRegex(odbc.OdbcError, "HYT00"):
            self.statement.run(f"SELECT {SLEEP}")


class HiveTest(Checks, SkepTest):
    """With no engine, so it runs only what Hive can answer without starting a job."""

    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        home, jars = hive4_home(), maven_jars(Path(__file__).with_name("pom.xml"))
        shutil.copytree(home / "metastore_db", folder / "metastore_db")
        port = free_port()
        site = {
            "hive.server2.thrift.bind.host": LOOPBACK,
            "hive.server2.thrift.port": port,
            "hive.server2.webui.port": -1,
            "hive.server2.max.start.attempts": 1,
            "hive.server2.enable.doAs": "false",
            "hive.server2.materializedviews.registry.impl": "DUMMY",
            "hive.scheduled.queries.executor.enabled": "false",
            "hive.notification.event.poll.interval": "0s",
            "hive.execution.engine": "mr",
            "hive.cbo.enable": "false",
            "hive.metastore.warehouse.dir": f"file:{folder}/warehouse",
            "hive.exec.scratchdir": folder / "scratch",
        }
        write_site(folder / "hive-site.xml", site)
        command = [*JAVA, f"-Djava.io.tmpdir={folder}", "-cp", f"{folder}:{jars}/*:{home}/lib/*"]
        for package in ("lang", "util", "nio", "util.concurrent.atomic"):
            command.append(f"--add-opens=java.base/java.{package}=ALL-UNNAMED")
        command += ["-Dhive.root.logger=console", "org.apache.hive.service.server.HiveServer2"]
        cls.enterClassContext(serving(command, port, folder / "hive.log", cwd=folder))
        cls.url = f"jdbc:hive2://{LOOPBACK}:{port}/default"
        cls.urls = [cls.url]


if __name__ == "__main__":
    unittest.main()
