"""Skep on Apache Hive's own metastore, checked through the Thrift code of Hive's own IDL."""

import itertools
import os
import shutil
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

from apache_metastore import hive_metastore
from harness import ROOT
from installs import python_packages
from loopback import LOOPBACK, free_port
from relay import Relay
from shared_homes import SharedMetastoreTest

sys.path.insert(0, str(python_packages(Path(__file__).with_name("requirements.txt"))))

from hive_metastore import ThriftHiveMetastore
from hive_metastore import ttypes as hive
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

URIS = "hive.metastore.uris"
NUMBERS = itertools.count()
TWO_FILES = "CREATE TABLE t AS SELECT 1 n; INSERT INTO t VALUES (2)"
READ = "SELECT n FROM t ORDER BY n"
OVERWRITE = "INSERT OVERWRITE TABLE t SELECT 3"
IMPATIENT = "SET hive.lock.numretries=0; SET hive.lock.sleep.between.retries=1s;"


class Cases:
    @classmethod
    def setUpClass(cls):
        folder = cls.enterClassContext(tempfile.TemporaryDirectory())
        cls.metastore = cls.enterClassContext(hive_metastore(folder, cls.version))

    def setUp(self):
        super().setUp()
        transport = TBufferedTransport(TSocket(LOOPBACK, self.metastore.port))
        transport.open()
        self.addCleanup(transport.close)
        self.hive = ThriftHiveMetastore.Client(TBinaryProtocol(transport))
        self.configure({URIS: self.metastore.uri})
        self.database = f"d{os.getpid()}_{next(NUMBERS)}"
        self.rows(f"CREATE DATABASE {self.database}")
        self.write(".hiverc", f"USE {self.database};")
        self.place = self.metastore.warehouse / f"{self.database}.db"

    def table(self, name):
        capabilities = hive.ClientCapabilities([hive.ClientCapability.INSERT_ONLY_TABLES])
        request = hive.GetTableRequest(self.database, name, capabilities, engine="hive")
        return self.hive.get_table_req(request).table

    def alter(self, table):
        context = hive.EnvironmentContext({})
        self.hive.alter_table_with_environment_context(
            self.database, table.tableName, table, context
        )

    def relayed(self):
        relay = self.enterContext(Relay(self.metastore.port))
        # The relay comes first; the same two name the same metastore to later runs.
        self.configure({URIS: f"thrift://{LOOPBACK}:{relay.port},{self.metastore.uri}"})
        return relay

    def lock(self, kind, table):
        component = hive.LockComponent(kind, hive.LockLevel.TABLE, self.database, table)
        component.operationType = hive.DataOperationType.NO_TXN
        return self.hive.lock(hive.LockRequest([component], user="ann", hostname="there")).lockid

    def locks(self):
        return self.hive.show_locks(hive.ShowLocksRequest(self.database)).locks

    def test_tables_partitions_and_their_folders(self):
        self.rows("""
            CREATE TABLE t (n INT) PARTITIONED BY (d DATE, s STRING);
            INSERT INTO t VALUES (1, DATE '2024-01-01', 'a/b'), (2, DATE '2024-01-02', 'c'),
                                 (3, DATE '2024-01-02', NULL);
            ANALYZE TABLE t PARTITION (d='2024-01-02', s='c') COMPUTE STATISTICS FOR COLUMNS n;
            ALTER TABLE t ADD COLUMNS (m INT) CASCADE;
            ALTER TABLE t PARTITION (d='2024-01-02', s='c')
                RENAME TO PARTITION (d='2024-01-03', s='c');
            ALTER TABLE t RENAME TO u;
            CREATE VIEW v AS SELECT n FROM u WHERE d > DATE '2024-01-01';
            CREATE TABLE w LIKE u;
            ALTER TABLE w EXCHANGE PARTITION (d='2024-01-01') WITH TABLE u""")
        self.assertEqual(self.rows("SHOW TABLES; SELECT * FROM v ORDER BY n"), [*"uvw23"])
        self.assertEqual(self.rows("SELECT n FROM w WHERE s = 'a/b'"), ["1"])
        self.assertEqual(self.rows("SELECT n FROM u WHERE s = 'c'"), ["2"])
        self.assertIn(
            "max                 \t2",
            "\n".join(self.rows("DESC FORMATTED u PARTITION (d='2024-01-03', s='c') n")),
        )
        partition = self.hive.get_partition(self.database, "u", ["2024-01-03", "c"])
        self.assertEqual(partition.sd.location, f"file:{self.place}/u/d=2024-01-03/s=c")
        self.assertEqual([column.name for column in partition.sd.cols], ["n", "m"])
        self.assertEqual(sorted(path.name for path in self.place.iterdir()), ["u", "w"])
        translated = self.table("u").parameters.get("TRANSLATED_TO_EXTERNAL")
        self.assertEqual(translated, "TRUE" if self.version == 4 else None)

        self.rows("DROP TABLE u; ALTER TABLE w DROP PARTITION (s='a/b'); UNDROP TABLE u")
        self.assertEqual(self.rows("SELECT count(*) FROM u; SELECT count(*) FROM w"), ["2", "0"])
        self.rows(f"DROP DATABASE {self.database} CASCADE")
        self.assertNotIn(self.database, self.hive.get_all_databases())
        self.assertFalse(self.place.exists())

    def test_a_foreign_key_may_name_its_columns_in_any_order(self):
        self.rows("""
            CREATE TABLE parent (a INT, b INT, PRIMARY KEY (a, b) DISABLE);
            CREATE TABLE child (x INT, y INT,
                FOREIGN KEY (y, x) REFERENCES parent (b, a) DISABLE)""")
        keys = self.hive.get_foreign_keys(
            hive.ForeignKeysRequest(None, None, self.database, "child")
        )
        pairs = {(key.fkcolumn_name, key.pkcolumn_name) for key in keys.foreignKeys}
        self.assertEqual(pairs, {("x", "a"), ("y", "b")})
        shown = self.rows("ALTER TABLE parent RENAME TO elder; SHOW CREATE TABLE child")
        self.assertIn("elder", "".join(shown))

    def test_what_skep_does_not_model_survives(self):
        self.rows(TWO_FILES)
        table = self.table("t")
        table.retention, table.lastAccessTime = 7, 8
        table.sd.compressed, table.sd.parameters, table.sd.serdeInfo.name = True, {"k": "v"}, "mine"
        table.parameters["spark.sql.create.version"] = "3.5"
        self.alter(table)
        self.rows("ALTER TABLE t SET TBLPROPERTIES ('a'='b'); INSERT INTO t VALUES (3)")
        altered = self.table("t")
        self.assertEqual((altered.sd, altered.retention, altered.lastAccessTime), (table.sd, 7, 8))
        self.assertEqual(altered.parameters["spark.sql.create.version"], "3.5")

    def test_a_change_by_another_program_during_a_statement_stays(self):
        self.rows(TWO_FILES)

        def add_column():
            table = self.table("t")
            table.sd.cols.append(hive.FieldSchema("m", "int"))
            self.alter(table)

        self.relayed().cut_at("alter_table", deliver=False, action=add_column)
        self.rows(OVERWRITE)
        self.assertEqual(self.rows("SELECT * FROM t"), ["3\tNULL"])

    def test_a_refused_call_takes_back_those_before_it(self):
        self.rows(TWO_FILES + "; CREATE TABLE u (n INT) PARTITIONED BY (p INT)")
        before = self.table("t").parameters["totalSize"]

        def add_partition():
            storage = self.table("u").sd
            storage.location = f"file:{self.folder}/elsewhere"
            self.hive.add_partition(hive.Partition(["1"], self.database, "u", 0, 0, storage, {}))

        self.relayed().cut_at("add_partitions", deliver=False, action=add_partition)
        message = self.error("""
            FROM (SELECT 3 n) s INSERT OVERWRITE TABLE t SELECT n
                                INSERT INTO u PARTITION (p=1) SELECT n""")
        self.assertIn("The Hive metastore refused add_partitions", message)
        self.assertEqual(self.rows(READ), ["1", "2"])
        self.assertEqual(self.table("t").parameters["totalSize"], before)
        self.assertEqual(list((self.place / "u").iterdir()), [])

    def test_a_call_whose_answer_is_lost_is_made_once(self):
        relay = self.relayed()
        for call, statement in [
            ("create_table", "CREATE TABLE s (n INT) PARTITIONED BY (p INT)"),
            ("add_partitions", "INSERT INTO s VALUES (1, 1), (2, 2)"),
            ("alter_table", "ALTER TABLE s RENAME TO t"),
            ("drop_partitions", "ALTER TABLE t DROP PARTITION (p=1)"),
        ]:
            relay.cut_at(call, deliver=True)
            self.rows(statement)
            self.assertFalse(relay.awaited)
        self.assertEqual(self.rows(READ), ["2"])

    def test_a_killed_commit_is_carried_through_by_its_home(self):
        self.rows("CREATE TABLE s (n INT) PARTITIONED BY (p INT); INSERT INTO s VALUES (1, 1)")
        self.kill_at(self.relayed(), ["alter_partitions"], "ALTER TABLE s RENAME TO t")
        self.assertIn("Gave up waiting", self.error_from("other", IMPATIENT + READ))
        self.assertEqual(self.rows(READ), ["1"])
        self.assertEqual(self.rows_from("other", READ), ["1"])

    def kill_before_the_commit(self):
        """The overwrite has moved its files. Its locks then lapse."""
        self.rows(TWO_FILES)
        self.kill_at(self.relayed(), ["alter_table"], OVERWRITE)
        next(self.folder.glob("home/metastores/*/commits/*.redo")).unlink()
        for lock in (
            self.locks()
            + self.hive.show_locks(hive.ShowLocksRequest("skep#" + self.database)).locks
        ):
            self.hive.unlock(hive.UnlockRequest(lock.lockid))

    def test_other_homes_keep_off_a_commit_that_was_cut_short(self):
        self.kill_before_the_commit()
        for statement in (READ, "INSERT INTO t VALUES (4)"):
            self.assertIn("was cut short", self.error_from("other", statement))
        self.assertEqual(self.rows(READ), ["1", "2"])
        self.assertEqual(self.rows_from("other", READ), ["1", "2"])

    def test_recovery_leaves_what_another_program_wrote_since(self):
        self.kill_before_the_commit()
        time.sleep(0.05)
        (self.place / "t/000000_0").write_text("9\n")
        self.assertIn("Another program has written", self.error(READ))
        self.assertEqual((self.place / "t/000000_0").read_text(), "9\n")

    def test_hives_locks_are_honoured(self):
        self.rows(TWO_FILES)
        reader = self.lock(hive.LockType.SHARED_READ, "t")
        self.assertEqual(self.rows(READ), ["1", "2"])
        self.assertIn("of ann on there", self.error(IMPATIENT + OVERWRITE))
        self.hive.unlock(hive.UnlockRequest(reader))
        writer = self.lock(hive.LockType.EXCLUSIVE, "t")
        self.assertIn("of ann on there", self.error(IMPATIENT + READ))
        self.assertEqual([lock.lockid for lock in self.locks()], [writer])

    def test_locks_are_kept_alive(self):
        self.rows(TWO_FILES)
        relay = self.relayed()
        relay.turn = threading.Lock()  # Heartbeats come on a connection of their own.
        script = self.write("slow.sh", "sleep 1; cat")
        slow = f"INSERT INTO t SELECT TRANSFORM(n) USING 'sh {script}' AS (n INT) FROM t"
        self.rows(slow, "--hiveconf", "skep.metastore.lease=1s")
        self.assertIn(b"heartbeat", b"".join(relay.requests))

    def test_homes_lose_no_update(self):
        self.relayed().turn = threading.Lock()  # Derby deadlocks under calls side by side.
        self.check_no_update_is_lost(homes=2, rounds=3)

    def test_a_query_makes_few_calls(self):
        self.rows("CREATE TABLE t (n INT) PARTITIONED BY (p STRING); INSERT INTO t VALUES (1, 'a')")
        relay = self.relayed()
        self.rows("SELECT n FROM t WHERE p = 'a'")
        self.assertLessEqual(len(relay.requests), 8 if self.version == 4 else 11, relay.requests)

    def test_grants_do_not_pass_to_another_table_of_the_name(self):
        self.rows(
            "CREATE TABLE s (n INT); GRANT SELECT ON s TO USER bob; ALTER TABLE s RENAME TO t"
        )
        self.assertEqual(len(self.rows("SHOW GRANT USER bob ON TABLE t")), 1)
        self.hive.drop_table(self.database, "t", False)
        time.sleep(1)
        self.assertEqual(self.rows("CREATE TABLE t (n INT); SHOW GRANT USER bob ON TABLE t"), [])

    def test_the_next_uri_is_tried_and_kerberos_is_refused(self):
        dead = f"thrift://{LOOPBACK}:{free_port()}"
        self.assertEqual(
            self.rows("SHOW TABLES", "--hiveconf", f"{URIS}={dead},{self.metastore.uri}"), []
        )
        self.assertIn("Cannot reach", self.error("SHOW TABLES", "--hiveconf", f"{URIS}={dead}"))
        kerberos = "hive.metastore.sasl.enabled=true"
        self.assertIn("Kerberos", self.error("SHOW TABLES", "--hiveconf", kerberos))

    def add_transactional_table(self):
        """`t` gets a delta for each of the write ids 1 to 4, which Skep writes in a home apart."""
        definition = "(n INT) CLUSTERED BY (n) INTO 1 BUCKETS STORED AS ORC"
        inserts = "".join(f"INSERT INTO t VALUES ({n});" for n in (1, 2, 3))
        self.rows(f"CREATE TABLE model {definition}")
        self.rows_from(
            "apart",
            f"CREATE TRANSACTIONAL TABLE t {definition}; {inserts} DELETE FROM t WHERE n = 1",
            *("--hiveconf", f"{URIS}=", "-i", os.devnull),
        )
        shutil.copytree(self.folder / "apart/warehouse/t", self.place / "t")
        table = self.table("model")
        table.tableName, table.tableType, table.id = "t", "MANAGED_TABLE", None
        table.parameters, table.sd.location = {"transactional": "true"}, f"file:{self.place}/t"
        return table


