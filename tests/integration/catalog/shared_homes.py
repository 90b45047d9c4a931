"""What must hold for any metastore that several homes share."""

import os
import signal
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor

from apache_metastore import write_site
from harness import SKEP, SkepTest


class SharedMetastoreTest(SkepTest):
    def configure(self, properties):
        (self.folder / "conf").mkdir(exist_ok=True)
        write_site(self.folder / "conf/hive-site.xml", properties)
        self.env["HIVE_CONF_DIR"] = str(self.folder / "conf")

    def start(self, home, statements, *arguments):
        process = subprocess.Popen(
            [SKEP, "-S", *arguments, "-e", statements],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=self.env | {"SKEP_HOME": str(self.folder / home)},
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def rows_from(self, home, statements, *arguments):
        process = self.start(home, statements, *arguments)
        output, errors = process.communicate(timeout=170)
        self.assertEqual(process.returncode, 0, errors)
        return output.splitlines()

    def error_from(self, home, statements, *arguments):
        process = self.start(home, statements, *arguments)
        errors = process.communicate(timeout=170)[1]
        self.assertEqual(process.returncode, 1, errors)
        return errors

    def signal_at(self, relay, texts, number, statements, *arguments, deliver=False):
        """Runs statements in the home `home`, and returns their process once a signal at a
        request has stopped or killed it, and its connections are cut."""
        started, signalled = Future(), Future()

        def send():
            started.result().send_signal(number)
            os.waitid(os.P_PID, started.result().pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            relay.hang_up()
            signalled.set_result(None)

        relay.cut_at(*texts, deliver=deliver, action=send)
        started.set_result(self.start("home", statements, *arguments))
        signalled.result(timeout=170)
        return started.result()

    def kill_at(self, relay, texts, *command, deliver=False):
        process = self.signal_at(relay, texts, signal.SIGKILL, *command, deliver=deliver)
        self.assertEqual(process.wait(), -signal.SIGKILL)

    def check_no_update_is_lost(self, homes, rounds):
        self.rows("""
            CREATE TABLE counter AS SELECT 0 n;
            CREATE TABLE mirror AS SELECT 0 n;
            CREATE TABLE log (n INT) PARTITIONED BY (p INT)""")
        one_round = """
            INSERT INTO log VALUES (5, 1), (-5, 2);
            FROM counter INSERT OVERWRITE TABLE counter SELECT n + 1
                         INSERT OVERWRITE TABLE mirror SELECT -n - 1;"""
        invariant = """
            SELECT count(*), sum(n) FROM (SELECT n FROM mirror UNION ALL SELECT n FROM counter) b;
            SELECT count(*) % 2, coalesce(sum(n), 0) FROM log;"""
        with ThreadPoolExecutor(homes) as pool:
            writers = [
                pool.submit(self.rows_from, f"home{i}", one_round * rounds) for i in range(homes)
            ]
            while not all(writer.done() for writer in writers):
                self.assertEqual(self.rows(invariant * 3), ["2\t0", "0\t0"] * 3)
            for writer in writers:
                writer.result()
        self.assertEqual(
            self.rows("SELECT n FROM counter; SELECT count(*) FROM log WHERE p = 1"),
            [str(homes * rounds)] * 2,
        )
