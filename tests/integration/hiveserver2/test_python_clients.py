"""PyHive with SQLAlchemy, impyla and dbt-hive."""

import datetime
import json
import shutil
import subprocess
import sys
import unittest
from decimal import Decimal
from pathlib import Path

from harness import SkepTest
from installs import install_once, python_packages

from server import Server

HERE = Path(__file__).resolve().parent
PACKAGES = python_packages(HERE / "requirements.txt")
sys.path.insert(0, str(PACKAGES))

import impala.dbapi  # noqa: E402
import impala.error  # noqa: E402
import sqlalchemy  # noqa: E402
from pyhive import exc, hive  # noqa: E402
from TCLIService.ttypes import TOperationState as State  # noqa: E402

VALUES = (
    "SELECT 1 AS i, 0.5D AS d, 1.50BD AS m, 'né' AS s, TIMESTAMP '2020-01-02 03:04:05' AS t, "
    "CAST(NULL AS INT) AS n, unhex('00FF') AS b"
)
ROW = (1, 0.5, Decimal("1.5"), "né", datetime.datetime(2020, 1, 2, 3, 4, 5), None, b"\0\xff")
NUMBERS = "(SELECT pos FROM (SELECT posexplode(split(space(24999), ' '))) s)"
SLOW = "SELECT TRANSFORM(1) USING 'sh -c \"sleep {} && cat\"' AS a"
GATED = "SELECT TRANSFORM(1) USING 'sh -c \"until [ -e {} ]; do sleep 0.1; done; cat\"' AS a"


class ClientTest(SkepTest):
    def serve(self, **options):
        self.server = self.enterContext(Server(self.folder / "home", **options))
        return self.server

    def check_queries(self, connection):
        cursor = connection.cursor()
        cursor.execute(VALUES)
        self.assertEqual(cursor.fetchall(), [ROW])
        cursor.execute(f"SELECT * FROM {NUMBERS} n ORDER BY pos")
        self.assertEqual([row[0] for row in cursor.fetchall()], list(range(25000)))
        cursor.close()
        connection.close()


class PyHive(ClientTest):
    def connect(self, **options):
        login = {"port": self.server.port, "username": "admin", "password": self.server.password}
        return hive.connect(self.server.host, **login | {"auth": "CUSTOM"} | options)

    def test_defaults_without_passwords(self):
        server = self.serve(auth=False)
        self.check_queries(hive.connect(server.host, server.port))
        self.check_queries(hive.connect(server.host, server.port, auth="NOSASL"))

    def test_passwords(self):
        server = self.serve()
        self.check_queries(self.connect())
        self.check_queries(self.connect(scheme="http", port=server.http_port, auth="BASIC"))
        with self.assertRaisesRegex(Exception, "Error validating the login"):
            self.connect(password="wrong")
        with self.assertRaisesRegex(exc.OperationalError, "needs a user and a password"):
            self.connect(auth="NOSASL", password=None)

    def test_polling_logs_and_cancelling(self):
        self.serve()
        cursor = self.enterContext(self.connect()).cursor()
        gate = self.folder / "gate"

        def poll_past(*states):
            while (state := cursor.poll().operationState) in states:
                pass
            return state

        cursor.execute(GATED.format(gate), async_=True)
        self.assertEqual(poll_past(State.PENDING_STATE), State.RUNNING_STATE)
        while not (lines := cursor.fetch_logs()):
            pass
        self.assertIn("Executing command", lines[0])
        gate.touch()
        self.assertEqual(cursor.fetchall(), [("1",)])
        gate.unlink()
        cursor.execute(GATED.format(gate), async_=True)
        cursor.cancel()
        self.assertEqual(poll_past(State.PENDING_STATE, State.RUNNING_STATE), State.CANCELED_STATE)

    def test_sqlalchemy_reflection(self):
        self.serve()
        engine = sqlalchemy.create_engine("hive://", creator=self.connect)
        self.addCleanup(engine.dispose)
        with engine.connect() as connection:
            for statement in (
                "CREATE DATABASE shop",
                "CREATE TABLE shop.t (a INT, m DECIMAL(9,2), l ARRAY<INT>) "
                "PARTITIONED BY (p STRING)",
                "INSERT INTO shop.t SELECT 1, 2.5, array(3), 'x'",
            ):
                connection.execute(sqlalchemy.text(statement))
            inspector = sqlalchemy.inspect(connection)
            self.assertEqual(inspector.get_schema_names(), ["default", "shop"])
            self.assertEqual(inspector.get_table_names("shop"), ["t"])
            self.assertEqual(inspector.get_indexes("t", "shop")[0]["column_names"], ["p"])
            self.assertFalse(inspector.has_table("absent"))
            self.assertFalse(inspector.has_table("absent", "shop"))
            table = sqlalchemy.Table(
                "t", sqlalchemy.MetaData(), schema="shop", autoload_with=connection
            )
            self.assertEqual(table.columns.keys(), ["a", "m", "l", "p"])
            rows = connection.execute(table.select().where(table.c.p == "x")).all()
            self.assertEqual(rows, [(1, Decimal("2.5"), "[3]", "x")])