class OnHive4(Cases, SharedMetastoreTest):
    version = 4

    def begin(self):
        transaction = self.hive.open_txns(hive.OpenTxnRequest(1, "ann", "there")).txn_ids[0]
        request = hive.AllocateTableWriteIdsRequest(self.database, "t", [transaction])
        self.hive.allocate_table_write_ids(request)
        return transaction

    def commit(self, transaction):
        self.hive.commit_txn(hive.CommitTxnRequest(transaction))

    def test_sql_files(self):
        for name in ("ddl/partitions", "write/insert"):
            file = ROOT / f"tests/sql/{name}.test"
            self.skep("test", "--hiveconf", f"{URIS}={self.metastore.uri}", file)
            for table in self.hive.get_all_tables("default"):
                self.hive.drop_table("default", table, True)

    def test_only_committed_writes_are_read(self):
        request = hive.CreateTableRequest(self.add_transactional_table())
        request.processorCapabilities = ["HIVEFULLACIDWRITE"]
        self.hive.create_table_req(request)
        self.assertEqual(self.rows(READ), [])
        first, second, third, delete = (self.begin() for _ in range(4))
        self.commit(first)
        self.hive.abort_txn(hive.AbortTxnRequest(second))
        self.assertEqual(self.rows(READ), ["1"])
        self.commit(third)
        self.assertEqual(self.rows(READ), ["1", "3"])
        self.commit(delete)
        self.assertEqual(self.rows(READ), ["3"])

        # An empty base stands for a compaction, or an overwrite, that is under way.
        compactor = self.hive.open_txns(hive.OpenTxnRequest(1, "ann", "there")).txn_ids[0]
        (self.place / f"t/base_0000004_v{compactor:07}").mkdir()
        overwrite = self.begin()
        (self.place / "t/base_0000005").mkdir()
        self.assertEqual(self.rows(READ), ["3"])
        self.hive.abort_txn(hive.AbortTxnRequest(overwrite))
        self.assertEqual(self.rows(READ), ["3"])
        self.commit(compactor)
        self.assertEqual(self.rows(READ), [])

        self.commit(self.begin())
        self.begin()
        (self.place / "t/delta_0000006_0000007").mkdir()
        self.assertIn("mixes committed writes", self.error(READ))

    def test_transactional_tables_are_not_written(self):
        request = hive.CreateTableRequest(self.add_transactional_table())
        request.processorCapabilities = ["HIVEFULLACIDWRITE"]
        self.hive.create_table_req(request)
        files = sorted(self.place.rglob("*"))
        for statement in (
            "INSERT INTO t VALUES (9)",
            "DELETE FROM t",
            "TRUNCATE TABLE t",
            "ALTER TABLE t RENAME TO u",
            "ALTER TABLE t COMPACT 'major'",
            "CREATE TRANSACTIONAL TABLE u STORED AS ORC AS SELECT 1 n",
            "ALTER TABLE model SET TBLPROPERTIES ('EXTERNAL'='FALSE', 'transactional'='true')",
        ):
            self.assertIn("only Hive can create or change", self.error(statement), statement)
        self.assertEqual(sorted(self.place.rglob("*")), files)


