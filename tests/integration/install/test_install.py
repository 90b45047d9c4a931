"""The archive and `./dev install`, used outside the checkout with an empty environment."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import unixodbc
from harness import ROOT, SKEP

from server import Server

# Of the C library, which is all that may come from the system.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|util|resolv|pthread))\.so\..*")


def dev(*arguments):
    env = os.environ | {"SKEP_PRESET": Path(SKEP).parents[1].name}
    return Path(subprocess.check_output([ROOT / "dev", *arguments], env=env, text=True).strip())


class InstallTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def run_bare(self, *command, cwd=None):
        """The home cannot be left to its default, which is the user's real one."""
        env = {"SKEP_HOME": str(self.folder / "home")}
        return subprocess.check_output(command, env=env, cwd=cwd or self.folder, text=True)

    def check_tour(self, program, tree):
        output = self.run_bare(program, "-S", "-f", "examples/tour.hql", cwd=tree)
        self.assertEqual(output, (ROOT / "tests/cli/tour.expected").read_text())

    def test_archive(self):
        archive = dev("package")
        self.assertRegex(archive.name, r"^skep-[\d.]+-linux-\w+\.tar\.gz$")
        subprocess.run(["tar", "xf", archive], cwd=self.folder, check=True)
        tree = (self.folder / archive.name.removesuffix(".tar.gz")).rename(self.folder / "a b")
        skep = tree / "bin/skep"
        self.check_tour(skep, tree)

        environment = os.fsencode(os.environ["CONDA_PREFIX"])
        for binary in (skep, *tree.glob("lib/**/*.so*")):
            listing = self.run_bare("/usr/bin/ldd", binary)
            for name, path in re.findall(r"(\S+) => (.*)", listing):
                is_own = path.startswith(str(tree)) or SYSTEM.fullmatch(Path(name).name)
                self.assertTrue(is_own, f"{binary.name} needs {name} => {path}")
            if "skep" not in binary.name:
                self.assertFalse(environment in binary.read_bytes(), binary)
        for pattern in (
            "lib/*.jar",
            "include/**/*.h",
            "share/man/*/skep.1",
            "licences/libduckdb/*",
        ):
            self.assertTrue(list(tree.glob(pattern)), pattern)

        time = "2020-06-01 12:00:00"
        for kind in ("ORC", "PARQUET"):
            script = f"""CREATE TABLE t_{kind} STORED AS {kind} AS SELECT TIMESTAMP '{time}' ts;
              SELECT from_utc_timestamp(ts, 'Asia/Tokyo') FROM t_{kind}"""
            self.assertEqual(self.run_bare(skep, "-S", "-e", script), "2020-06-01 21:00:00\n")

        with Server(self.folder / "served", skep=skep, tls=True) as server:
            url = (
                f"jdbc:hive2://localhost:{server.port}/;ssl=true;sslTrustStore={server.certificate}"
            )
            (self.folder / "beeline").symlink_to(skep)
            login = ("-u", url, "-n", "admin", "-p", server.password, "--silent")
            self.assertIn("| 42 ", self.run_bare("./beeline", *login, "-e", "SELECT 42"))
            attributes = f"URL={{{url}}};UID=admin;PWD={server.password}"
            connection = unixodbc.connect(attributes, tree / "lib/libskepodbc.so")
            statement = unixodbc.Handle(unixodbc.STMT, connection)
            statement.run("SELECT 42")
            self.assertEqual(statement.rows(), [["42"]])
            connection.free()

    def test_install_replaces_an_earlier_one_and_can_be_moved(self):
        prefix = self.folder / "first"
        for name in ("lib/skep/bin/skep", "lib/skep/lib/stale.so", "lib/libothers.so"):
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / name).touch()
        dev("install", prefix)
        prefix = prefix.rename(self.folder / "second")
        self.check_tour(prefix / "bin/skep", prefix / "lib/skep")
        self.assertEqual(sorted(p.name for p in prefix.glob("lib/*")), ["libothers.so", "skep"])
        self.assertFalse((prefix / "lib/skep/lib/stale.so").exists())
        self.assertIn(".TH SKEP", (prefix / "share/man/man1/skep.1").read_text())


if __name__ == "__main__":
    unittest.main()