class Impyla(ClientTest):
    def connect(self, **options):
        login = {"port": self.server.port, "user": "admin", "password": self.server.password}
        return impala.dbapi.connect("localhost", **login | {"auth_mechanism": "PLAIN"} | options)

    def test_defaults_without_passwords(self):
        server = self.serve(auth=False)
        self.check_queries(impala.dbapi.connect(server.host, server.port))

    def test_tls(self):
        server = self.serve(tls=True)
        self.check_queries(self.connect(use_ssl=True, ca_cert=str(server.certificate)))
        http = {"use_http_transport": True, "http_path": "cliservice", "port": server.http_port}
        self.check_queries(self.connect(use_ssl=True, **http))

    def test_metadata_and_slow_statements(self):
        self.serve()
        cursor = self.enterContext(self.enterContext(self.connect()).cursor())
        self.assertTrue(cursor.ping())
        cursor.execute(f"CREATE TABLE t AS {SLOW.format(0.3)}")
        self.assertIsNone(cursor.description)
        cursor.execute(SLOW.format(0.3))
        self.assertEqual(cursor.fetchall(), [("1",)])
        self.assertTrue(cursor.database_exists("default"))
        self.assertTrue(cursor.table_exists("t"))
        self.assertEqual(cursor.get_table_schema("t"), [("a", "STRING")])
        with self.assertRaisesRegex(impala.error.Error, "Table not found u"):
            cursor.execute("SELECT * FROM u")


class Dbt(ClientTest):
    def dbt(self, *arguments):
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "-r",
            HERE / "dbt-hive.txt",
        ]
        adapter = install_once(
            "python",
            HERE / "dbt-hive.txt",
            lambda to: subprocess.run([*pip, "--target", to], check=True),
        )
        env = self.env | {
            "PYTHONPATH": f"{PACKAGES}:{adapter}",
            "DBT_PORT": str(self.server.http_port),
            "DBT_PASSWORD": self.server.password,
            "DO_NOT_TRACK": "1",
        }
        done = subprocess.run(
            [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments],
            cwd=self.folder / "project",
            env=env,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stdout[-4000:] + done.stderr[-2000:])

    def test_views_tables_and_incremental_models(self):
        shutil.copytree(HERE / "dbt_project", self.folder / "project")
        self.serve()
        self.rows(
            "CREATE TABLE orders (id INT, customer INT, amount INT, day STRING);"
            "INSERT INTO orders VALUES (1, 1, 10, 'mon'), (2, 2, 20, 'tue'), (3, 2, 0, 'tue')"
        )
        self.dbt("build")
        self.rows("INSERT INTO orders VALUES (4, 1, 30, 'tue'), (5, 3, 5, 'wed')")
        self.dbt("build")
        for model, rows in {
            "totals": ["Ann\t40", "Bo\t20"],
            "appended": ["1\t10", "2\t20", "4\t30", "5\t5"],
            "merged": ["1\t30", "2\t20", "3\t5"],
            "daily": ["1\tmon", "1\twed", "2\ttue"],
        }.items():
            self.assertEqual(sorted(self.rows(f"SELECT * FROM shop.{model}")), rows)
        self.dbt("docs", "generate")
        catalog = json.loads((self.folder / "project/target/catalog.json").read_text())
        self.assertEqual(list(catalog["nodes"]["model.shop.totals"]["columns"]), ["name", "total"])


if __name__ == "__main__":
    unittest.main()
