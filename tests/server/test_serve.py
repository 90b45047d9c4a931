"""`skep serve`: its guards, limits and life cycle. Real clients are in integration/hiveserver2."""

import contextlib
import http.client
import signal
import struct
import time
import unittest

import thrift_client as thrift
from harness import SkepTest
from thrift_client import Connection, ServerError

from server import Server


def numbers(count):
    return f"(SELECT pos FROM (SELECT posexplode(split(space({count - 1}), ' '))) s)"


def wide_rows(thousands):
    """The numbers from 0, each beside a kilobyte."""
    return (
        f"SELECT a.pos * 1000 + b.pos AS n, repeat('x', 1000) AS filler "
        f"FROM {numbers(thousands)} a, {numbers(1000)} b ORDER BY n"
    )


MODIFIED_ROWS = 11  # A field of GetOperationStatus's reply.
COUNT = f"SELECT count(*) FROM {numbers(3)} n"
ENDLESS = "SELECT count(*) FROM {0} a, {0} b, {0} c WHERE hash(a.pos, b.pos, c.pos) = 7".format(
    numbers(20000)
)


class ServeTest(SkepTest):
    def serve(self, *arguments, auth=False, **settings):
        settings = {name.replace("_", "."): value for name, value in settings.items()}
        server = Server(self.folder / "home", *arguments, auth=auth, settings=settings)
        self.server = self.enterContext(server)
        return self.server

    def connect(self, *arguments, **options):
        return self.enterContext(Connection(self.server.port)).open(*arguments, **options)

    def refused(self, text):
        return self.assertRaisesRegex(ServerError, text)

    def eventually(self, condition):
        for _ in range(2400):
            if condition():
                return
            time.sleep(0.05)
        self.fail("it never came true")

    def metric_becomes(self, name, value):
        self.eventually(lambda: self.server.metrics()[name] == value)


class ClosedByDefault(ServeTest):
    def test_other_addresses_need_passwords_and_tls(self):
        def complaint(*arguments):  # Each is refused before anything is bound.
            return self.skep("serve", "--port", 0, "--no-web", *arguments, status=1).stderr

        self.assertIn("only on a loopback", complaint("--host", "0.0.0.0", "--auth", "none"))
        self.assertIn("need TLS", complaint("--host", "0.0.0.0"))
        self.assertIn("go together", complaint("--tls-cert", "x.pem"))
        self.assertIn("x.pem", complaint("--tls-cert", "x.pem", "--tls-key", "x.pem"))

    def test_a_port_in_use_is_named(self):
        port = self.serve().port
        done = self.skep("serve", "--port", port, "--no-web", "--auth", "none", status=1)
        self.assertIn(f"cannot listen on 127.0.0.1:{port}", done.stderr)
        self.assertIn("choose another", done.stderr)

    def test_passwords(self):
        server = self.serve(auth=True)
        self.assertNotIn(server.password, server.message)
        with self.refused("needs a user and a password.*PLAIN"):
            self.connect("admin")
        with self.refused("Error validating the login"):
            self.connect("admin", "wrong")
        admin = self.connect("admin", server.password)
        self.assertEqual(admin.rows("SELECT current_user()"), [("admin",)])
        self.assertNotIn(server.password, server.log())

    def test_handles_are_their_users(self):
        server = self.serve(auth=True)
        server.add_user("ann", "ann's password")
        admin = self.connect("admin", server.password)
        operation = admin.execute("SELECT 'private'")
        for other in (self.connect("ann", "ann's password"), Connection(server.port)):
            with other, self.refused("Invalid OperationHandle"):
                other.fetch(operation)
        ann = self.connect("ann", "ann's password")
        ann.session = admin.session
        with self.refused("Invalid SessionHandle"):
            ann.execute("SELECT 1")
        with self.refused("Invalid OperationHandle"):
            admin.fetch(operation | {1: operation[1] | {2: bytes(16)}})
        self.assertEqual(self.connect("admin", server.password).fetch(operation), [("private",)])

    def test_only_the_admin_acts_for_others(self):
        server = self.serve(auth=True)
        server.add_user("ann", "ann's password")
        as_ann = self.connect("admin", server.password, {"hive.server2.proxy.user": "ann"})
        self.assertEqual(as_ann.rows("SELECT current_user()"), [("ann",)])
        with self.refused("Permission denied"):
            as_ann.execute("dfs -ls /")
        with self.refused("only admin may act"):
            self.connect("ann", "ann's password", {"hive.server2.proxy.user": "admin"})
        with self.refused("Failed to open new session.*Permission denied"):
            self.connect("ann", "ann's password", {"set:hiveconf:fs.defaultFS": "file:///"})

    def test_kill_query_is_for_the_owner_and_the_admin(self):
        server = self.serve(auth=True)
        for name in ("ann", "bo"):
            server.add_user(name, "their password")
        ann = self.connect("ann", "their password")
        for killer in (("ann", "their password"), ("admin", server.password)):
            operation = ann.execute(ENDLESS, wait=False)
            kill = f"KILL QUERY '{ann.call('GetQueryId', {1: operation})[1].decode()}';"
            with self.refused("bo has no running query"):
                self.connect("bo", "their password").execute(kill)
            self.connect(*killer).execute(kill)
            self.assertEqual(ann.wait(operation), thrift.CANCELLED)

    def test_strangers_send_only_small_messages(self):
        self.serve(auth=True)
        with self.assertRaises(ConnectionError):
            self.connect("admin", "x" * 2**21)
        admin = self.connect("admin", self.server.password)
        self.assertEqual(admin.rows(f"SELECT length('{'x' * 2**21}')"), [(2**21,)])

    def test_a_removed_user_is_cut_off(self):
        server = self.serve(auth=True)
        server.add_user("ann", "ann's password")
        ann = self.connect("ann", "ann's password")
        server.run("user", "remove", "ann")
        with self.refused("Invalid SessionHandle"):
            ann.execute("SELECT 1")

    def test_secrets_stay_out_of_the_log(self):
        self.serve()
        self.connect().execute("SET fs.s3a.secret.key=hunter2hunter2")
        self.eventually(lambda: "fs.s3a.secret.key" in self.server.log())
        self.assertNotIn("hunter2", self.server.log())

    def test_http(self):
        server = self.serve(auth=True)

        def status(path="/cliservice", **headers):
            with contextlib.closing(http.client.HTTPConnection(server.host, server.http_port)) as c:
                c.request("POST", path, thrift.encode_call("OpenSession", {1: 9}), headers)
                return c.getresponse().status

        self.assertEqual(status(), 401)
        self.assertEqual(status(Authorization="Basic YWRtaW46eA=="), 401)
        self.assertEqual(status(Origin="http://localhost"), 403)
        self.assertEqual(status("/" + "a" * 7000), 404)


