"""`skep -u`: the shell against a server."""

import signal
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

import test_terminal
from harness import SKEP, SkepTest
from test_scripts import ENDLESS

from server import Server, make_certificate

ALL_TYPES = """SELECT true b, 1Y t, -2S s, 3 i, 4L l, CAST(0.1 AS FLOAT) f, 1e10 d, 1.50BD m,
  'tab\\t"日本😀' x, CAST('c' AS CHAR(3)) c, unhex('61FF') y, DATE '2020-01-02' dt,
  TIMESTAMP '2020-01-02 03:04:05.123456789' ts, array(1, NULL) a, map('k', 1.5) mp,
  named_struct('n', 'v') st, NULL n, CAST(NULL AS INT) ni, INTERVAL '1-2' YEAR TO MONTH ym"""


def start_server(test_class, **options):
    home = test_class.enterClassContext(tempfile.TemporaryDirectory())
    return test_class.enterClassContext(Server(home, "--no-web", **options))


def http_url(server):
    return f"jdbc:hive2://localhost:{server.http_port}/;transportMode=http;httpPath=cliservice"


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1


class RemoteShellTest(SkepTest):
    @classmethod
    def setUpClass(cls):
        cls.server = start_server(cls, auth=False)
        cls.url = f"jdbc:hive2://127.0.0.1:{cls.server.port}"
        cls.urls = [cls.url, f"{cls.url}/;auth=noSasl", http_url(cls.server)]

    def test_every_format_prints_what_it_does_locally(self):
        script = f"{ALL_TYPES}; SELECT 1 WHERE false; SET x=1; SET x; EXPLAIN SELECT 1"
        for name in ("hive", "table", "vertical", "csv2", "tsv2", "json", "jsonfile"):
            with self.subTest(name):
                chosen = f"SET skep.cli.output.format={name}; {script}"
                self.assertEqual(self.rows(chosen, "-u", self.url), self.rows(chosen))

    def test_many_rows_arrive_in_order_on_every_transport(self):
        query = """SELECT pos, IF(pos % 7 = 0, NULL, concat('row number ', pos))
          FROM (SELECT posexplode(split(space(29999), ' '))) t"""
        expected = [f"{n}\t{f'row number {n}' if n % 7 else 'NULL'}" for n in range(30000)]
        for url in [*self.urls, f"{self.url}/;fetchSize=777"]:
            self.assertTrue(self.rows(query, "-u", url) == expected, url)

    def test_errors_have_the_place_that_they_have_locally(self):
        self.write(
            "job.hql",
            "SELECT 1;\n  SELECT '${long}日本',\n '${long}', nmae\nFROM (SELECT 1 name) t;",
        )
        arguments = ("-S", "--hivevar", "long=" + "x" * 40, "-f", "job.hql")
        remote = self.skep("-u", self.url, *arguments, status=1).stderr
        self.assertIn("job.hql, line 3, column 13", remote)
        self.assertEqual(remote, self.skep(*arguments, status=1).stderr)

    def test_url_names_database_settings_and_variables(self):
        self.rows("CREATE DATABASE shop", "-u", self.url)
        self.write("first.hql", "SET hivevar:w=from file;")
        url = f"{self.url}/shop;initFile=first.hql?a.b=1;c=x%3By#v=caf%C3%A9"
        query = "SELECT current_database(), '${hiveconf:a.b}${hiveconf:c}', '${v}', '${w}', '${z}'"
        self.assertEqual(
            self.rows(query, "-u", url, "-d", "z=9"), ["shop\t1x;y\tcafé\tfrom file\t9"]
        )
        self.assertIn("nowhere", self.error("SELECT 1", "-u", f"{self.url}/nowhere"))
        self.assertFalse((self.folder / "home").exists())

    def test_source_and_programs_run_here_with_variables(self):
        self.write("part/two.hql", "SELECT 2;")
        script = "SET hivevar:d=part; SET n=two; SOURCE ${d}/${hiveconf:n}.hql; !echo ${d}"
        self.assertEqual(self.rows(script, "-u", self.url), ["2", "part"])

    def test_warnings_come_from_the_server(self):
        done = self.skep("-S", "-u", self.url, "-e", "SET hive.exec.dynamic.partitoin=true")
        self.assertIn("WARNING: hive.exec.dynamic.partitoin has no effect", done.stderr)

    def test_a_signal_cancels_on_every_transport(self):
        for url in self.urls:
            command = [SKEP, "-v", "-u", url, "-e", ENDLESS]
            with subprocess.Popen(
                command, env=self.env, stderr=subprocess.PIPE, text=True
            ) as shell:
                self.addCleanup(shell.kill)
                shell.stderr.readline()
                while not catches(shell, signal.SIGINT):
                    self.assertIsNone(shell.poll())
                    time.sleep(0.01)
                time.sleep(0.3)  # Most often the server has the statement by then; either will do.
                shell.send_signal(signal.SIGINT)
                self.assertEqual(shell.wait(60), 130)
                self.assertIn("cancelled", shell.stderr.read())

    def test_time_limit(self):
        message = self.error(f"SET hive.query.timeout.seconds=200ms; {ENDLESS}", "-u", self.url)
        self.assertIn("ran longer than", message)

    def test_what_cannot_be_done_is_refused_by_name(self):
        self.write("trust.jks", b"\xfe\xed\xfe\xed")
        for tail, words in {
            "/;principal=hive/_HOST@EXAMPLE": "Kerberos (principal)",
            "/;serviceDiscoveryMode=zooKeeper": "ZooKeeper discovery",
            ",127.0.0.1:1/": "ZooKeeper discovery",
            "/;auth=jwt": "auth=jwt",
            "/;saslQop=auth-conf": "SASL encryption",
            "/;ssl=true;twoWay=true": "client certificate",
            "/;ssl=true;sslTrustStore=trust.jks": "JKS trust store",
            "/;ssl=yes": "true or false",
            "/;sssl=true": "unknown parameter, sssl",
            "/;ssl=false;ssl=true": "ssl twice",
            "/;http.header.a=b%0D%0Ac": "HTTP does not allow",
            "/%zz": "%25",
            "0/": "port must be",
        }.items():
            self.assertIn(words, self.error("SELECT 1", "-u", self.url + tail))
        self.assertIn("with -u", self.skep("-u", self.url, "user", "list", status=2).stderr)
        self.assertIn("HTTP 404", self.error("SELECT 1", "-u", http_url(self.server) + "x"))

    def test_a_peer_that_is_no_server_gives_an_error(self):
        huge_string = b"\x80\x01\x00\x02\x7f\xff\xff\xff"
        for reply in (b"", b"SSH-2.0-other\r\n", huge_string):
            for tail in ("", ";auth=noSasl", ";transportMode=http", ";ssl=true"):
                with socket.create_server(("127.0.0.1", 0)) as listener:

                    def answer(listener=listener, reply=reply):
                        with listener.accept()[0] as peer:
                            peer.recv(65536)
                            peer.sendall(reply)

                    threading.Thread(target=answer, daemon=True).start()
                    url = f"jdbc:hive2://127.0.0.1:{listener.getsockname()[1]}/{tail}"
                    self.assertNotIn("internal", self.error("SELECT 1", "-u", url))


