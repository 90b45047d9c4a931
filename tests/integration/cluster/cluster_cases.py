"""What must hold on every kind of cluster. The cases of a class share one session."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from itertools import takewhile
from pathlib import Path

from harness import ROOT, SKEP, USERS_OWN
from installs import python_packages

sys.path.append(str(ROOT / "bench"))
from query import load_queries
from tables import COLUMNS, TPCH

HERE = Path(__file__).resolve().parent
CHEAP_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true"
QUERIES = {query.name: query.sql for query in load_queries("tpch")}
SECRET = "not-for-any-log"
SUMMARY = "SELECT count(*), count(DISTINCT k), sum(n) FROM {}"


class Session:
    """A skep process that goes on after errors, which it gives as rows."""

    def __init__(self, environment, settings):
        options = [f"--hiveconf={name}={value}" for name, value in settings.items()]
        self.process = subprocess.Popen(
            [SKEP, "-S", "--hiveconf=hive.cli.errors.ignore=true", *options],
            env=environment,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def send(self, sql):
        print(sql.rstrip("; \n") + ";\nSELECT 'end of rows';", file=self.process.stdin, flush=True)

    def has_answered(self):
        return select.select([self.process.stdout], [], [], 0)[0]

    def receive(self):
        lines = (line.rstrip("\n") for line in self.process.stdout)
        return list(takewhile("end of rows".__ne__, lines))

    def run(self, sql):
        self.send(sql)
        return self.receive()

    def close(self):
        self.process.communicate(timeout=60)


def wait_until(condition, what):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"timed out waiting until {what}")
        time.sleep(0.05)
    return found


def process_file(pid, name):
    """Empty once the process has ended."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    return ""


def is_running(pid):
    return bool(process_file(pid, "cmdline"))


def parent_of(pid):
    fields = process_file(pid, "stat").rpartition(")")[2].split()
    return int(fields[1]) if fields else 0


def ancestor(pid, word):
    """The nearest with that word in its command line."""
    while word not in process_file(pid, "cmdline"):
        pid = parent_of(pid)
        assert pid > 1, f"no ancestor has {word} in its command"
    return pid


class Gate:
    """Holds tasks in the middle of a statement. See gate.sh."""

    def __init__(self, folder):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        (self.folder / "closed").touch()

    def over(self, rows, which="all"):
        script = f"sh gate.sh {self.folder} {which}"
        return f"SELECT TRANSFORM(k, n) USING '{script}' AS (k BIGINT, n BIGINT) FROM ({rows}) r"

    def visitors(self):
        return [int(path.stem) for path in self.folder.glob("*.pid")]

    def await_visitor(self, session):
        wait_until(lambda: self.visitors() or session.has_answered(), "a task runs")
        assert self.visitors(), session.receive()
        return self.visitors()[0]

    def open(self):
        (self.folder / "closed").unlink(missing_ok=True)