class Limits(ServeTest):
    def test_messages(self):
        self.serve(hive_server2_thrift_max_message_size="64KB")
        call = thrift.encode_call("GetTables", {})[:-2]
        for message, reason in (
            (call + struct.pack(">bhi", thrift.STRING, 2, 2**31 - 1), "larger than the limit"),
            (call + struct.pack(">bhbi", thrift.LIST, 5, thrift.STRUCT, 2**30), "elements"),
            (call + struct.pack(">bh", thrift.STRUCT, 9) * 1000, "depth"),
            (b"\1\x7f\xff\xff\xff", "does not speak SASL"),
            (b"\x16\3\1", "uses TLS"),
        ):
            with Connection(self.server.port) as connection, self.assertRaises(ConnectionError):
                connection.socket.sendall(message)
                connection.read(1)
            self.assertIn(reason, self.server.log().splitlines()[-1])
        client = self.connect()
        with self.refused("Invalid method name: 'UploadData'"):
            client.call("UploadData", {1: client.session})
        for _ in range(3):  # The limit is for each message.
            self.assertEqual(client.rows(f"SELECT length('{'x' * 60000}')"), [(60000,)])

    def test_sessions_are_counted_and_end_with_their_connections(self):
        self.serve(skep_server_max_sessions=2)
        first, second = self.connect(), self.connect()
        with self.refused("skep.server.max.sessions"):
            self.connect()
        first.call("CloseSession", {1: first.session})
        third = self.connect()
        third.execute(ENDLESS, wait=False)
        second.execute(wide_rows(30))
        second.close()
        third.close()
        self.metric_becomes("skep_sessions", 0)
        self.assertEqual(self.server.metrics()["skep_result_memory_bytes"], 0)

    def test_clients_vanish_while_their_scans_run(self):
        self.serve()
        self.connect().execute(f"CREATE TABLE t AS {wide_rows(60)}")
        for _ in range(25):
            with self.connect() as client:
                client.fetch(client.execute("SELECT n, md5(filler), filler FROM t"), 1)
        self.metric_becomes("skep_sessions", 1)

    def test_idle_operations(self):
        self.serve(hive_server2_idle_operation_timeout="3s")
        client = self.connect()
        operation = client.execute(wide_rows(30))
        self.metric_becomes("skep_queries_running", 0)
        with self.refused("Invalid OperationHandle"):
            client.fetch(operation)

    def test_idle_sessions(self):
        self.serve(hive_server2_idle_session_timeout="3s")
        client = self.connect()
        self.metric_becomes("skep_sessions", 0)
        self.assertIn("closed an idle session", self.server.log())
        time.sleep(0.5)  # The connection outlasts the session, so that its client can be told.
        with self.refused("Invalid SessionHandle.*idle"):
            client.execute("SELECT 1")

    def test_queries_queue(self):
        self.serve(skep_server_max_running=1)
        first, second = self.connect(), self.connect()
        running = first.execute(ENDLESS, wait=False)
        self.metric_becomes("skep_queries_running", 1)
        queued = second.execute(COUNT, wait=False)
        self.assertTrue(queued[3])  # It has a result set.
        self.metric_becomes("skep_queries_queued", 1)
        self.assertEqual(second.status(queued)[2], thrift.PENDING)
        third = self.connect()
        self.assertEqual(third.rows("SHOW DATABASES"), [("default",)])
        self.assertFalse(third.execute("CREATE TABLE t AS SELECT 1 AS a", wait=False)[3])
        first.call("CancelOperation", {1: running})
        self.assertEqual(first.wait(running), thrift.CANCELLED)
        self.assertEqual(second.fetch_all(queued), [(3,)])
        self.assertEqual(first.rows("SELECT 2"), [(2,)])

    def test_waiting_for_a_lock_takes_no_slot(self):
        self.serve(skep_server_max_running=1)
        holder, writer = self.connect(), self.connect()
        holder.execute("CREATE TABLE t (a BIGINT)")
        holder.execute("LOCK TABLE t EXCLUSIVE")
        blocked = writer.execute(f"INSERT INTO t {COUNT}", wait=False)
        self.assertEqual(holder.rows(COUNT), [(3,)])
        holder.execute("UNLOCK TABLE t")
        self.assertEqual(writer.wait(blocked), thrift.FINISHED)
        self.assertEqual(holder.rows("SELECT * FROM t"), [(3,)])

    def test_a_stalled_client_gives_up_its_slot_and_loses_nothing(self):
        self.serve(skep_server_max_running=1)
        stalled = self.connect()
        operation = stalled.execute(wide_rows(30))
        head = stalled.fetch(operation, 7)
        self.assertEqual(self.connect().rows(COUNT), [(3,)])
        metrics = self.server.metrics()
        self.assertLess(metrics["skep_result_memory_bytes"], 10e6)
        self.assertGreater(metrics["skep_result_disk_bytes"], 20e6)
        self.assertEqual(
            head + stalled.fetch_all(operation), [(n, "x" * 1000) for n in range(30000)]
        )
        self.assertEqual(self.server.metrics()["skep_result_disk_bytes"], 0)

    def test_unfetched_rows_have_a_limit(self):
        self.serve(skep_server_max_spilled_results="1MB")
        client = self.connect()
        operation = client.execute(wide_rows(30))
        self.assertEqual(client.rows("SELECT 1"), [(1,)])
        with self.refused("skep.server.max.spilled.results"):
            client.fetch(operation)

    def test_memory_and_the_spill_folder_are_the_servers(self):
        self.serve(skep_memory_limit="64MB", skep_threads=1)
        with self.connect() as first:
            first.execute("SET skep.memory.limit=8GB")
            operation = first.execute(f"SELECT sum(pos) FROM {numbers(3)} a")
            self.assertIn("has no effect", str(first.fetch(operation, log=True)))
        self.metric_becomes("skep_sessions", 0)
        pairs = f"{numbers(500)} a, {numbers(1000)} b"
        rows = f"SELECT concat(a.pos, '-', b.pos, space(200)) s FROM {pairs}"
        query = f"SELECT max(n) FROM (SELECT row_number() OVER (ORDER BY s) n FROM ({rows}) r) w"
        self.assertEqual(self.connect().rows(query), [(500000,)])


