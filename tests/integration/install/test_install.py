"""The archive and `./dev install`, used outside the checkout with an empty environment."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import unixodbc
from harness import ROOT, SKEP

from server import Server

# Of the C library, which is all that may come from the system.
SYSTEM = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|util|resolv|pthread))\.so\..*")


PRESET = Path(SKEP).parents[1].name
CACHE = Path(os.environ["SKEP_CACHE"])
SOURCE_FILE = (b".h", b".hpp", b".ipp", b".cpp")


def dev(checkout, *arguments):
    env = os.environ | {"SKEP_PRESET": PRESET}
    command = [checkout / "dev", *arguments]
    return Path(subprocess.check_output(command, env=env, text=True).strip())


def fresh_clone(folder):
    """Of the checkout as it is now, committed or not. It borrows the checkout's build."""
    origin, clone = folder / "origin.git", folder / "clone"
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull}
    snapshot = ["--git-dir", origin, "--work-tree", ROOT]
    for arguments in (
        ["init", "--quiet", "--bare", origin],
        [*snapshot, "add", "--all"],
        [*snapshot, "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "Snapshot"],
        ["clone", "--quiet", origin.as_uri(), clone],
    ):
        subprocess.run(["git", *arguments], cwd=ROOT, env=env, check=True)
    (clone / "build").mkdir()
    (clone / "build" / PRESET).symlink_to(ROOT / "build" / PRESET)
    return clone


def hiding(*folders):
    """The start of a command that finds these folders empty."""
    script = (
        'until [ "$1" = -- ]; do mount -t tmpfs none "$1" || exit; shift; done; shift; exec "$@"'
    )
    inner_first = sorted(folders, reverse=True)
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *inner_first, "--"]


class InstallTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def run_bare(self, *command, cwd=None):
        """The home cannot be left to its default, which is the user's real one."""
        env = {"SKEP_HOME": str(self.folder / "home")}
        return subprocess.check_output(command, env=env, cwd=cwd or self.folder, text=True)

    def check_tour(self, program, tree):
        expected = (ROOT / "tests/cli/tour.expected").read_text()
        tour = (program, "-S", "-f", "examples/tour.hql")
        self.assertEqual(self.run_bare(*tour, cwd=tree), expected)
        with self.subTest("with the checkout and the cache hidden"):
            hidden = hiding(ROOT, CACHE)
            if not shutil.which(hidden[0]) or subprocess.call([*hidden, "true"]) != 0:
                self.skipTest("this machine allows no mount namespace")
            command = [*hidden, "env", "-i", f"SKEP_HOME={self.folder}/hidden", *tour]
            self.assertEqual(subprocess.check_output(command, cwd=tree, text=True), expected)

    def check_stands_alone(self, top, tree):
        """With an empty environment, it could reach the checkout or the cache only by these."""
        for path in top.rglob("*"):
            self.assertTrue(path.resolve(strict=True).is_relative_to(top), path)
        for binary in (tree / "bin/skep", *tree.glob("lib/**/*.so*")):
            listing = self.run_bare("/usr/bin/ldd", binary)
            for name, path in re.findall(r"(\S+) => (.*)", listing):
                is_own = path.startswith(str(tree)) or SYSTEM.fullmatch(Path(name).name)
                self.assertTrue(is_own, f"{binary.name} needs {name} => {path}")
            content = binary.read_bytes()
            if "skep" not in binary.name:
                self.assertFalse(os.fsencode(CACHE) in content, binary)
            elif PRESET == "release":  # The others have debugging information.
                for folder in (ROOT, CACHE):
                    for text in re.findall(re.escape(os.fsencode(folder)) + rb"/[^\0]*", content):
                        self.assertTrue(text.endswith(SOURCE_FILE), f"{binary} holds {text}")

    def test_archive(self):
        archive = dev(ROOT, "package")
        self.assertRegex(archive.name, r"^skep-[\d.]+-linux-\w+\.tar\.gz$")
        subprocess.run(["tar", "xf", archive], cwd=self.folder, check=True)
        tree = (self.folder / archive.name.removesuffix(".tar.gz")).rename(self.folder / "a b")
        skep = tree / "bin/skep"
        self.check_tour(skep, tree)

        self.check_stands_alone(tree, tree)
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

    def test_install_outlasts_its_clone_replaces_an_earlier_one_and_can_be_moved(self):
        prefix = self.folder / "first"
        for name in ("lib/skep/bin/skep", "lib/skep/lib/stale.so", "lib/libothers.so"):
            (prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / name).touch()
        clone = fresh_clone(self.folder)
        dev(clone, "install", prefix)
        shutil.rmtree(clone)
        prefix = prefix.rename(self.folder / "second")
        self.check_tour(prefix / "bin/skep", prefix / "lib/skep")
        self.check_stands_alone(prefix, prefix / "lib/skep")
        self.assertEqual(sorted(p.name for p in prefix.glob("lib/*")), ["libothers.so", "skep"])
        self.assertFalse((prefix / "lib/skep/lib/stale.so").exists())
        self.assertIn(".TH SKEP", (prefix / "share/man/man1/skep.1").read_text())


if __name__ == "__main__":
    unittest.main()