class Tables:
    """A home with TPC-H at a tiny scale, and sessions on it."""

    maxDiff = None

    @classmethod
    def make_tables(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.env = {k: v for k, v in os.environ.items() if not k.startswith((*USERS_OWN, "SPARK_"))}
        cls.env |= {"HOME": str(cls.folder), "SKEP_HOME": str(cls.folder / "home"), "TZ": "UTC"}
        cls.env |= {"XDG_CACHE_HOME": os.environ["SKEP_CACHE"], "JAVA_TOOL_OPTIONS": CHEAP_JVM}
        cls.env["AWS_EC2_METADATA_DISABLED"] = "true"
        generator = python_packages(HERE / "tpchgen.txt") / "bin/tpchgen-cli"
        subprocess.run([generator, "-s", "0.01", "--output-dir", cls.folder], check=True)
        for table in TPCH:
            faults = cls.run_locally(f"""
                CREATE TABLE {table} ({COLUMNS[table]})
                  ROW FORMAT DELIMITED FIELDS TERMINATED BY '|';
                LOAD DATA LOCAL INPATH '{cls.folder}/{table}.tbl' INTO TABLE {table}""")
            assert not faults, faults

    @classmethod
    def run_locally(cls, sql):
        with contextlib.closing(Session(cls.env, {})) as session:
            return session.run(sql)

    def launch_error(self, cluster, **variables):
        settings = {"skep.cluster": cluster, "skep.cluster.min.bytes": 0}
        with contextlib.closing(Session(self.env | variables, settings)) as session:
            message = "\n".join(session.run("SELECT count(DISTINCT l_partkey) FROM lineitem"))
        self.assertIn("FAILED: ", message)
        return message

    def check_queries(self, session, names):
        for name in names:
            with self.subTest(name):
                expected = self.run_locally(QUERIES[name])
                self.assertNotIn("FAILED", str(expected))
                self.assertEqual(session.run(QUERIES[name]), expected)


class ClusterCases(Tables):
    """A subclass sets these."""

    settings: dict
    container_class: str  # The main class of the JVM that runs a task.
    gated_rows: str  # A query of distinct k, and n.
    start_seconds: int  # About how long it takes until a task of that query runs.

    shared_session = None

    def setUp(self):
        cls = type(self)
        if not cls.shared_session or cls.shared_session.process.poll() is not None:
            always = {"skep.cluster.min.bytes": 0, "skep.cluster.tasks": 2, "my.password": SECRET}
            cls.shared_session = Session(self.env, always | self.settings)
            cls.addClassCleanup(cls.shared_session.close)
            self.assertEqual(cls.shared_session.run(f"ADD FILE {HERE}/gate.sh"), [])
        self.session = cls.shared_session
        self.gate = Gate(self.folder)
        self.addCleanup(self.gate.open)
        self.table = self._testMethodName
        self.run_locally(f"CREATE TABLE {self.table} (k BIGINT, n BIGINT) STORED AS ORC")

    def use(self, setting, value):
        self.assertEqual(self.session.run(f"SET {setting}={value}"), [])
        self.addCleanup(self.session.run, f"RESET {setting}")

    def check_inserted_once(self):
        expected = self.run_locally(SUMMARY.format(f"({self.gated_rows}) r"))
        self.assertEqual(self.run_locally(SUMMARY.format(self.table)), expected)

    def test_cancel_stops_tasks(self):
        self.assertEqual(self.session.run("SELECT count(*) FROM region"), ["5"])
        for seconds in (self.start_seconds << doublings for doublings in range(5)):
            self.use("hive.query.timeout.seconds", seconds)
            rows = self.session.run(self.gate.over(self.gated_rows))
            self.assertIn("hive.query.timeout.seconds", str(rows))
            if self.gate.visitors():
                break
        self.assertTrue(self.gate.visitors())
        wait_until(lambda: not any(map(is_running, self.gate.visitors())), "the scripts end")

    def test_error_in_a_task_is_the_statements(self):
        rows = self.session.run("SELECT max(assert_true(l_orderkey <> 7) IS NULL) FROM lineitem")
        self.assertRegex(rows[0], "(?i)^FAILED: .*assert_true")
        self.assertNotIn("java", str(rows))

    def test_killed_container_gives_rows_once(self):
        self.session.send(f"INSERT INTO {self.table} {self.gate.over(self.gated_rows)}")
        os.kill(
            ancestor(self.gate.await_visitor(self.session), self.container_class), signal.SIGKILL
        )
        self.gate.open()
        self.assertEqual(self.session.receive(), [])
        self.assertGreater(len(self.gate.visitors()), 2)
        self.check_inserted_once()

    def test_speculative_duplicate_gives_rows_once(self):
        """The gate stays closed, so only a duplicate can finish the held task."""
        insert = f"INSERT INTO {self.table} {self.gate.over(self.gated_rows, 'first')}"
        self.assertEqual(self.session.run(insert), [])
        self.assertGreater(len(self.gate.visitors()), 2)
        self.check_inserted_once()

    def test_when_driver_is_killed_table_stays_and_logs_hold_no_secret(self):
        """Named to come last, since it ends the session."""
        self.run_locally(f"INSERT INTO {self.table} VALUES (1, 2)")
        self.session.send(f"INSERT OVERWRITE TABLE {self.table} {self.gate.over(self.gated_rows)}")
        task = ancestor(self.gate.await_visitor(self.session), "bin/skep\0task")
        self.assertNotEqual(os.readlink(f"/proc/{task}/exe"), os.path.realpath(SKEP))
        pids = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
        children = [pid for pid in pids if parent_of(pid) == self.session.process.pid]
        self.assertIn("skep.cluster.", str([process_file(pid, "cmdline") for pid in children]))
        self.session.process.kill()
        self.session.process.wait()
        wait_until(lambda: not any(map(is_running, [task, *children])), "all has stopped")
        self.assertEqual(self.run_locally(f"SELECT * FROM {self.table}"), ["1\t2"])

        search = ["grep", "-rlF", "--exclude=*.so*", "--exclude=*.zip", SECRET, self.folder]
        wait_until(  # YARN deletes a container's credentials just after it ends.
            lambda: not subprocess.run(search, capture_output=True, check=False).stdout,
            "no file holds the secret",
        )
