"""The protocol's rules, through the Thrift code that is generated from Hive's own IDL."""

import copy
import socket
import ssl
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from served import ServedTest, use_python_clients

from server import Server

use_python_clients()

from hive_metastore import ThriftHiveMetastore  # noqa: E402
from hive_metastore import ttypes as hive  # noqa: E402
from thrift.protocol.TBinaryProtocol import TBinaryProtocol  # noqa: E402
from thrift.Thrift import TApplicationException  # noqa: E402
from thrift.transport import TSocket, TSSLSocket, TTransport  # noqa: E402

DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__"
KNOWS_ACID = hive.ClientCapabilities([hive.ClientCapability.INSERT_ONLY_TABLES])


def fields(text):
    return [hive.FieldSchema(*column.split()) for column in text.split(";") if column]


def storage(columns="a int", **rest):
    return hive.StorageDescriptor(
        cols=fields(columns),
        inputFormat="org.apache.hadoop.mapred.TextInputFormat",
        outputFormat="org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
        serdeInfo=hive.SerDeInfo(
            serializationLib="org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", parameters={}
        ),
        **rest,
    )


def new_table(name, columns="a int", keys="", database="default", **rest):
    return hive.Table(name, database, sd=storage(columns), partitionKeys=fields(keys), **rest)


def new_partition(table, *values):
    return hive.Partition(list(values), "default", table, sd=storage())


class Calls(ServedTest):
    def connect(self, wrap=TTransport.TBufferedTransport, port=None):
        transport = wrap(TSocket.TSocket(self.server.host, port or self.server.metastore_port))
        transport.open()
        self.addCleanup(transport.close)
        return ThriftHiveMetastore.Client(TBinaryProtocol(transport))

    def setUp(self):
        self.client = self.connect()

    def table(self, name, database="default", **rest):
        return self.client.get_table_req(hive.GetTableRequest(database, name, **rest)).table

    def lock(self, table, kind=hive.LockType.EXCLUSIVE, txn=None):
        part = hive.LockComponent(kind, hive.LockLevel.TABLE, "default", table)
        return self.client.lock(hive.LockRequest([part], txn, "ada", "here"))


