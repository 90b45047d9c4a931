"""Users' classes and Hive's own, under Hive 2.3 and 4.1."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from harness import ROOT, SKEP, SkepTest
from hives import HERE, build_jar, hive_jars

BUILT = Path(tempfile.mkdtemp())
JAR = BUILT / "sample.jar"
TROUBLE = f"CREATE FUNCTION trouble AS 'sample.Functions$Trouble' USING JAR '{JAR}';"


def setUpModule():
    unittest.addModuleCleanup(shutil.rmtree, BUILT)
    build_jar(JAR, sorted(HERE.glob("classes/*.java")), hive_jars("2.3"))


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process_folder):
    try:
        return ") Z " not in (process_folder / "stat").read_text()
    except OSError:
        return False


class BridgeTest(SkepTest):
    def setUp(self):
        super().setUp()
        self.env |= {"HIVE_AUX_JARS_PATH": str(hive_jars("4.1")), "BUILT": str(BUILT)}
        self.env["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

    def test_hive_4(self):
        self.skep("test", HERE / "sql")

    def test_hive_2_from_its_home(self):
        del self.env["HIVE_AUX_JARS_PATH"]
        (self.folder / "hive").mkdir()
        (self.folder / "hive/lib").symlink_to(hive_jars("2.3"))
        self.env["HIVE_HOME"] = str(self.folder / "hive")
        self.skep("test", HERE / "sql")

    def test_examples(self):
        examples = ROOT / "examples"
        build_jar(BUILT / "examples.jar", sorted(examples.glob("*/*.java")), hive_jars("4.1"))
        shutil.copy(Path(SKEP).parents[1] / "tests/plugins/libzodiac.so", BUILT)
        self.skep("test", examples / "zodiac", examples / "key_value_log")

    def test_tasks_get_the_jar_and_pass_states_on(self):
        statements = """
            CREATE TABLE t ROW FORMAT SERDE 'sample.Formats$Longs' STORED AS SEQUENCEFILE;
            INSERT INTO t VALUES (1), (22), (333), (4444);
            CREATE FUNCTION longest AS 'sample.Functions$Longest';
            CREATE TEMPORARY FUNCTION f AS 'sample.Functions$Overloads';
            SET skep.cluster=processes; SET skep.cluster.force=true;
            SELECT record % 2, longest(f(string(record))) FROM t GROUP BY record % 2"""
        self.assertCountEqual(
            self.rows(f"ADD JAR {JAR}; {statements}"), ["0\tString 4444", "1\tString 333"]
        )

    def test_zoned_timestamps(self):
        statements = f"""
            CREATE TEMPORARY FUNCTION f AS 'sample.Functions$Show' USING JAR '{JAR}';
            CREATE TEMPORARY FUNCTION echo AS 'sample.Functions$Echo';
            SET hive.local.time.zone=Asia/Tokyo;
            SELECT echo(z), f(z) FROM (SELECT timestamplocaltz '2020-01-01 00:00:00.5 UTC' z) t"""
        local = "2020-01-01 09:00:00.5 Asia/Tokyo"
        self.assertEqual(
            self.rows(statements), [f'{local}\ttimestamp with local time zone "{local}"']
        )

    def test_a_permanent_function_brings_its_jar_to_later_sessions(self):
        shutil.copy(JAR, self.folder)
        self.rows("""CREATE DATABASE d; USE d;
            CREATE FUNCTION f AS 'sample.Functions$Overloads' USING JAR 'sample.jar';
            CREATE VIEW default.v AS SELECT (f(1)) AS x""")
        done = self.skep("-S", "-e", "SELECT d.f('a'), x FROM v; LIST JARS", cwd="/")
        self.assertEqual(done.stdout, f"String a\tint 1\nfile:{self.folder}/sample.jar\n")

    def test_each_session_has_its_own_classes(self):
        script = f"""ADD JAR {JAR};
            CREATE TEMPORARY FUNCTION calls AS 'sample.Functions$Calls';
            SELECT calls();
            --> 1
            ADD JAR {self.write("more.jar", JAR.read_bytes())};
            SELECT calls();
            --> 2
            """.replace("\n            ", "\n")
        self.skep("test", self.write("a.test", script), self.write("b.test", script))

    def test_an_exception_shows_its_frames_and_cause(self):
        message = self.error(f"{TROUBLE} SELECT trouble('throw')")
        self.assertRegex(
            message,
            r"IllegalStateException: no good\s+at sample.Functions\$Trouble.evaluate\("
            r"Functions.java:\d+\)\s+Caused by: java.io.IOException: the cause",
        )

    def test_the_session_and_the_table_outlive_the_jvm(self):
        script = f"""SET skep.java.options=-Xmx64m;
            {TROUBLE}
            CREATE TABLE t AS SELECT 'fine' AS s;
            INSERT OVERWRITE TABLE t SELECT trouble(if(s = 'fine', 'exit', s)) FROM t;
            --! Java exited with status 7
            INSERT OVERWRITE TABLE t SELECT trouble(if(s = 'fine', 'hoard', s)) FROM t;
            --! java.lang.OutOfMemoryError
            SELECT trouble(s) FROM t;
            --> fine
            """.replace("\n            ", "\n")
        self.skep("test", self.write("a.test", script))

    def hang(self):
        """Skep's process, and the folder in /proc of its JVM."""
        mark = self.folder / "mark"
        command = [SKEP, "-S", "-e", f"{TROUBLE} SELECT trouble('hang {mark}')"]
        skep = self.enterContext(subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE))
        self.addCleanup(skep.kill)
        wait_until(lambda: mark.exists() and mark.read_text())
        return skep, Path(mark.read_text())

    def test_a_hang_is_cancelled(self):
        skep, jvm = self.hang()
        skep.send_signal(signal.SIGINT)
        self.assertIn(b"cancelled", skep.communicate(timeout=60)[1].lower())
        wait_until(lambda: not is_running(jvm))

    def test_the_jvm_ends_with_skep(self):
        skep, jvm = self.hang()
        self.assertTrue(is_running(jvm))
        skep.kill()
        wait_until(lambda: not is_running(jvm))

    def test_what_is_missing_is_named(self):
        jars = hive_jars("4.1")
        call = "SELECT reflect('java.lang.Math', 'abs', -1)"
        for pattern, advice in ("hive-exec*", "HADOOP_HOME"), ("hadoop*", "set HIVE_HOME"):
            self.env["HIVE_AUX_JARS_PATH"] = ",".join(map(str, jars.glob(pattern)))
            self.assertIn(advice, self.error(call))
        self.env["JAVA_HOME"] = os.devnull
        self.assertIn("install a JDK", self.error(call))


if __name__ == "__main__":
    unittest.main()
