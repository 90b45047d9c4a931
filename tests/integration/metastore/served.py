"""One `skep serve --metastore-port` for all the tests of a class."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from installs import python_packages

from server import Server

HERE = Path(__file__).resolve().parent


def use_python_clients():
    """PyIceberg, which carries the Thrift code of Hive 4's own IDL, and Trino's client."""
    sys.path.insert(0, str(python_packages(HERE / "requirements.txt")))


class ServedTest(unittest.TestCase):
    settings = None

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()
        cls.server = cls.enterClassContext(
            Server(cls.folder / "home", "--metastore-port", 0, auth=False, settings=cls.settings)
        )
        cls.uri = f"thrift://{cls.server.host}:{cls.server.metastore_port}"
        cls.warehouse = cls.server.home / "warehouse"

    @classmethod
    def skep(cls, statements):
        """The rows that another process on the same home gets."""
        return cls.server.run("-S", "-e", statements).splitlines()

    def skep_error(self, statements):
        command = [self.server.skep, "-S", "-e", statements]
        done = subprocess.run(
            command, env=self.server.env, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 1, done.stdout)
        return done.stderr