class Objects(Calls):
    def test_both_transports_and_unknown_calls(self):
        for wrap in (TTransport.TBufferedTransport, TTransport.TFramedTransport):
            client = self.connect(wrap)
            with self.assertRaises(TApplicationException) as caught:
                client.get_all_resource_plans(hive.WMGetAllResourcePlanRequest())
            self.assertEqual(caught.exception.type, TApplicationException.UNKNOWN_METHOD)
            self.assertEqual(client.get_databases("@hive#def*|none"), ["default"])

    def test_roles_and_grants_cannot_change(self):
        self.skep("CREATE ROLE readers")
        for change in (
            lambda: self.client.create_role(hive.Role("intruders")),
            lambda: self.client.drop_role("readers"),
            lambda: self.client.grant_role("admin", "ada", 1, "ada", 1, True),
            lambda: self.client.grant_privileges(hive.PrivilegeBag([])),
        ):
            self.assertRaises(TApplicationException, change)
        grants = {"ada": [hive.PrivilegeGrantInfo("ALL")]}
        privileges = hive.PrincipalPrivilegeSet(grants)
        self.client.create_table(new_table("granted", privileges=privileges))
        moved = self.table("granted")
        moved.sd.location = f"{self.server.home}/metastore.db"
        with self.assertRaisesRegex(hive.InvalidOperationException, "Skep's own files"):
            self.client.alter_table("default", "granted", moved)
        self.assertEqual(self.skep("SHOW ROLES"), ["admin", "public", "readers"])
        self.assertEqual(self.skep("SHOW GRANT USER ada ON TABLE granted"), [])

    def test_malformed_messages_end_only_their_connection(self):
        call = b"\x80\x01\x00\x01\0\0\0\x0eadd_partitions\0\0\0\0"
        for message in (b"GET / HTTP/1.1\r\n\r\n", call + b"\x0f\0\x01\x0c\x7f\xff\xff\xff"):
            with socket.create_connection((self.server.host, self.server.metastore_port)) as peer:
                peer.sendall(message)
                peer.shutdown(socket.SHUT_WR)
                self.assertEqual(peer.recv(100), b"")
        self.assertIn("default", self.client.get_all_databases())

    def test_only_listed_addresses_are_served(self):
        for allowed, served in (("127.0.0.1", True), ("127.0.0.2", False)):
            flags = ("--metastore-port", 0, "--metastore-allow", allowed)
            with Server(self.folder / "listed", *flags, auth=False) as server:
                client = self.connect(port=server.metastore_port)
                if served:
                    self.assertEqual(client.get_all_databases(), ["default"])
                else:
                    self.assertRaises(TTransport.TTransportException, client.get_all_databases)

    def test_tls(self):
        options = {"tls": True, "settings": {"hive.metastore.use.SSL": "true"}}
        with Server(self.folder / "tls", "--metastore-port", 0, **options) as server:
            trust = ssl.create_default_context(cafile=server.certificate)
            secured = TSSLSocket.TSSLSocket(server.host, server.metastore_port, ssl_context=trust)
            client = self.connect(lambda _: TTransport.TBufferedTransport(secured))
            self.assertEqual(client.get_all_databases(), ["default"])

    def test_it_stands_in_for_no_other_metastore(self):
        settings = {"hive.metastore.uris": self.uri}
        with self.assertRaisesRegex(RuntimeError, "cannot be used with hive.metastore.uris"):
            Server(self.folder / "second", "--metastore-port", 0, settings=settings)

    def test_settings_are_not_shown(self):
        self.assertEqual(self.client.get_config_value("hive.txn.timeout", ""), "300000ms")
        key = "javax.jdo.option.ConnectionURL"
        self.assertEqual(self.client.get_config_value(key, "unknown"), "unknown")

    def test_databases(self):
        self.client.set_ugi("ada", [])
        self.client.create_database(hive.Database("Shop", "sales", parameters={"k": "v"}))
        with self.assertRaises(hive.AlreadyExistsException):
            self.client.create_database(hive.Database("shop"))
        with self.assertRaises(hive.InvalidObjectException):
            self.client.create_database(hive.Database(""))
        self.assertRaises(hive.NoSuchObjectException, self.client.get_database, "@spark#shop")
        shop = self.client.get_database("@hive#SHOP")
        folder = self.warehouse / "shop.db"
        self.assertEqual((shop.ownerName, shop.locationUri), ("ada", f"file:{folder}"))
        shop.parameters["k"] = "w"
        self.client.alter_database("shop", shop)
        self.assertEqual(self.client.get_database("shop"), shop)

        self.skep("CREATE TABLE shop.t AS SELECT 1 a")
        with self.assertRaises(hive.InvalidOperationException):
            self.client.drop_database("shop", True, False)
        self.client.drop_database("shop", True, True)
        self.assertFalse(folder.exists())
        self.assertRaises(hive.MetaException, self.client.drop_database, "default", True, True)

    def test_a_table_comes_back_whole(self):
        sent = new_table("whole", "a int first;b geometry;c map<string,decimal(5,2)>", "p date day")
        sent.retention, sent.lastAccessTime, sent.owner = 7, 9, "ada"
        sent.sd.location = f"file:{self.folder}/whole"
        sent.sd.compressed, sent.sd.numBuckets, sent.sd.storedAsSubDirectories = True, 4, True
        sent.sd.bucketCols, sent.sd.sortCols = ["a"], [hive.Order("a", 0)]
        sent.sd.parameters = {"x": "y"}
        sent.sd.serdeInfo.name, sent.sd.serdeInfo.parameters = "mine", {"field.delim": "\x01"}
        sent.sd.skewedInfo = hive.SkewedInfo(["a"], [["1"]], {})
        self.client.create_table(sent)
        got = self.table("whole")
        self.assertEqual((got.sd, got.partitionKeys), (sent.sd, sent.partitionKeys))
        self.assertEqual((got.retention, got.lastAccessTime, got.owner), (7, 9, "ada"))
        self.assertIn(
            "b of default.whole is of type geometry", self.skep_error("FROM whole SELECT a")
        )
        self.skep("ALTER TABLE whole SET TBLPROPERTIES ('k' = 'v')")
        self.assertEqual(self.table("whole").sd, sent.sd)

    def test_folders_follow_tables(self):
        self.client.create_table(new_table("before", keys="p int"))
        with self.assertRaises(hive.AlreadyExistsException):
            self.client.create_table(new_table("BEFORE"))
        with self.assertRaises(hive.NoSuchObjectException):
            self.client.create_table(new_table("t", database="nowhere"))
        with self.assertRaises(hive.InvalidObjectException):
            self.client.create_table(new_table("t", "a int", "a int"))
        self.skep("INSERT INTO before VALUES (1, 2)")

        table = self.table("before")
        table.tableName = "after"
        self.client.alter_table("default", "before", table)
        with self.assertRaises(hive.InvalidOperationException):
            self.client.alter_table("default", "before", table)
        self.assertEqual(self.skep("SELECT * FROM after"), ["1\t2"])
        self.assertFalse((self.warehouse / "before").exists())

        self.client.drop_table("default", "after", False)
        self.assertTrue((self.warehouse / "after/p=2").exists())
        for kind, stays in (("EXTERNAL_TABLE", True), ("MANAGED_TABLE", False)):
            self.client.create_table(new_table("after", tableType=kind))
            self.client.drop_table("default", "after", True)
            self.assertEqual((self.warehouse / "after").exists(), stays)

    def test_tables_by_filter(self):
        self.client.create_database(hive.Database("sorted"))
        for name, parameters in (("a", {"Kind": "x"}), ("b", {"Kind": "y"}), ("c", {})):
            self.client.create_table(new_table(name, database="sorted", parameters=parameters))
        for text, expected in (
            ('hive_filter_field_params__Kind <> "x"', ["b"]),
            ('hive_filter_field_tableName__ like "(?i)C.*"', ["c"]),
        ):
            self.assertEqual(self.client.get_table_names_by_filter("sorted", text, -1), expected)

    def test_changing_columns(self):
        self.skep(
            "CREATE TABLE wide (a BIGINT) PARTITIONED BY (p INT); INSERT INTO wide VALUES (1, 2)"
        )
        for columns, keys in (("a int", "p int"), ("a bigint", "q int")):
            with self.assertRaises(hive.InvalidOperationException):
                self.client.alter_table("default", "wide", new_table("wide", columns, keys))
        changed = new_table("wide", "a bigint;b string", "p int")
        self.client.alter_table_with_cascade("default", "wide", changed, True)
        self.assertEqual(
            self.client.get_partition("default", "wide", ["2"]).sd.cols, changed.sd.cols
        )
        self.assertEqual(self.skep("SELECT * FROM wide"), ["1\tNULL\t2"])

    def test_one_of_many_swaps_wins(self):
        self.client.create_table(new_table("swapped", parameters={"version": "0"}))
        expected = {"expected_parameter_key": "version", "expected_parameter_value": "0"}

        def swap(number):
            changed = new_table("swapped", parameters={"version": str(number)})
            try:
                self.connect().alter_table_with_environment_context(
                    "default", "swapped", changed, hive.EnvironmentContext(expected)
                )
            except hive.MetaException as error:
                self.assertIn("The table has been modified", error.message)
                return []
            return [str(number)]

        with ThreadPoolExecutor(8) as pool:
            winners = [won for result in pool.map(swap, range(1, 9)) for won in result]
        self.assertEqual(winners, [self.table("swapped").parameters["version"]])

    def test_partitions(self):
        self.client.create_table(new_table("parts", keys="s string;n int"))
        given = [new_partition("parts", s, n) for s in ("a/b", "c") for n in ("1", "2")]
        self.assertEqual(self.client.add_partitions(given[:3]), 3)
        self.assertRaises(hive.AlreadyExistsException, self.client.add_partitions, given[::-1])
        self.assertRaises(
            hive.MetaException, self.client.add_partition, new_partition("parts", "x")
        )
        with self.assertRaises(hive.InvalidObjectException):
            self.client.add_partition(new_partition("absent", "x"))
        request = hive.AddPartitionsRequest("default", "parts", given, ifNotExists=True)
        (added,) = self.client.add_partitions_req(request).partitions
        self.assertEqual(added.sd.location, f"file:{self.warehouse}/parts/s=c/n=2")
        names = self.client.get_partition_names_ps("default", "parts", ["", "1"], -1)
        self.assertEqual(names, ["s=a%2Fb/n=1", "s=c/n=1"])
        found = self.client.get_partitions_by_names("default", "parts", [*names, "s=no/n=1"])
        self.assertEqual([partition.values for partition in found], [["a/b", "1"], ["c", "1"]])
        self.assertEqual(len(self.client.get_partitions("default", "parts", 3)), 3)

        (self.warehouse / "parts/s=c/n=2/data").write_text("7\n")
        added.values = ["d", "3"]
        self.client.rename_partition("default", "parts", ["c", "2"], added)
        self.assertEqual(self.skep("SELECT * FROM parts"), ["7\td\t3"])
        self.client.create_table(new_table("others", keys="s string;n int"))
        self.client.exchange_partitions({"s": "d"}, "default", "parts", "default", "others")
        self.assertEqual(self.skep("SELECT * FROM parts; SELECT a FROM others"), ["7"])
        self.client.truncate_table("default", "others", None)
        self.assertEqual(self.skep("SELECT count(*) FROM others"), ["0"])

        for values, delete in ((["c", "1"], True), (["a/b", "2"], False)):
            self.client.drop_partition("default", "parts", values, delete)
        self.client.append_partition_by_name("default", "parts", "s=c/n=5")
        self.client.drop_partition_by_name("default", "parts", "s=c/n=5", True)
        self.assertFalse((self.warehouse / "parts/s=c").exists())
        self.assertTrue((self.warehouse / "parts/s=a%2Fb/n=2").exists())
        with self.assertRaises(hive.NoSuchObjectException):
            self.client.get_partition("default", "parts", ["c", "1"])

    def test_filters_compare_by_value(self):
        self.client.create_table(new_table("typed", keys="n int;d date"))
        rows = [("9", "2020-01-31"), ("010", "2020-2-1"), ("-5", "2019-12-31")]
        rows.append((DEFAULT_PARTITION, "2021-01-01"))
        self.client.add_partitions([new_partition("typed", *row) for row in rows])

        def matching(text):
            found = self.client.get_partitions_by_filter("default", "typed", text, -1)
            return sorted(partition.values[0] for partition in found)

        self.assertEqual(matching("n > 8"), ["010", "9"])
        self.assertEqual(matching("n = 10 or d < 2020-01-01"), ["-5", "010"])
        self.assertEqual(matching('d >= "2020-02-01" and n != 0'), ["010"])
        with self.assertRaisesRegex(hive.MetaException, "x is not a partition key"):
            matching("x = 1")

    def test_statistics_are_shared(self):
        self.skep(
            "CREATE TABLE measured AS SELECT -1.5 d, 'abc' s, DATE '1970-01-03' t;"
            "ANALYZE TABLE measured COMPUTE STATISTICS FOR COLUMNS"
        )
        request = hive.TableStatsRequest("default", "measured", ["d", "s", "T"])
        d, s, t = self.client.get_table_statistics_req(request).tableStats
        self.assertEqual(d.statsData.decimalStats.lowValue, hive.Decimal(1, b"\xf1"))
        self.assertEqual(s.statsData.stringStats.maxColLen, 3)
        self.assertEqual(t.statsData.dateStats.highValue.daysSinceEpoch, 2)

        t.statsData.dateStats.highValue.daysSinceEpoch = 31
        t.statsData.dateStats.bitVectors = b"\xff\0sketch"
        subject = hive.ColumnStatisticsDesc(True, "default", "measured")
        self.client.update_table_column_statistics(hive.ColumnStatistics(subject, [t]))
        self.client.delete_table_column_statistics("default", "measured", "s", "hive")
        self.assertEqual(self.client.get_table_statistics_req(request).tableStats, [d, t])
        self.assertIn("1970-02-01", "".join(self.skep("DESCRIBE FORMATTED measured t")))

    def test_constraints_are_shared(self):
        self.skep(
            "CREATE TABLE parent (a INT, b INT, CONSTRAINT pk PRIMARY KEY (b, a) DISABLE);"
            "CREATE TABLE child (x INT, y INT)"
        )
        keys = self.client.get_primary_keys(hive.PrimaryKeysRequest("default", "parent"))
        self.assertEqual(
            [(k.column_name, k.key_seq) for k in keys.primaryKeys], [("b", 1), ("a", 2)]
        )
        rows = [
            hive.SQLForeignKey("default", "parent", a, "default", "child", x, n, fk_name="fk")
            for a, x, n in (("a", "y", 2), ("b", "x", 1))
        ]
        self.client.add_foreign_key(hive.AddForeignKeyRequest(rows))
        found = self.client.get_foreign_keys(hive.ForeignKeysRequest("default", "parent"))
        self.assertEqual(
            [(k.fkcolumn_name, k.pk_name) for k in found.foreignKeys], [("x", "pk"), ("y", "pk")]
        )
        row = hive.SQLNotNullConstraint("hive", "default", "child", "x", "nn", True)
        self.client.add_not_null_constraint(hive.AddNotNullConstraintRequest([row]))
        self.assertIn("NOT NULL", self.skep_error("INSERT INTO child VALUES (NULL, 1)"))
        self.client.drop_constraint(hive.DropConstraintRequest("default", "child", "nn"))
        self.assertEqual(
            self.skep("INSERT INTO child VALUES (NULL, 1); FROM child SELECT y"), ["1"]
        )

    def test_functions(self):
        jar = hive.ResourceUri(hive.ResourceType.JAR, "file:/f.jar")
        function = hive.Function("f", "default", "a.F", "ada", 1, 5, 1, [jar], "hive")
        self.client.create_function(function)
        self.assertRaises(hive.AlreadyExistsException, self.client.create_function, function)
        self.assertEqual(self.client.get_all_functions().functions, [function])
        renamed = copy.copy(function)
        renamed.functionName = "g"
        self.client.alter_function("default", "F", renamed)
        self.assertEqual(self.client.get_functions("default", "*"), ["g"])
        self.client.drop_function("default", "g")
        self.assertRaises(hive.NoSuchObjectException, self.client.get_function, "default", "g")

    def test_transactional_tables_need_a_client_that_knows_them(self):
        self.skep(
            "CREATE TRANSACTIONAL TABLE acid (a INT) STORED AS ORC;"
            "INSERT INTO acid VALUES (1), (2); DELETE FROM acid WHERE a = 1"
        )
        for abilities in ({}, {"capabilities": KNOWS_ACID, "processorCapabilities": ["EXTREAD"]}):
            with self.assertRaisesRegex(hive.MetaException, "default.acid is a transactional"):
                self.table("acid", **abilities)
        table = self.table("acid", capabilities=KNOWS_ACID)
        request = hive.GetValidWriteIdsRequest(["default.acid"])
        (ids,) = self.client.get_valid_write_ids(request).tblValidWriteIds
        self.assertEqual((ids.writeIdHighWaterMark, ids.invalidWriteIds), (2, []))
        with self.assertRaisesRegex(hive.MetaException, "only Skep's own statements"):
            self.client.allocate_table_write_ids(
                hive.AllocateTableWriteIdsRequest("default", "acid")
            )
        del table.parameters["transactional"]
        self.assertRaises(hive.MetaException, self.client.alter_table, "default", "acid", table)