class OnHive2(Cases, SharedMetastoreTest):
    version = 2

    def test_a_commit_waits_for_a_reader_that_overtook_it(self):
        self.rows(TWO_FILES)
        relay = self.relayed()
        relay.turn = threading.Lock()

        def await_commit_after(lock):
            while True:
                self.assertIsNone(writer.poll(), "The commit did not wait")
                with relay.turn:
                    later = [other.type for other in self.locks() if other.lockid > lock]
                if hive.LockType.EXCLUSIVE in later:
                    return
                time.sleep(0.01)

        first = self.lock(hive.LockType.SHARED_READ, "t")
        writer = self.start("home", OVERWRITE)
        await_commit_after(first)
        with relay.turn:
            second = self.lock(hive.LockType.SHARED_READ, "t")
            states = {lock.lockid: lock.state for lock in self.locks()}
            self.hive.unlock(hive.UnlockRequest(first))
        self.assertEqual(states[second], hive.LockState.ACQUIRED)
        await_commit_after(second)  # The commit has let others have a turn, and asks again.
        with relay.turn:
            self.hive.unlock(hive.UnlockRequest(second))
        self.assertEqual(writer.wait(), 0)
        self.assertEqual(self.rows(READ), ["3"])

    def test_transactional_tables_and_newer_constraints_are_refused(self):
        self.hive.create_table(self.add_transactional_table())
        self.assertIn("from Hive 3 on", self.error(READ))
        self.assertIn("too old", self.error("CREATE TABLE u (n INT NOT NULL)"))
        self.assertEqual(self.rows("SHOW TABLES"), ["model", "t"])


if __name__ == "__main__":
    unittest.main()
