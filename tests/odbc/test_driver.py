"""The ODBC driver, through unixODBC's C interface and isql."""

import os
import random
import struct
import subprocess
import tempfile
import threading
import time
import unittest
from ctypes import (
    Structure,
    addressof,
    byref,
    c_char,
    c_double,
    c_int,
    c_long,
    c_short,
    c_ushort,
    c_void_p,
    create_string_buffer,
)

import unixodbc as odbc
from harness import SkepTest
from unixodbc import CHAR, NO_DATA, NTS, VARCHAR, WCHAR, OdbcError

from server import Server

ENDLESS = """WITH n AS (SELECT pos FROM (SELECT posexplode(split(space(999), ' '))) t)
SELECT max(hash(a.pos, b.pos, c.pos, d.pos, e.pos)) FROM n a, n b, n c, n d, n e"""
PASSWORD = "long a;b}c"
# A sanitizer's runtime, for the programs that load the driver. The server has its own.
PRELOADED = {name: os.environ.pop(name, "") for name in ("LD_PRELOAD", "LSAN_OPTIONS")}


class DriverTest(SkepTest):
    @classmethod
    def setUpClass(cls):
        home = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.server = cls.enterClassContext(Server(home))
        cls.place = f"Host=127.0.0.1;Port={cls.server.port}"
        cls.connection = odbc.connect(
            f"{cls.place};UID=admin;PWD={cls.server.password};hivevar:v=7"
        )
        cls.addClassCleanup(cls.connection.free)

    def setUp(self):
        super().setUp()
        self.statement = odbc.Handle(odbc.STMT, self.connection)
        self.addCleanup(self.statement.free)
        self.bound = []

    def query(self, text):
        self.statement.run(text)
        return self.statement.rows()

    def bind(self, number, data, c_type=CHAR, sql_type=VARCHAR):
        buffer, length = create_string_buffer(data), c_long(len(data))
        self.bound += [buffer, length]
        self.statement.BindParameter(number, 1, c_type, sql_type, 0, 0, buffer, 0, byref(length))

    def first_value(self, expression, c_type, size=64):
        """The return code and the bytes."""
        self.statement.run(f"SELECT {expression}")
        self.statement.Fetch()
        buffer, length = create_string_buffer(size), c_long()
        code = self.statement.GetData(1, c_type, buffer, size, byref(length))
        return code, buffer.raw[: length.value]

    def test_only_odbc_calls_are_exported(self):
        names = subprocess.check_output(["nm", "-Dj", "--defined-only", odbc.DRIVER], text=True)
        self.assertIn("SQLExecDirectW", names)
        self.assertEqual([name for name in names.split() if not name.startswith("SQL")], [])

    def test_any_text_comes_back_as_it_went(self):
        pieces = [*"'\"`\\;?%_\n\r\t\0${}é😀0", "${v}", "${env:HOME}", "--", "/*", "*/", "\\u0041"]
        generator = random.Random(1)
        for _ in range(20):
            texts = [
                "".join(generator.choices(pieces, k=generator.randrange(9))) for _ in range(20)
            ]
            for number, text in enumerate(texts, 1):
                self.bind(
                    number, *((text.encode("utf-16-le"), WCHAR) if number % 2 else (text.encode(),))
                )
            self.assertEqual(self.query("SELECT " + ",".join("?" * len(texts))), [texts])

    def test_only_bare_question_marks_are_parameters(self):
        self.bind(1, b"-5", sql_type=odbc.INTEGER)
        self.bind(2, b"1", sql_type=-5)
        text = "SELECT '?\\'?', \"?\" `?``?`, /* ? */ 1-?, ${v} -- ?\n LIMIT ?; -- ?"
        self.assertEqual(self.query(text), [["?'?", "?", "6", "7"]])
        self.statement.run("SET a.b=what?")
        self.assertEqual(self.query("SET a.b"), [["a.b=what?"]])
        with self.assertRaisesRegex(OdbcError, "07002.*parameter 3"):
            self.query("SELECT ?, ?, ?")

    def test_parameters_take_their_declared_type(self):
        for data, c_type, sql_type, expected in (
            (b" 12.50 ", CHAR, odbc.NUMERIC, "12.5"),
            (struct.pack("q", -(2**63)), odbc.C_BIGINT, -5, str(-(2**63))),
            (struct.pack("d", float("-inf")), odbc.DOUBLE, odbc.DOUBLE, "-Infinity"),
            (struct.pack("d", 1e-300), odbc.C_DEFAULT, odbc.DOUBLE, "1.0E-300"),
            (
                bytes([5, 2, 0]) + (12345).to_bytes(16, "little"),
                odbc.NUMERIC,
                odbc.NUMERIC,
                "-123.45",
            ),
            (struct.pack("6hI", 2020, 2, 29, 1, 2, 3, 4), 93, 93, "2020-02-29 01:02:03.000000004"),
            (b"2020-02-29", CHAR, odbc.DATE, "2020-02-29"),
            (b"\0\xff", odbc.BINARY, odbc.BINARY, "00FF"),
        ):
            self.bind(1, data, c_type, sql_type)
            self.assertEqual(self.query("SELECT ?"), [[expected]])
        for data, c_type, sql_type, state in (
            (b"1 OR true", CHAR, odbc.INTEGER, "22018"),
            (b"1) --", CHAR, odbc.DOUBLE, "22018"),
            (b"0'", CHAR, odbc.BINARY, "22018"),
            (b"2147483648", CHAR, odbc.INTEGER, "22003"),
            (struct.pack("3h", 2021, 2, 29), odbc.DATE, odbc.DATE, "22007"),
            (b"\x3d\xd8", WCHAR, VARCHAR, "22018"),
        ):
            self.bind(1, data, c_type, sql_type)
            with self.assertRaisesRegex(OdbcError, state):
                self.query("SELECT ?")

    def test_escape_sequences(self):
        text = "SELECT {fn ucase('{a}')}, {d '2020-01-03'} > {ts '2020-01-02 03:04:05'}"
        self.assertEqual(self.query(text), [["{A}", "1"]])
        with self.assertRaisesRegex(OdbcError, "42000.*call"):
            self.query("{call p()}")

    def test_long_values_go_and_come_in_pieces(self):
        text = "aé😀" * 5000
        wide, token, length = text.encode("utf-16-le"), c_void_p(), c_long(odbc.DATA_AT_EXEC)
        self.statement.BindParameter(1, 1, WCHAR, VARCHAR, 0, 0, 42, 0, byref(length))
        self.assertEqual(self.statement.run("SELECT x, x FROM (SELECT ? x) t"), odbc.NEED_DATA)
        self.assertEqual(
            (self.statement.ParamData(byref(token)), token.value), (odbc.NEED_DATA, 42)
        )
        for start in range(0, len(wide), 1006):  # Some pieces end inside a surrogate pair.
            self.statement.PutData(wide[start : start + 1006], len(wide[start : start + 1006]))
        self.statement.ParamData(byref(token))
        self.statement.Fetch()
        for number, c_type, room, expected in ((1, WCHAR, 98, wide), (2, CHAR, 100, text.encode())):
            buffer, got = create_string_buffer(101), b""
            while self.statement.GetData(number, c_type, buffer, 101, byref(length)) != NO_DATA:
                self.assertEqual(length.value, len(expected) - len(got))
                got += buffer.raw[: min(room, length.value)]
            self.assertEqual(got, expected)

    def test_conversions(self):
        numeric = bytes([38, 2, 0]) + (1250).to_bytes(16, "little")
        for expression, c_type, expected in (
            ("'12'", odbc.INTEGER, (0, struct.pack("i", 12))),
            ("-2.9BD", odbc.INTEGER, (odbc.WITH_INFO, struct.pack("i", -2))),
            ("2.5BD", odbc.DOUBLE, (0, struct.pack("d", 2.5))),
            ("CAST(-12.5 AS DECIMAL(9,2))", odbc.NUMERIC, (0, numeric)),
            ("DATE '0001-02-03'", odbc.C_DEFAULT, (0, struct.pack("3h", 1, 2, 3))),
            (
                "TIMESTAMP '2020-01-02 03:04:05.5'",
                93,
                (0, struct.pack("6hI", 2020, 1, 2, 3, 4, 5, 500000000)),
            ),
            ("CAST(0.1 AS FLOAT)", CHAR, (0, b"0.1")),
            ("CAST(unhex('61FF') AS STRING)", WCHAR, (0, "a\ufffd".encode("utf-16-le"))),
        ):
            self.assertEqual(self.first_value(expression, c_type), expected, expression)
        for expression, c_type, size, state in (
            ("256", odbc.C_UTINYINT, 1, "22003"),
            ("1e30", odbc.C_BIGINT, 8, "22003"),
            ("123456", CHAR, 4, "22003"),
            ("'x'", odbc.INTEGER, 4, "22018"),
            ("1", odbc.DATE, 6, "07006"),
        ):
            with self.assertRaisesRegex(OdbcError, state):
                self.first_value(expression, c_type, size)

    def test_blocks_of_rows_bound_by_row_and_by_column(self):
        class Row(Structure):
            _fields_ = (("text", c_char * 5), ("length", c_long))

        text = "SELECT pos, NULLIF(pos / 2, 1) FROM (SELECT posexplode(split(space(10000), ' '))) t"
        numbers, halves, marks = (c_int * 999)(), (c_double * 999)(), (c_long * 999)()
        fetched, statuses, got = c_long(), (c_ushort * 999)(), []
        self.statement.SetStmtAttr(odbc.ROW_ARRAY_SIZE, 999, 0)
        self.statement.SetStmtAttr(odbc.ROWS_FETCHED_PTR, byref(fetched), 0)
        self.statement.SetStmtAttr(odbc.ROW_STATUS_PTR, statuses, 0)
        self.statement.BindCol(1, odbc.INTEGER, numbers, 0, None)
        self.statement.BindCol(2, odbc.DOUBLE, halves, 0, marks)
        self.statement.run(text)
        while self.statement.Fetch() != NO_DATA:
            got += [(numbers[i], marks[i] > 0 and halves[i]) for i in range(fetched.value)]
        self.assertTrue(got == [(n, n != 2 and n / 2) for n in range(10001)])

        rows = (Row * 4)()
        self.statement.FreeStmt(2)
        self.statement.SetStmtAttr(odbc.ROW_ARRAY_SIZE, 4, 0)
        self.statement.SetStmtAttr(odbc.ROW_BIND_TYPE, 16, 0)
        self.statement.SetStmtAttr(odbc.MAX_ROWS, 3, 0)
        self.statement.BindCol(1, CHAR, rows, 5, addressof(rows) + 8)
        self.statement.run("SELECT explode(array('a', 'too long', NULL, 'unreached'))")
        self.assertEqual(self.statement.Fetch(), odbc.WITH_INFO)
        self.assertEqual(
            [(r.text, r.length) for r in rows[:3]], [(b"a", 1), (b"too ", 8), (b"", -1)]
        )
        self.assertEqual(statuses[:4], [0, 6, 0, 3])

    def test_an_array_of_parameters_is_one_insert(self):
        self.statement.run("CREATE TABLE arrays (n INT, s STRING)")
        numbers, texts = (c_int * 4)(1, 2, 3, 4), create_string_buffer(b"a\0\0b\0\0c\0\0d'\0")
        lengths, skips = (c_long * 4)(NTS, odbc.NULL_DATA, NTS, NTS), (c_ushort * 4)(0, 0, 1, 0)
        statuses, processed = (c_ushort * 4)(), c_long()
        self.statement.SetStmtAttr(odbc.PARAMSET_SIZE, 4, 0)
        self.statement.SetStmtAttr(odbc.PARAM_OPERATION_PTR, skips, 0)
        self.statement.SetStmtAttr(odbc.PARAM_STATUS_PTR, statuses, 0)
        self.statement.SetStmtAttr(odbc.PARAMS_PROCESSED_PTR, byref(processed), 0)
        self.statement.BindParameter(1, 1, odbc.INTEGER, odbc.INTEGER, 0, 0, numbers, 0, None)
        self.statement.BindParameter(2, 1, CHAR, VARCHAR, 0, 0, texts, 3, lengths)
        self.statement.run("INSERT INTO arrays (n, s) VALUES (?, upper(?));")
        self.statement.RowCount(byref(count := c_long()))
        self.assertEqual((statuses[:], processed.value, count.value), ([0, 0, 7, 0], 4, 3))
        self.assertEqual(
            self.query("SELECT count(DISTINCT INPUT__FILE__NAME) FROM arrays"), [["1"]]
        )
        self.statement.run("INSERT INTO arrays SELECT ? + 10, ?")
        expected = [["1", "A"], ["2", None], ["4", "D'"], ["11", "a"], ["12", None], ["14", "d'"]]
        self.assertEqual(self.query("SELECT * FROM arrays ORDER BY n"), expected)

    def test_a_prepared_query_is_described(self):
        name, kind, size, scale = create_string_buffer(9), c_short(), c_long(), c_short()
        self.statement.Prepare(b"SELECT CAST(? AS DECIMAL(7,3)) AS price", NTS)
        self.statement.DescribeCol(1, name, 9, None, byref(kind), byref(size), byref(scale), None)
        self.assertEqual((name.value, kind.value, size.value, scale.value), (b"price", 3, 7, 3))

    def test_catalog(self):
        for text in (
            "CREATE DATABASE shop",
            "CREATE TABLE shop.a_b (id INT COMMENT 'key', price DECIMAL(9,2), tags ARRAY<STRING>, "
            "code VARCHAR(5), PRIMARY KEY (id) DISABLE) PARTITIONED BY (day DATE)",
            "CREATE TABLE shop.axb (id INT, FOREIGN KEY (id) REFERENCES shop.a_b (id) DISABLE)",
            "CREATE VIEW shop.all_ids AS SELECT id FROM shop.axb",
        ):
            self.statement.run(text)

        def listed(call, names, columns):
            getattr(self.statement, call)(
                *(a for n in names for a in (n and n.encode() if n != "" else b"", NTS))
            )
            return [" ".join(str(row[i]) for i in columns) for row in self.statement.rows()]

        everything = ["a_b TABLE", "axb TABLE", "all_ids VIEW"]
        self.assertEqual(listed("Tables", (None, "SHOP", None, None), (2, 3)), everything)
        self.assertEqual(listed("Tables", (None, "shop", "a\\_%", "'TABLE'"), (2,)), ["a_b"])
        self.assertEqual(listed("Tables", (None, "shop", "%", "VIEW"), (2,)), ["all_ids"])
        self.assertEqual(listed("Tables", ("", "%", "", ""), (1,)), ["default", "shop"])
        self.assertEqual(
            listed("Columns", (None, "shop", "a\\_b", None), (3, 4, 6, 8, 11, 16)),
            ["id 4 10 0 key 1", "price 3 9 2 None 2", "tags 12 65535 None None 3",
             "code 12 5 None None 4", "day 91 10 None None 5"],
        )  # fmt: skip
        self.assertEqual(listed("PrimaryKeys", (None, "shop", "a_b"), (3, 4)), ["id 1"])
        keys = listed("ForeignKeys", (None, None, None, None, "shop", "axb"), (2, 3, 6, 7))
        self.assertEqual(keys, ["a_b id axb id"])
        self.statement.GetTypeInfo(0)
        codes = [int(row[1]) for row in self.statement.rows()]
        self.assertEqual((len(codes), codes), (14, sorted(codes)))

    def test_errors_cancel_and_time_out(self):
        def cancel_once_it_runs():
            while self.server.metrics()["skep_queries_running"] == 0:
                time.sleep(0.05)
            self.statement.Cancel()

        with self.assertRaisesRegex(OdbcError, r"42S02 .*\[Skep\].*absent"):
            self.query("SELECT * FROM absent")
        while self.server.metrics()["skep_queries_running"] > 0:
            time.sleep(0.05)
        canceller = threading.Thread(target=cancel_once_it_runs, daemon=True)
        canceller.start()
        with self.assertRaisesRegex(OdbcError, "HY008"):
            self.query(ENDLESS)
        canceller.join()
        self.statement.SetStmtAttr(odbc.QUERY_TIMEOUT, 1, 0)
        with self.assertRaisesRegex(OdbcError, "HYT00"):
            self.query(ENDLESS)
        self.statement.SetStmtAttr(odbc.QUERY_TIMEOUT, 0, 0)
        self.assertEqual(self.query("SELECT 1"), [["1"]])

    def test_connection_strings(self):
        self.server.add_user("ann", PASSWORD)
        url = f"URL={{jdbc:hive2://127.0.0.1:{self.server.http_port}/;transportMode=http;httpPath=cliservice}}"
        for place in (self.place, f"{self.place};auth=noSasl", url):
            connection = odbc.connect(f"{place}; uid = ann ;PWD={{long a;b}}}}c}}")
            self.addCleanup(connection.free)
            statement = odbc.Handle(odbc.STMT, connection)
            statement.run("SELECT current_user()")
            self.assertEqual(statement.rows(), [["ann"]])
            with self.assertRaisesRegex(OdbcError, "28000"):
                odbc.connect(f"{place};UID=ann;PWD=wrong")
        with self.assertRaisesRegex(OdbcError, "HYC00.*Kerberos"):
            odbc.connect(f"{self.place};principal=hive/host")

    def test_isql_with_a_data_source(self):
        self.write("odbcinst.ini", f"[Skep]\nDriver = {odbc.DRIVER}\n")
        source = f"[shop];Driver = Skep;{self.place};hivevar:who = bee;".replace(";", "\n")
        env = self.env | {
            **PRELOADED,
            "ODBCSYSINI": str(self.folder),
            "ODBCINI": str(self.write("odbc.ini", source)),
        }
        script = (
            "CREATE TABLE typed (s STRING, d DECIMAL(3,1))\n"
            "INSERT INTO typed VALUES ('${who} 日本😀', 1.5)\n"
            "SELECT * FROM typed\nhelp typed\n"
        )
        command = ["isql", "-b", "-v", "-c", "-d,", "shop", "admin", self.server.password]
        output = subprocess.check_output(command, input=script, env=env, text=True)
        self.assertIn("s,d\nbee 日本😀,1.5\n", output)
        self.assertIn(",default,typed,d,3,DECIMAL,3,", output)


if __name__ == "__main__":
    unittest.main()
