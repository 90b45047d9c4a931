"""Skep's own metastore on real PostgreSQL and MySQL servers."""

import itertools
import signal
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from databases import PASSWORD, USER, MySql, PostgreSql
from harness import ROOT, SKEP
from loopback import LOOPBACK, free_port
from relay import Relay
from shared_homes import SharedMetastoreTest

from server import make_certificate

URL = "javax.jdo.option.ConnectionURL"
NUMBERS = itertools.count()
TWO_FILES = "CREATE TABLE t AS SELECT 1 n; INSERT INTO t VALUES (2)"
READ = "SELECT n FROM t ORDER BY n"
SHORT_LEASE = ("--hiveconf", "skep.metastore.lease=1s")


class Cases:
    @classmethod
    def setUpClass(cls):
        cls.server = cls.enterClassContext(cls.product().running())

    def setUp(self):
        super().setUp()
        self.database = self.new_database()
        self.configure(
            {
                URL: self.url(),
                "javax.jdo.option.ConnectionUserName": USER,
                "javax.jdo.option.ConnectionPassword": PASSWORD,
                "hive.metastore.warehouse.dir": self.folder / "warehouse",
            }
        )

    def new_database(self):
        name = f"metastore{next(NUMBERS)}"
        self.server.create(name)
        return name

    def url(self, options="", port=None, database=None):
        address = f"{LOOPBACK}:{port or self.server.port}/{database or self.database}"
        return f"jdbc:{self.server.scheme}://{address}?{options}"

    def signed_url(self):
        return self.url(f"user={USER}&password={PASSWORD}", database=self.new_database())

    def relayed(self):
        relay = self.enterContext(Relay(self.server.port))
        return relay, ("--hiveconf", f"{URL}={self.url(self.server.no_tls, relay.port)}")

    def test_the_catalogs_own_tests(self):
        """One of them has 200 sessions, on a server that takes 60 connections."""
        command = [
            Path(SKEP).with_name("catalog_test"),
            "--gtest_filter=Stored.*",
            "--gtest_brief=1",
        ]
        subprocess.run(command, env={"SKEP_TEST_JDBC_URL": self.signed_url()}, check=True)

    def test_sql_files(self):
        for name in ("ddl/alter", "ddl/partitions", "write/insert", "write/safety", "access/roles"):
            with self.subTest(name):
                file = ROOT / f"tests/sql/{name}.test"
                self.skep("test", "--hiveconf", f"{URL}={self.signed_url()}", file)

    def test_homes_that_start_at_once_make_one_schema(self):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda i: self.rows_from(f"home{i}", f"CREATE DATABASE d{i}"), range(6)))
        self.assertEqual(len(self.rows("SHOW DATABASES")), 7)
        self.assertFalse((self.folder / "home/metastore.db").exists())

    def test_a_schema_that_was_cut_short_is_finished(self):
        relay, through = self.relayed()
        self.kill_at(relay, ["CREATE TABLE skep_roles"], "SHOW DATABASES", *through)
        self.assertEqual(self.rows("SHOW DATABASES"), ["default"])

    def test_hives_own_schema_and_a_newer_one_are_refused(self):
        self.rows("SHOW TABLES")
        self.server.sql(self.database, "UPDATE skep_metastore SET schema_version = 99")
        self.assertIn("schema version 99", self.error("SHOW TABLES"))

        hives = self.new_database()
        self.server.add_hive_tables(hives)
        message = self.error("SHOW TABLES", "--hiveconf", f"{URL}={self.url(database=hives)}")
        self.assertIn("set hive.metastore.uris", message)
        self.assertEqual(sorted(self.server.tables(hives)), ["DBS", "TBLS"])

    def test_errors_hide_the_password(self):
        for url in (
            self.url(f"password=not-{PASSWORD}"),
            self.url(f"password={PASSWORD}", port=free_port()),
            self.url(f"password={PASSWORD}", database="missing"),
        ):
            message = self.error("SHOW TABLES", "--hiveconf", f"{URL}={url}")
            self.assertIn("the metastore's", message)
            self.assertNotIn(PASSWORD, message)
            self.assertEqual(self.rows("SELECT 1", "--hiveconf", f"{URL}={url}"), ["1"])

    def test_the_certificate_is_checked(self):
        def trusting(certificate):
            return "--hiveconf", f"{URL}={self.url(self.server.verified_tls.format(certificate))}"

        self.assertEqual(
            self.rows("SHOW DATABASES", *trusting(self.server.certificate)), ["default"]
        )
        other = make_certificate(self.folder)[0]
        self.assertIn("certificate", self.error("SHOW DATABASES", *trusting(other)))

    def test_a_session_cannot_change_its_metastore(self):
        message = self.error(f"SHOW TABLES; SET {URL}=; SHOW TABLES")
        self.assertIn("keeps the metastore that it first used", message)

    def test_a_lost_connection_is_made_again(self):
        self.rows(TWO_FILES)
        relay, through = self.relayed()
        relay.cut_at("FROM skep_tables", deliver=False)
        self.assertEqual(self.rows(READ, *through), ["1", "2"])
        self.assertFalse(relay.awaited)

    def test_a_commit_whose_answer_is_lost_is_reported_as_it_went(self):
        self.rows(TWO_FILES)
        relay, through = self.relayed()
        relay.cut_at("INTO skep_commits", "COMMIT", deliver=False)
        self.assertIn("was not made", self.error("INSERT OVERWRITE TABLE t SELECT 3", *through))
        self.assertEqual(self.rows(READ), ["1", "2"])
        relay.cut_at("INTO skep_commits", "COMMIT", deliver=True)
        self.rows("INSERT OVERWRITE TABLE t SELECT 4", *through)
        self.assertFalse(relay.awaited)
        self.assertEqual(self.rows(READ), ["4"])

    def test_homes_lose_no_update(self):
        self.check_no_update_is_lost(homes=3, rounds=5)

    def test_homes_share_write_ids(self):
        self.rows("CREATE TRANSACTIONAL TABLE t (n INT) STORED AS ORC; INSERT INTO t VALUES (0)")
        one_round = "UPDATE t SET n = n + 1 WHERE n >= 0; INSERT INTO t VALUES (-1);"
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda i: self.rows_from(f"home{i}", one_round * 3), range(3)))
        self.assertEqual(self.rows("SELECT max(n), count(DISTINCT ROW__ID) FROM t"), ["9\t10"])

    def test_another_home_settles_a_dead_homes_commit(self):
        self.rows(TWO_FILES)
        relay, through = self.relayed()
        overwrite = ["INSERT OVERWRITE TABLE t SELECT 3", *through, *SHORT_LEASE]
        self.kill_at(relay, ["INTO skep_commits"], *overwrite)
        self.assertEqual(self.rows_from("other", READ), ["1", "2"])
        self.kill_at(relay, ["INTO skep_commits", "COMMIT"], *overwrite, deliver=True)
        self.assertEqual(self.rows_from("other", READ), ["3"])
        self.assertEqual(self.rows(READ), ["3"])
        self.assertEqual(
            self.server.sql(self.database, "SELECT count(*) FROM skep_journals"), ["0"]
        )

    def test_a_home_that_does_not_see_the_files_leaves_their_journal(self):
        self.rows(TWO_FILES)
        relay, through = self.relayed()
        self.kill_at(relay, ["INTO skep_commits"], "INSERT INTO t SELECT 3", *through, *SHORT_LEASE)
        (self.folder / "warehouse").rename(self.folder / "away")
        self.assertIn("This machine does not see", self.error_from("other", READ))
        (self.folder / "away").rename(self.folder / "warehouse")
        self.assertEqual(self.rows(READ), ["1", "2"])

    def test_a_home_that_wakes_after_its_lease_changes_nothing(self):
        self.rows(TWO_FILES)
        relay, through = self.relayed()
        moved = ["DELETE FROM skep_tables"]  # With its files moved, and about to commit.
        sleeper = self.signal_at(
            relay, moved, signal.SIGSTOP, "DROP TABLE t", *through, *SHORT_LEASE
        )
        self.rows_from("other", "INSERT INTO t SELECT 3")
        sleeper.send_signal(signal.SIGCONT)
        self.assertEqual(sleeper.wait(), 1)
        self.assertEqual(self.rows(READ), ["1", "2", "3"])

    def hold_lock(self, *arguments, then=""):
        """A process that has locked t, and a file whose removal lets it go on."""
        self.rows(TWO_FILES)
        gate = self.write("gate.sh", 'echo locked; while [ -f "$0" ]; do sleep 0.1; done')
        holder = self.start("home", f"LOCK TABLE t EXCLUSIVE;\n!sh {gate};\n{then}", *arguments)
        self.addCleanup(gate.unlink, missing_ok=True)
        self.assertEqual(holder.stdout.readline(), "locked\n")
        return holder, gate

    def test_a_homes_lock_holds_off_another_home(self):
        self.hold_lock()
        impatient = "SET hive.lock.numretries=0; SET hive.lock.sleep.between.retries=0s;"
        self.assertRegex(self.error_from("other", impatient + READ), "process .* on .* default.t")

    def test_a_live_homes_locks_outlast_their_lease(self):
        def expiry():
            (row,) = self.server.sql(self.database, "SELECT expires FROM skep_holders")
            return int(row)

        holder, _ = self.hold_lock(*SHORT_LEASE)
        first = expiry()
        while expiry() <= first + 1000:
            self.assertIsNone(holder.poll())
            time.sleep(0.2)

    def test_a_home_that_renews_late_keeps_the_locks_that_nobody_took(self):
        holder, gate = self.hold_lock(then=f"{READ}; SHOW LOCKS t")
        self.server.sql(self.database, "UPDATE skep_holders SET expires = 0")
        gate.unlink()
        output, errors = holder.communicate(timeout=170)
        self.assertEqual(output.splitlines(), ["1", "2", "default@t\tEXCLUSIVE"], errors)


class OnPostgreSql(Cases, SharedMetastoreTest):
    product = PostgreSql


class OnMySql(Cases, SharedMetastoreTest):
    product = MySql


if __name__ == "__main__":
    unittest.main()
