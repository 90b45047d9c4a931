"""Trino's Hive connector shares tables with Skep."""

import unittest
from contextlib import suppress

import samples
from installs import conda_prefix
from loopback import LOOPBACK, free_port, serving
from served import HERE, ServedTest, use_python_clients

use_python_clients()

import trino  # noqa: E402


def write_properties(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


class Trino(ServedTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        prefix = conda_prefix(HERE / "trino.yml")
        home = prefix / "opt/trino-server"
        folder, port = cls.folder / "trino", free_port()
        write_properties(
            folder / "etc/config.properties",
            {
                "node.environment": "test",
                "node.bind-ip": LOOPBACK,
                "node.internal-address": LOOPBACK,
                "http-server.http.port": port,
                "discovery.uri": f"http://{LOOPBACK}:{port}",
                "web-ui.enabled": "false",
            },
        )
        write_properties(
            folder / "etc/catalog/hive.properties",
            {
                "connector.name": "hive",
                "hive.metastore.uri": cls.uri,
                "hive.metastore.thrift.client.max-retries": 0,
                "hive.metastore.thrift.client.read-timeout": "170s",
                "hive.security": "allow-all",
                "hive.hive-views.enabled": "true",
            },
        )
        (folder / "plugin").mkdir()
        (folder / "plugin/hive").symlink_to(home / "plugin/hive")
        command = [prefix / "bin/java", "-Xmx2g", "-XX:+UseG1GC", "-XX:-UseSerialGC"]
        command += ["-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"]
        command += ["-Duser.timezone=UTC", "-Dfile.encoding=UTF-8"]
        command += ["-Dconfig=etc/config.properties", "-cp", home / "lib/*"]
        command += ["io.trino.server.TrinoServer"]
        log = folder / "trino.log"
        cls.connection = trino.dbapi.connect(LOOPBACK, port, "ada", "test", "hive", "default")

        def is_ready(_):
            with suppress(trino.exceptions.Error):
                # A scan needs a node that has announced the catalog, which SHOW does not.
                return "SERVER STARTED" in log.read_text() and cls.sql("SELECT * FROM ready")
            return False

        cls.skep("CREATE TABLE ready AS SELECT 1 AS one")
        cls.enterClassContext(serving(command, port, log, is_ready, cwd=folder))

    @classmethod
    def sql(cls, statements):
        for statement in statements.split(";"):
            rows = cls.connection.cursor().execute(statement).fetchall()
        return rows

    def test_each_reads_what_the_other_wrote(self):
        for stored_as in samples.FORMATS:
            with self.subTest(stored_as):
                self.skep(samples.written_as(f"skep_{stored_as}", stored_as))
                rows = self.sql(f"SELECT * FROM skep_{stored_as} ORDER BY id")
                self.assertEqual(rows, samples.AS_PYTHON)
                self.sql(
                    f"CREATE TABLE trino_{stored_as} WITH (format = '{stored_as}')"
                    f" AS SELECT * FROM skep_{stored_as}"
                )
                rows = self.skep(f"SELECT * FROM trino_{stored_as} ORDER BY id")
                self.assertEqual(rows, samples.AS_TEXT)

    def test_partitions_and_statistics(self):
        self.sql(
            "CREATE SCHEMA shop;"
            "CREATE TABLE shop.t (a INT, p INT) WITH (partitioned_by = ARRAY['p']);"
            "INSERT INTO shop.t VALUES (1, 1), (5, 1), (2, 2), (3, NULL)"
        )
        self.assertEqual(self.sql("SHOW STATS FOR shop.t")[0][5:], ["1", "5"])
        self.skep("INSERT INTO shop.t VALUES (4, 10)")
        self.assertEqual(self.sql("SELECT a FROM shop.t WHERE p > 2"), [[4]])
        self.sql("DELETE FROM shop.t WHERE p = 1; ALTER TABLE shop.t RENAME TO shop.u")
        rows = self.skep("SELECT * FROM shop.u ORDER BY a")
        self.assertEqual(rows, ["2\t2", "3\tNULL", "4\t10"])
        self.assertEqual(self.sql("SHOW TABLES FROM shop"), [["u"]])
        self.sql("DROP TABLE shop.u; DROP SCHEMA shop")
        self.assertFalse((self.warehouse / "shop.db").exists())

    def test_views(self):
        self.skep(
            "CREATE TABLE base AS SELECT 1 a; CREATE VIEW of_skep AS SELECT a + 1 b FROM base"
        )
        self.assertEqual(self.sql("SELECT * FROM of_skep"), [[2]])
        self.assertEqual(self.sql("CREATE VIEW v AS SELECT 3 c; SELECT * FROM v"), [[3]])
        self.assertIn("default.v is a view of Trino's", self.skep_error("SELECT * FROM v"))

    def test_it_reads_transactional_tables_and_cannot_write_them(self):
        self.skep(
            "CREATE TRANSACTIONAL TABLE acid (a INT, b STRING) PARTITIONED BY (p INT)"
            " STORED AS ORC;"
            "INSERT INTO acid VALUES (1, 'x', 1), (2, 'y', 1), (3, 'z', 2);"
            "UPDATE acid SET b = 'new' WHERE a = 2; DELETE FROM acid WHERE a = 1;"
            "CREATE TRANSACTIONAL TABLE appended (a INT) STORED AS PARQUET;"
            "INSERT INTO appended VALUES (1); INSERT OVERWRITE TABLE appended VALUES (2);"
            "INSERT INTO appended VALUES (3)"
        )
        query = "SELECT a, b FROM acid ORDER BY a"
        self.assertEqual(self.sql(query), [[2, "new"], [3, "z"]])
        self.skep(
            "ALTER TABLE acid PARTITION (p=1) COMPACT 'major' AND WAIT;DELETE FROM acid WHERE a = 3"
        )
        self.assertEqual(self.sql(query), [[2, "new"]])
        self.assertEqual(self.sql("SELECT sum(a) FROM appended"), [[5]])
        with self.assertRaisesRegex(trino.exceptions.TrinoQueryError, "only Skep's own statements"):
            self.sql("INSERT INTO acid VALUES (9, 'no', 1)")


if __name__ == "__main__":
    unittest.main()
