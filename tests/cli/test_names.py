"""Skep called as `beeline` or `hive`, and what it generates from its options."""

import re
import socket
import subprocess
import unittest
from unittest import mock

from harness import SKEP, SkepTest

from server import Server

QUERY = "SELECT 1 AS a, 'x,y' AS `b c`, NULL AS n, TIMESTAMP '2020-01-02 03:04:05' AS t"


class NamesTest(SkepTest):
    def link(self, name):
        path = self.folder / name
        if not path.exists():
            path.symlink_to(SKEP)
        return path

    def beeline(self, *arguments, **options):
        with mock.patch("harness.SKEP", self.link("beeline")):
            return self.skep(*arguments, **options)

    def hive(self, *arguments, **options):
        with mock.patch("harness.SKEP", self.link("hive")):
            return self.skep(*arguments, **options)

    def test_default_table(self):
        done = self.beeline("-u", "jdbc:hive2://", "-n", "ann", "-p", "x", "-e", QUERY)
        self.assertEqual(
            done.stdout,
            "+----+------+-------+------------------------+\n"
            "| a  | b c  |   n   |           t            |\n"
            "+----+------+-------+------------------------+\n"
            "| 1  | x,y  | NULL  | 2020-01-02 03:04:05.0  |\n"
            "+----+------+-------+------------------------+\n",
        )
        self.assertRegex(done.stderr, r"^1 row selected \(\d+\.\d+ seconds\)\n$")
        many = self.beeline("--headerInterval=2", "-e", "SELECT explode(array(1, 2, 3)) AS n")
        self.assertEqual(re.findall(r"\w", many.stdout), list("n12n3"))

    def test_formats(self):
        time = "2020-01-02 03:04:05.0"
        for options, expected in {
            "--outputformat=csv2": f"a,b c,n,t\n1,x,y,NULL,{time}\n",
            "--outputFormat=tsv2 --showHeader=false --nullemptystring": f"1\tx,y\t\t{time}\n",
            "--outputformat=dsv --delimiterForDSV=# --showheader=false": f"1#x,y#NULL#{time}\n",
            "--outputformat=csv --showHeader=false": f"'1','x,y','NULL','{time}'\n",
        }.items():
            done = self.beeline("--silent=true", *options.split(), "-e", QUERY)
            self.assertEqual((done.stdout, done.stderr), (expected, ""))
        self.env["HADOOP_CLIENT_OPTS"] = "-Ddisable.quoting.for.sv=false"
        self.assertIn('1,"x,y",', self.beeline("--outputformat=csv2", "-e", QUERY).stdout)

    def test_force_and_exit_status(self):
        bare = ("--outputformat=tsv2", "--showHeader=false")
        self.write("job.hql", "SELECT 1; SELEC; SELECT ${x};")
        self.assertEqual(self.beeline(*bare, "-f", "job.hql", status=2).stdout, "1\n")
        forced = self.beeline(*bare, "--force=true", "--hivevar", "x=3", "-f", "job.hql")
        self.assertEqual(forced.stdout, "1\n3\n")
        self.assertEqual(
            self.beeline(*bare, "-e", "SELECT 1", "-e", "SELEC", status=1).stdout, "1\n"
        )

    def test_commands_and_connections(self):
        server = self.enterContext(Server(self.folder / "served", "--no-web"))
        url = f"jdbc:hive2://127.0.0.1:{server.port}/default;transportMode=binary"
        self.write("more.hql", "SELECT current_user();")
        script = f"""!set outputformat tsv2
            !set showHeader false;
            !connect {url} admin {server.password}
            !run more.hql
            !sh echo it's; text
            !connect {url} admin wrong
            CREATE TABLE misplaced (a INT);
            !quit
            SELECT 'unreached';"""
        done = self.beeline("--force", stdin=script)
        self.assertEqual(done.stdout, "admin\nit's; text\n")
        self.assertIn("line 7: there is no connection", done.stderr)
        self.assertEqual(self.rows("SHOW TABLES"), [])

        self.assertIn("admin", self.beeline(url, "admin", server.password, "-f", "more.hql").stdout)
        properties = {"default": "main", "main": f"{url};user=admin;password={server.password}"}
        site = "".join(
            f"<property><name>beeline.hs2.jdbc.url.{name}</name><value>{value}</value></property>"
            for name, value in properties.items()
        )
        self.write("conf/beeline-site.xml", f"<configuration>{site}</configuration>")
        self.env["HIVE_CONF_DIR"] = str(self.folder / "conf")
        self.assertIn("admin", self.beeline("-f", "more.hql").stdout)

    def test_what_cannot_be_honoured_is_refused_by_name(self):
        for option in ("-r", "--property-file=x", "--delimiter=$$", "--numberFormat=#.#",
                       "--truncateTable=true", "--outputformat=xmlattr"):  # fmt: skip
            message = self.beeline(option, "-e", "SELECT 1", status=2).stderr
            self.assertIn(option.split("=")[0].lstrip("-"), message)
            self.assertIn("not supported", message)
        self.assertIn("!record", self.beeline("-e", "!record x", status=1).stderr)
        self.assertIn("llap", self.hive("--service", "llap", status=2).stderr)
        kerberos = (
            "--service",
            "hiveserver2",
            "--hiveconf",
            "hive.server2.authentication=KERBEROS",
        )
        self.assertIn("KERBEROS", self.hive(*kerberos, status=1).stderr)

    def test_hive_runs_scripts_and_services(self):
        self.assertEqual(self.hive("-S", "-e", "SELECT 1").stdout, "1\n")
        as_beeline = self.hive("--service", "beeline", "-e", "SELECT 1")
        self.assertIn("| _c0  |", as_beeline.stdout)
        no_web = "--hiveconf hive.server2.webui.port=0"
        for arguments, name in (
            (f"hiveserver2 {no_web} --hiveconf hive.server2.thrift.port=PORT", "HiveServer2"),
            ("metastore -p PORT", "Metastore"),
        ):
            # Bound but not listening, the port goes to nobody who does not ask for its number.
            held = self.enterContext(socket.socket())
            held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            held.bind(("127.0.0.1", 0))
            port = str(held.getsockname()[1])
            command = [self.link("hive"), "--service", *arguments.replace("PORT", port).split()]
            with subprocess.Popen(
                command, env=self.env, stdout=subprocess.PIPE, text=True
            ) as service:
                message = ""
                while (line := service.stdout.readline()) not in ("", "Ready.\n"):
                    message += line
                service.terminate()
            self.assertRegex(message, rf"{name} +\S+:{port}\b")
            self.assertEqual(re.findall(r"^  (\w+) +\S+://", message, re.M), [name])

    def test_man_page_and_completions_have_the_options_of_the_help(self):
        manual = self.skep("manual").stdout.replace("\\-", "-")
        fish = self.skep("completions", "fish").stdout
        for command in ((), ("serve",), ("import",)):
            for option in re.findall(r"--(\w[\w-]*)", self.skep(*command, "--help").stdout):
                self.assertIn(f"--{option}", manual)
                self.assertIn(f"-l {option}", fish)
        script = self.skep("completions", "bash").stdout
        for typed, expected in {
            "ser": "serve",
            "--outputformat j": "json jsonfile",
            "serve --tls": "--tls-cert --tls-key",
            "user pa": "password",
        }.items():
            ask = f"COMP_WORDS=(skep {typed}); COMP_CWORD={len(typed.split())}; _skep_words"
            command = ["bash", "-c", f"{script}\n{ask}; echo ${{COMPREPLY[*]}}"]
            self.assertEqual(subprocess.check_output(command, text=True).strip(), expected)


if __name__ == "__main__":
    unittest.main()
