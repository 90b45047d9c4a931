"""The ODBC driver under pyodbc."""

import datetime
import importlib
import sys
import tempfile
import unittest
from decimal import Decimal
from pathlib import Path

from installs import python_packages
from unixodbc import DRIVER  # This also loads the driver manager that pyodbc needs.

from server import Server

sys.path.append(str(python_packages(Path(__file__).with_name("requirements.txt"))))
pyodbc = importlib.import_module("pyodbc")

COLUMNS = (
    "n INT, b BOOLEAN, l BIGINT, d DOUBLE, m DECIMAL(38,10), s STRING, y BINARY, dt DATE, "
    "ts TIMESTAMP"
)
ROWS = [
    (
        1,
        True,
        -(2**63),
        0.1,
        Decimal("-1234567890123456789012345678.0123456789"),
        "it's ${x} \\ 日本😀?",
        b"\x00\xff",
        datetime.date(1, 2, 3),
        datetime.datetime.fromisoformat("2020-02-29 01:02:03.456789"),
    ),
    (2, *[None] * 8),
    (3, False, 0, -1e300, Decimal(0), "é😀" * 50000, bytes(range(256)) * 100, None, None),
    (4, None, None, None, None, "", b"", None, None),
]


class PyodbcTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        server = cls.enterClassContext(Server(home, "--no-web", tls=True))
        cls.address = (
            f"Driver={DRIVER};Host=localhost;Port={server.port};SSL=1;"
            f"sslTrustStore={server.certificate};UID=admin;PWD={server.password}"
        )

    def setUp(self):
        self.connection = pyodbc.connect(self.address)
        self.addCleanup(self.connection.close)
        self.cursor = self.connection.cursor()

    def rows(self, *arguments):
        return [tuple(row) for row in self.cursor.execute(*arguments)]

    def test_every_type_goes_in_and_comes_back(self):
        self.cursor.execute(f"CREATE TABLE typed ({COLUMNS}) STORED AS ORC")
        self.cursor.executemany(f"INSERT INTO typed VALUES ({','.join('?' * 9)})", ROWS)
        self.assertEqual(self.rows("SELECT * FROM typed ORDER BY n"), ROWS)
        self.assertEqual(self.cursor.description[4], ("m", Decimal, None, 38, 38, 10, True))
        self.assertEqual(
            self.rows("SELECT n FROM typed WHERE s = ? LIMIT ?", ROWS[0][5], 5), [(1,)]
        )

    def test_fast_executemany(self):
        self.cursor.execute(f"CREATE TABLE fast ({COLUMNS}) STORED AS ORC")
        rows = ROWS + [(n, *ROWS[0][1:]) for n in range(5, 300)]
        self.cursor.fast_executemany = True
        self.cursor.executemany(f"INSERT INTO fast VALUES ({','.join('?' * 9)})", rows)
        self.assertEqual(self.rows("SELECT * FROM fast ORDER BY n"), rows)

    def test_names_and_errors_beyond_the_bmp(self):
        self.assertEqual(self.rows("SELECT '😀' AS `é😀`"), [("😀",)])
        self.assertEqual(self.cursor.description[0][0], "é😀")
        with self.assertRaisesRegex(pyodbc.ProgrammingError, "é😀"):
            self.rows("SELECT `é😀`")

    def test_catalog_and_information(self):
        self.cursor.execute("CREATE TABLE listed (a INT, b VARCHAR(9), PRIMARY KEY (a) DISABLE)")
        self.assertEqual([t.table_schem for t in self.cursor.tables("listed")], ["default"])
        columns = [
            (c.column_name, c.type_name, c.column_size) for c in self.cursor.columns("listed")
        ]
        self.assertEqual(columns, [("a", "INT", 10), ("b", "VARCHAR", 9)])
        self.assertEqual([key.column_name for key in self.cursor.primaryKeys("listed")], ["a"])
        self.assertEqual(self.cursor.statistics("listed").fetchall(), [])
        self.assertEqual(self.cursor.getTypeInfo(pyodbc.SQL_BIGINT).fetchone().type_name, "BIGINT")
        self.assertEqual(self.connection.getinfo(pyodbc.SQL_DBMS_NAME), "Apache Hive")

    def test_two_results_are_read_in_turn(self):
        query = "SELECT pos FROM (SELECT posexplode(split(space(19999), ' '))) t"
        pairs = zip(self.cursor.execute(query), self.connection.execute(query), strict=True)
        self.assertTrue([(a.pos, b.pos) for a, b in pairs] == [(n, n) for n in range(20000)])

    def test_a_rollback_does_not_pretend(self):
        self.rows("SELECT 1")
        self.connection.rollback()
        self.cursor.execute("CREATE TABLE kept (a INT)")
        with self.assertRaisesRegex(pyodbc.Error, "already committed"):
            self.connection.rollback()


if __name__ == "__main__":
    unittest.main()