class Locks(Calls):
    impatient = "SET hive.lock.numretries=0; SET hive.lock.sleep.between.retries=10ms;"

    def test_clients_queue_and_their_own_calls_do_not(self):
        self.client.create_table(new_table("queued"))
        first, second = self.lock("queued"), self.lock("queued")
        self.assertEqual((first.state, second.state), (1, 2))
        shown = self.client.show_locks(hive.ShowLocksRequest("default", "queued")).locks
        self.assertEqual([lock.lockid for lock in shown], [first.lockid, second.lockid])
        self.connect().alter_table("default", "queued", new_table("queued", "a bigint"))
        self.client.unlock(hive.UnlockRequest(first.lockid))
        granted = self.client.check_lock(hive.CheckLockRequest(second.lockid))
        self.assertEqual(granted.state, hive.LockState.ACQUIRED)
        with self.assertRaises(hive.NoSuchLockException):
            self.client.unlock(hive.UnlockRequest(first.lockid))

    def test_a_lock_holds_off_statements(self):
        self.client.create_table(new_table("held"))
        self.lock("held")
        refusal = self.skep_error(self.impatient + "INSERT INTO held VALUES (1)")
        self.assertIn("has locked default.held", refusal)

    def test_a_statement_holds_off_clients(self):
        self.client.create_table(new_table("kept"))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.server.skep, "-S"], env=self.server.env, **pipes) as shell:
            print("LOCK TABLE kept EXCLUSIVE; SELECT 1;", file=shell.stdin, flush=True)
            shell.stdout.readline()
            lock = self.lock("kept", hive.LockType.SHARED_READ)
            self.assertEqual(lock.state, hive.LockState.WAITING)
        granted = self.client.check_lock(hive.CheckLockRequest(lock.lockid))
        self.assertEqual(granted.state, hive.LockState.ACQUIRED)

    def test_a_heartbeat_starts_a_locks_time_again(self):
        lock = self.lock("renewed")
        time.sleep(0.2)
        sent = time.time()
        self.client.heartbeat(hive.HeartbeatRequest(lock.lockid))
        (shown,) = self.client.show_locks(hive.ShowLocksRequest("default", "renewed")).locks
        self.assertGreater(shown.lastheartbeat / 1000, sent - 0.1)

    def test_transactions_end_with_their_locks(self):
        self.client.create_table(new_table("read"))
        first, second = self.client.open_txns(hive.OpenTxnRequest(2, "ada", "here")).txn_ids
        lock = self.lock("read", hive.LockType.SHARED_READ, first)
        with self.assertRaises(hive.TxnOpenException):
            self.client.unlock(hive.UnlockRequest(lock.lockid))
        self.client.commit_txn(hive.CommitTxnRequest(first))
        self.skep(f"{self.impatient} INSERT INTO read VALUES (1); ABORT TRANSACTIONS {second}")
        beat = self.client.heartbeat_txn_range(hive.HeartbeatTxnRangeRequest(first, second))
        self.assertEqual((beat.nosuch, beat.aborted), ({first}, {second}))
        with self.assertRaises(hive.TxnAbortedException):
            self.client.commit_txn(hive.CommitTxnRequest(second))


class SilentClients(Calls):
    settings = {"hive.txn.timeout": "1s"}  # noqa: RUF012

    def test_a_lock_ends_when_its_client_falls_silent(self):
        self.client.create_table(new_table("held"))
        asked = time.monotonic()
        lock = self.lock("held")
        self.assertEqual(self.skep("INSERT INTO held VALUES (2); SELECT * FROM held"), ["2"])
        self.assertGreater(time.monotonic() - asked, 1)
        with self.assertRaises(hive.NoSuchLockException):
            self.client.heartbeat(hive.HeartbeatRequest(lock.lockid))


if __name__ == "__main__":
    unittest.main()