class Statements(ServeTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.client = self.connect()

    def test_every_type_in_rows_and_in_columns(self):
        values = {
            "true": True,
            "-1Y": -1,
            "-2S": -2,
            "-3": -3,
            "-4L": -4,
            "CAST(0.1 AS FLOAT)": 0.1,
            "1e300": 1e300,
            "CAST(1.5 AS DECIMAL(30,3))": "1.500",
            "'né'": "né",
            "CAST(unhex('61FF') AS STRING)": "a\ufffd",
            "CAST('a' AS CHAR(3))": "a  ",
            "CAST('ab' AS BINARY)": "ab",
            "DATE '2020-01-02'": "2020-01-02",
            "TIMESTAMP '2020-01-02 03:04:05.000000006'": "2020-01-02 03:04:05.000000006",
            "INTERVAL '1-2' YEAR TO MONTH": "1-2",
            "map('k', array(1, NULL))": '{"k":[1,null]}',
            "NULL": None,
        }
        cells = ", ".join(f"if(pos % 3 = 1, NULL, {value})" for value in values)
        query = f"SELECT {cells} FROM {numbers(5000)} n ORDER BY pos"
        full, empty = tuple(values.values()), (None,) * len(values)
        for version in (1, 5, 6, 10, 11):
            client = self.connect(version=version)
            operation = client.execute(query)
            rows = [row for size in (3, 2043, 13, 9999) for row in client.fetch(operation, size)]
            self.assertEqual(rows, [empty if n % 3 == 1 else full for n in range(5000)])

    def test_sessions_keep_to_themselves(self):
        self.client.execute("CREATE DATABASE d")
        other = self.connect(configuration={"use:database": "d", "set:hivevar:v": "7"})
        other.execute("CREATE TEMPORARY TABLE t AS SELECT ${v} AS a")
        other.execute("-- Hive allows this.\nSET x=1;")
        self.assertEqual(other.rows("SELECT a, current_database() FROM t"), [(7, "d")])
        self.assertEqual(other.rows("SET x", settings={"x": "2"}), [("x=2",)])
        self.assertEqual(other.rows("SET x"), [("x=1",)])
        self.assertEqual(self.client.rows("SET x"), [("x is undefined",)])
        self.assertEqual(self.client.rows("SHOW TABLES IN d"), [])
        with self.refused("Failed to open new session.*Database does not exist"):
            self.connect(configuration={"use:database": "nowhere"})

    def test_several_results_are_open_at_once(self):
        large, small = self.client.execute(wide_rows(12)), self.client.execute("SELECT 5")
        self.assertEqual(self.client.fetch(small), [(5,)])
        self.assertEqual(self.client.fetch(small), [])
        self.assertEqual(self.client.fetch(small, first=True), [(5,)])
        self.assertEqual([n for n, _ in self.client.fetch(large, 20000)], list(range(12000)))
        with self.refused("cannot go back"):
            self.client.fetch(large, first=True)

    def test_update_counts(self):
        merge = f"MERGE INTO t USING {numbers(8)} s ON a = pos"
        update = "WHEN MATCHED AND a = {} THEN UPDATE SET b = 1".format
        delete = "WHEN MATCHED AND a = {} THEN DELETE".format
        insert = "WHEN NOT MATCHED AND pos = {} THEN INSERT VALUES (pos, 0)".format
        for statement, count in (
            ("CREATE TRANSACTIONAL TABLE t (a INT, b INT) STORED AS ORC", 0),
            (f"INSERT INTO t SELECT pos, 0 FROM {numbers(5)} n", 5),
            ("CREATE TABLE u PARTITIONED BY (a) AS SELECT b, a FROM t", 5),
            (
                "FROM t INSERT INTO u SELECT b, 7 INSERT OVERWRITE TABLE u SELECT b, a WHERE a = 0",
                6,
            ),
            ("SELECT * FROM t", -1),
            ("UPDATE t SET b = 2 WHERE a < 3", 3),
            ("DELETE FROM t WHERE a = 0", 1),
            ("DELETE FROM t WHERE a = 0", 0),
            (f"{merge} {insert(0)}", 1),
            (f"{merge} {update(1)} {insert(5)}", 2),
            (f"{merge} {update(1)} {delete(2)}", 2),
            (f"{merge} {delete(3)} {insert(6)}", 2),
            (f"{merge} {update(1)} {delete(4)} {insert(7)}", 3),
            ("TRUNCATE TABLE u", 0),
        ):
            reply = self.client.status(self.client.execute(statement))
            self.assertEqual(reply[MODIFIED_ROWS], count, statement)

    def test_errors(self):
        for statement, state, code, text in (
            ("SELECT 1,\n  2 2", "42000", 40000, "ParseException line 2:4 Syntax error"),
            ("SELECT * FROM t", "42S02", 10001, r"\[Error 10001\]: line 1:14 Table not found t"),
            ("DESCRIBE default.t", "42S02", 10001, "SemanticException.*Table not found default.t"),
            ("SELECT 'é', f(1)", "42000", 10011, "line 1:12 Invalid function f"),
            ("USE nowhere", "42000", 10072, "Database does not exist"),
            ("EXPLAIN AST SELECT 1", "0A000", 40000, "not supported"),
            (f"SELECT assert_true(pos < 1) FROM {numbers(2)} n", "08S01", 1, "while processing"),
        ):
            with self.subTest(statement), self.refused(text) as caught:
                self.client.execute(statement)
            self.assertEqual((caught.exception.sql_state, caught.exception.code), (state, code))
        self.metric_becomes("skep_operations", 0)

    def test_time_limits(self):
        operation = self.client.execute(ENDLESS, wait=False, timeout=1)
        self.assertEqual(self.client.wait(operation), thrift.TIMED_OUT)
        at_once = {"hive.query.timeout.seconds": "1ms"}  # Before the call has returned.
        operation = self.client.execute(ENDLESS, wait=False, settings=at_once)
        self.assertEqual(self.client.wait(operation), thrift.TIMED_OUT)
        self.client.execute("SET hive.query.timeout.seconds=100ms")
        with self.refused("timed out.*hive.query.timeout.seconds"):
            self.client.execute(ENDLESS, timeout=1000)

    def test_the_log_is_read_once(self):
        operation = self.client.execute("SET hive.exec.dynamic.partitio=true")
        lines = [line for (line,) in self.client.fetch(operation, log=True)]
        self.assertEqual([line.split()[0] for line in lines], ["INFO", "WARNING:", "INFO"])
        self.assertEqual(self.client.fetch(operation, log=True), [])
        self.assertEqual(len(self.client.fetch(operation, log=True, first=True)), 3)

    def test_deep_nesting(self):
        self.assertEqual(self.client.rows(f"SELECT {'(' * 5000}1{')' * 5000}"), [(1,)])

    def test_listings_are_not_padded(self):
        self.client.execute("CREATE TABLE t (a INT COMMENT 'first') PARTITIONED BY (p STRING)")
        described = [
            ("a", "int", "first"),
            ("p", "string", ""),
            ("", None, None),
            ("# Partition Information", None, None),
            ("# col_name", "data_type", "comment"),
            ("p", "string", ""),
        ]
        self.assertEqual(self.client.rows("DESCRIBE t"), described)
        self.assertEqual(self.client.rows("DESCRIBE FORMATTED t")[0], described[0])
        self.assertEqual(self.client.rows("SHOW COLUMNS IN t"), [("a",), ("p",)])
        self.assertEqual(self.client.rows("SHOW COMPACTIONS"), [])
        self.assertIn(("hive.exec.dynamic.partition=true",), self.client.rows("SET -v"))

    def test_stopping_lets_clients_finish(self):
        self.client.execute("CREATE TEMPORARY TABLE t AS SELECT 1 AS a")
        operation = self.client.execute(wide_rows(20))
        busy = self.connect()
        busy.execute(ENDLESS, wait=False)
        self.server.process.send_signal(signal.SIGTERM)
        self.eventually(lambda: "stopping" in self.server.log())
        with self.refused("stopping"):
            self.connect()
        with self.refused("stopping"):
            self.client.execute("SELECT 1")
        self.assertEqual(len(self.client.fetch_all(operation)), 20000)
        self.assertIsNone(self.server.process.poll())
        busy.close()
        self.assertEqual(self.server.process.wait(60), 0)
        self.assertEqual([p for p in (self.folder / "home/scratch").rglob("*") if p.is_file()], [])

    def test_a_second_signal_cancels(self):
        self.client.execute(ENDLESS, wait=False)
        self.server.process.send_signal(signal.SIGTERM)
        self.server.process.send_signal(signal.SIGINT)
        self.assertEqual(self.server.process.wait(120), 0)

    def test_a_second_signal_does_not_spoil_a_clean_stop(self):
        self.server.process.send_signal(signal.SIGTERM)
        with contextlib.suppress(OSError, http.client.HTTPException):
            while True:
                self.server.metrics()
        self.server.process.send_signal(signal.SIGINT)
        self.assertEqual(self.server.process.wait(120), 0)


if __name__ == "__main__":
    unittest.main()