class LoginTest(test_terminal.Terminal):
    @classmethod
    def setUpClass(cls):
        cls.server = start_server(cls, tls=True)
        cls.server.add_user("ann", "s3cret;word")
        cls.tls = f";ssl=true;sslTrustStore={cls.server.certificate}"
        cls.url = f"jdbc:hive2://localhost:{cls.server.port}/{cls.tls}"

    def test_each_way_to_give_a_password(self):
        self.write("password", "s3cret;word\n")
        for url in (self.url, self.url + ";auth=noSasl", http_url(self.server) + self.tls):
            for arguments in (
                ("-u", url, "-n", "ann", "-p", "s3cret;word"),
                ("-u", url, "-n", "ann", "-w", "password"),
                ("-u", url + ";user=ann;password=s3cret%3Bword"),
            ):
                self.assertEqual(self.rows("SELECT current_user()", *arguments), ["ann"])
            self.assertNotIn(
                "s3cret", self.error("SELECT 1", "-u", url, "-n", "ann", "-p", "s3cret")
            )

    def test_a_missing_password_is_named(self):
        self.assertIn("No password was given: use -n", self.error("SELECT 1", "-u", self.url))

    def test_no_error_shows_a_password(self):
        for url in (
            self.url + ";password=a;s3cret",
            self.url + ";password=a;s3cret=1",
            self.url + ";password=s3cret%",
            self.url.replace("//", "//ann:s3cret@"),
            "jdbc:mysql://localhost/?password=s3cret",
        ):
            self.assertNotIn("s3cret", self.error("SELECT 1", "-u", url))
            self.assertNotIn("s3cret", self.error(f"!connect {url} ann s3cret", "-v"))
        self.assertNotIn("s3cret", self.skep("-u", self.url, "-p", "a", "s3cret", status=2).stderr)
        self.assertNotIn("s3cret", self.server.log())

    def test_the_certificate_and_its_name_are_checked(self):
        other = make_certificate(self.folder)[0]
        for trust in ("", f";sslTrustStore={other}"):
            url = f"jdbc:hive2://localhost:{self.server.port}/;ssl=true{trust}"
            self.assertIn("not trusted", self.error("SELECT 1", "-u", url))
        # The same address, under a name that the certificate does not have.
        self.assertIn(
            "mismatch", self.error("SELECT 1", "-u", self.url.replace("localhost", "2130706433"))
        )

    def test_prompt_completion_and_history(self):
        self.start("-u", self.url, "-n", "admin", wait=False)
        self.expect("Password for admin at localhost:")
        self.assertNotIn(self.server.password, self.enter(self.server.password))
        self.enter("CREATE TABLE orders (quantity INT); CREATE TABLE o_ders (quality INT);")
        self.assertIn("| quantity |", self.enter("SELECT qua FROM ord\t;\x01\x1bf\x1bf\t"))
        self.press(ENDLESS.replace("\n", " ") + ";\r")
        self.expect(r"Running +\d+\.\d s")
        self.press(test_terminal.CTRL_C)
        self.assertIn("FAILED: cancelled", self.prompt())
        self.enter(f"!connect {self.url} ann s3cret;word")
        self.assertIn("| ann ", self.enter("SELECT current_user();"))
        self.assertNotIn("s3cret", (self.folder / ".hivehistory").read_text())

    def test_the_process_list_shows_no_password(self):
        self.start("-u", self.url, "-n", "ann", "-p", "s3cret;word")
        self.assertNotIn(b"s3cret", Path(f"/proc/{self.process.pid}/cmdline").read_bytes())


if __name__ == "__main__":
    unittest.main()
