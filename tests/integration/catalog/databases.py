"""Installs PostgreSQL and MySQL, and runs them on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from installs import conda_prefix
from loopback import LOOPBACK, free_port, serving

from server import make_certificate

HERE = Path(__file__).resolve().parent
USER, PASSWORD = "skep", "s3cret-word"


def succeeds(command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class PostgreSql:
    scheme = "postgresql"
    no_tls = "sslmode=disable"
    verified_tls = "sslmode=verify-full&sslrootcert={}"

    @contextmanager
    def running(self):
        # It refuses to run as root, and no other user may enter root's cache.
        is_root = os.geteuid() == 0
        with mock.patch.dict(os.environ, {"SKEP_CACHE": "/var/cache/skep"} if is_root else {}):
            prefix = self.prefix = conda_prefix(HERE / "postgresql.yml")
        self.port = free_port()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self.certificate, key = make_certificate(folder)
            options = {"cwd": folder}
            if is_root:
                options["user"] = "nobody"
                for path in (folder, key):
                    shutil.chown(path, "nobody")
            initdb = [prefix / "bin/initdb", "-D", "data", "-U", "admin", "--no-sync", "-E", "UTF8"]
            subprocess.run(
                [*initdb, "--no-locale"], check=True, stdout=subprocess.DEVNULL, **options
            )
            rules = (
                f"host all admin {LOOPBACK}/32 trust\nhost all all {LOOPBACK}/32 scram-sha-256\n"
            )
            (folder / "data/pg_hba.conf").write_text(rules)
            command = [prefix / "bin/postgres", "-D", "data", "-h", LOOPBACK, "-p", str(self.port)]
            command += ["-k", "", "-F", "--ssl=on", f"--ssl_cert_file={self.certificate}"]
            command += [f"--ssl_key_file={key}", "--max_connections=60"]
            with serving(
                command,
                self.port,
                folder / "log",
                lambda _: succeeds(self.client("postgres", "SELECT 1")),
                lambda process: process.send_signal(signal.SIGQUIT),
                **options,
            ):
                self.sql("postgres", f"CREATE USER {USER} PASSWORD '{PASSWORD}'")
                yield self

    def client(self, database, statement):
        address = f"host={LOOPBACK} port={self.port} user=admin dbname={database}"
        return [self.prefix / "bin/psql", "-XAtq", address, "-c", statement]

    def sql(self, database, statement):
        return subprocess.check_output(self.client(database, statement), text=True).splitlines()

    def create(self, database):
        self.sql("postgres", f"CREATE DATABASE {database} OWNER {USER}")

    def tables(self, database):
        return self.sql(database, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")

    def add_hive_tables(self, database):
        self.sql(database, 'CREATE TABLE "DBS" (a INT); CREATE TABLE "TBLS" (a INT)')


class MySql:
    scheme = "mysql"
    no_tls = "useSSL=false"
    verified_tls = "sslMode=VERIFY_IDENTITY&serverSslCert={}"

    @contextmanager
    def running(self):
        self.prefix = conda_prefix(HERE / "mysql.yml")
        self.port = free_port()
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            self.certificate, key = make_certificate(folder)
            mysqld = [self.prefix / "bin/mysqld", "--no-defaults", f"--datadir={folder}/data"]
            mysqld += ["--user=root"] if os.geteuid() == 0 else []
            mysqld += ["--innodb-flush-method=nosync", "--performance-schema=OFF"]
            subprocess.run([*mysqld, "--initialize-insecure"], check=True, capture_output=True)
            command = [*mysqld, f"--bind-address={LOOPBACK}", f"--port={self.port}", "--mysqlx=OFF"]
            command += [f"--socket={folder}/socket", f"--ssl-cert={self.certificate}"]
            command += [f"--ssl-key={key}", "--max-connections=60", "--sync-binlog=0"]
            with serving(
                command,
                self.port,
                folder / "log",
                lambda _: succeeds(self.client("mysql", "SELECT 1")),
            ):
                self.sql("mysql", f"CREATE USER {USER} IDENTIFIED BY '{PASSWORD}'")
                yield self

    def client(self, database, statement):
        address = ["-h", LOOPBACK, "-P", str(self.port), "-u", "root", database]
        return [self.prefix / "bin/mysql", "--no-defaults", "-BN", *address, "-e", statement]

    def sql(self, database, statement):
        return subprocess.check_output(self.client(database, statement), text=True).splitlines()

    def create(self, database):
        self.sql("mysql", f"CREATE DATABASE {database}; GRANT ALL ON {database}.* TO {USER}")

    def tables(self, database):
        return self.sql(database, "SHOW TABLES")

    def add_hive_tables(self, database):
        self.sql(database, "CREATE TABLE DBS (a INT); CREATE TABLE TBLS (a INT)")
