"""Beeline and the JDBC driver: Hive 2.3's, which Spark carries, and Hive 4's."""

import contextlib
import os
import subprocess
import termios
import unittest
from pathlib import Path

from harness import SkepTest
from installs import conda_prefix, maven_jars, spark_home

from server import Server

HERE = Path(__file__).resolve().parent
FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Duser.timezone=UTC"]
FLAGS += ["--enable-preview", "--enable-native-access=ALL-UNNAMED"]  # For Beeline 4.2's JLine.


class Cases:
    """`jars` is the folder of the client's class path."""

    def java(self, *arguments, status=0, watch=lambda printed: None):
        """Gives all that it printed, which `watch` sees as it grows. It runs on a terminal, without
        which Beeline 4.2 fails."""
        command = ["timeout", "--foreground", "300", self.jdk / "java", *FLAGS]
        command += [f"-Duser.home={self.folder}", "-cp", f"{self.jars}/*", *arguments]
        screen, terminal = os.openpty()
        termios.tcsetwinsize(terminal, (50, 200))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        with subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams) as process:
            os.close(terminal)
            printed = b""
            with contextlib.suppress(OSError):  # A terminal's end is an error.
                while more := os.read(screen, 65536):
                    printed += more
                    watch(printed)
        os.close(screen)
        text = printed.decode(errors="replace").replace("\r", "")
        self.assertEqual(process.returncode, status, text[-6000:])
        return text

    def setUp(self):
        super().setUp()
        self.jdk = conda_prefix(HERE / "java21.yml") / "bin"
        self.server = self.enterContext(Server(self.folder / "home"))

    def test_jdbc(self):
        secure = self.enterContext(Server(self.server.home, tls=True))
        store = self.folder / "trusted.jks"
        keytool = [self.jdk / "keytool", "-importcert", "-noprompt", "-file", secure.certificate]
        keytool += ["-keystore", store, "-storetype", "jks", "-storepass", "secret"]
        subprocess.run(keytool, check=True, capture_output=True)
        trust = f";sslTrustStore={store};trustStorePassword=secret"
        urls = [
            self.server.url,
            self.server.url + ";auth=noSasl",
            self.server.urls["HiveServer2 HTTP"],
            secure.url + trust,
            secure.urls["HiveServer2 HTTP"] + trust,
        ]
        printed = self.java("--source", "21", HERE / "JdbcCheck.java", self.server.password, *urls)
        self.assertIn("checked", printed)

    def test_beeline(self):
        gate = self.write("gate.sh", 'while [ -e "$0" ]; do sleep 0.1; done; cat')

        def open_gate_on_progress(printed):
            if b"MB READ" in printed:
                gate.unlink(missing_ok=True)

        script = self.write(
            "script.sql",
            """CREATE TABLE t (a INT, b STRING);
            -- The script ends once Beeline has shown progress.
            INSERT INTO t SELECT TRANSFORM(1, '${word}') USING 'sh ${gate}' AS a, b;
            SELECT * FROM t;
            DESCRIBE t;
            !tables
            SELECT c FROM t;
            """.replace("\n            ", "\n"),
        )
        login = ["-u", self.server.url, "-n", "admin", "-w", self.server.home / "admin-password"]
        options = ["--outputformat=csv2", "--hivevar", "word=one", "-f", script]
        command = ["org.apache.hive.beeline.BeeLine", *login, "--hivevar", f"gate={gate}", *options]
        printed = self.java(*command, status=2, watch=open_gate_on_progress)
        for text in ("t.a,t.b\n1,one\n", "a,int,\nb,string,\n", ",default,t,TABLE,"):
            self.assertIn(text, printed)
        self.assertIn("Connected to: Apache Hive (version 4.0.0)", printed)
        self.assertIn("Executing command", printed)
        self.assertIn("MB READ", printed)
        self.assertIn("Invalid column reference c (state=42000,code=10002)", printed)
        self.assertNotIn("\tat ", printed)


class Hive2(Cases, SkepTest):
    @classmethod
    def setUpClass(cls):
        cls.jars = spark_home() / "jars"


class Hive4(Cases, SkepTest):
    @classmethod
    def setUpClass(cls):
        cls.jars = maven_jars(HERE / "pom.xml")


if __name__ == "__main__":
    unittest.main()
