"""Tasks that fail, are killed or are cancelled, and what they are sent."""

import signal
import struct
import subprocess
import time
import unittest

from harness import SKEP, SkepTest

CLUSTER = "SET skep.cluster=processes; SET skep.cluster.min.bytes=0; SET skep.cluster.tasks=3;"
ROWS = 300_000


def frame(kind, payload=b""):
    return struct.pack(">cII", kind, 0, len(payload)) + payload


class TasksTest(SkepTest):
    def setUp(self):
        super().setUp()
        self.write("source/0", "".join(f"{number}\n" for number in range(ROWS)))
        self.rows(
            f"CREATE EXTERNAL TABLE source (n BIGINT) LOCATION '{self.folder}/source';"
            "CREATE TABLE target (n BIGINT); INSERT INTO target VALUES (-1)"
        )

    def insert_through(self, script):
        self.write("script.sh", f"#!/bin/sh\ncd {self.folder}\n{script}\n")
        return (
            f"{CLUSTER} ADD FILE script.sh; INSERT OVERWRITE TABLE target "
            "SELECT TRANSFORM(n) USING 'script.sh' AS (n BIGINT) FROM source"
        )

    def assert_target(self, count, total):
        self.assertEqual(self.rows("SELECT count(*), sum(n) FROM target"), [f"{count}\t{total}"])

    def wait_for(self, condition):
        for _ in range(3000):
            if condition():
                return
            time.sleep(0.02)
        self.fail("It did not happen in a minute")

    def test_killed_attempt_leaves_no_rows(self):
        # The first attempt dies once it has begun a file.
        script = """
        cat
        mkdir killed 2>/dev/null || exit 0
        until find home/warehouse -name 'part-*' | grep -q .; do yes 1 | head -n 99999; done
        kill -9 $PPID"""
        self.rows(self.insert_through(script))
        self.assertTrue((self.folder / "killed").exists())
        self.assert_target(ROWS, sum(range(ROWS)))
        self.assertEqual(list(self.folder.rglob("attempt-*")), [])

    def test_task_that_always_dies_fails_the_statement(self):
        message = self.error(self.insert_through("echo >> attempts; kill -9 $PPID"))
        self.assertIn("ended without a result", message)
        self.assertEqual((self.folder / "attempts").read_text(), "\n" * 4)
        self.assert_target(1, -1)

    def test_error_of_the_user_is_not_retried(self):
        message = self.error(self.insert_through("echo >> attempts; echo no luck >&2; exit 3"))
        self.assertIn("no luck", message)
        self.assertEqual((self.folder / "attempts").read_text(), "\n")

    def stop_driver(self, how):
        """Stops it while the last task runs, and returns what it printed."""
        script = """
        cat
        echo >> started
        [ $(wc -l < started) = 3 ] || exit 0
        echo $PPID > pid.new; mv pid.new pid
        while echo 1; do sleep 0.05; done"""
        command = [SKEP, "-S", "-e", self.insert_through(script)]
        with subprocess.Popen(
            command, cwd=self.folder, env=self.env, stderr=subprocess.PIPE, text=True
        ) as driver:
            self.wait_for((self.folder / "pid").exists)
            driver.send_signal(how)
            # The task shares this pipe, so it ends only when the task has too.
            errors = driver.communicate(timeout=60)[1]
        self.assert_target(1, -1)
        return errors

    def test_cancel(self):
        self.assertIn("cancelled", self.stop_driver(signal.SIGINT))
        self.assertEqual(list(self.folder.rglob("attempt-*")), [])

    def test_killed_driver_leaves_the_table_as_it_was(self):
        self.stop_driver(signal.SIGKILL)

    def test_large_results_and_inputs_go_through_files(self):
        query = "SELECT n, sha2(CAST(n AS STRING), 512) h FROM source ORDER BY h"
        rows = self.rows(f"{CLUSTER} SET skep.cluster.task.memory=64MB; {query}")
        self.assertTrue(rows == self.rows(query))
        self.assertEqual(list((self.folder / "home/warehouse/.skep-cluster").iterdir()), [])

    def test_tasks_have_the_session(self):
        self.env["TZ"] = "Asia/Kolkata"
        query = "SELECT max(from_unixtime(n)), max(if(n > 0, current_user(), '')) FROM source"
        self.assertEqual(self.rows(CLUSTER + query), self.rows(query))
        self.write("source/1", "no number\n")
        warning = self.skep("-e", CLUSTER + "SELECT sum(n) FROM source").stderr
        self.assertIn("no number", warning)

    def test_frames_that_make_no_sense_are_refused(self):
        for frames in (frame(b"S", b"\xff" * 9), frame(b"B", b"x"), b""):
            with subprocess.Popen(
                [SKEP, "task", self.folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            ) as task:
                task.stdin.write(frames + frame(b"G"))
                task.stdin.flush()
                kind, tag, _ = struct.unpack(">cII", task.stdout.read(9))
                self.assertEqual(kind, b"F")
                self.assertNotEqual(tag, 0)
                self.assertEqual(task.wait(60), 1)
        self.assertEqual(list(self.folder.glob("skep-task-*")), [])


if __name__ == "__main__":
    unittest.main()
