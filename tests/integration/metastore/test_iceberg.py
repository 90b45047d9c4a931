"""PyIceberg keeps its tables in Skep's metastore."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from served import ServedTest, use_python_clients

use_python_clients()

import pyarrow  # noqa: E402
from pyiceberg.catalog.hive import HiveCatalog  # noqa: E402
from pyiceberg.exceptions import CommitFailedException, NoSuchTableError  # noqa: E402
from pyiceberg.types import StringType  # noqa: E402


def rows(*numbers):
    return pyarrow.table({"n": numbers})


class Iceberg(ServedTest):
    def catalog(self):
        return HiveCatalog("skep", uri=self.uri)

    def test_a_table_from_start_to_end(self):
        catalog = self.catalog()
        catalog.create_namespace("lake", {"purpose": "test"})
        self.skep("CREATE TABLE lake.plain (a INT); CREATE TRANSACTIONAL TABLE lake.acid (a INT)")
        table = catalog.create_table("lake.events", rows(0).schema)
        table.append(rows(1, 2))
        table.overwrite(rows(3))
        with table.update_schema() as update:
            update.add_column("note", StringType())
        catalog.rename_table("lake.events", "lake.facts")
        self.assertEqual(catalog.list_tables("lake"), [("lake", "facts")])
        found = catalog.load_table("lake.facts").scan().to_arrow()
        self.assertEqual(found.to_pylist(), [{"n": 3, "note": None}])

        self.assertEqual(len(self.skep("DESCRIBE lake.facts")), 2)
        for statement in (
            "SELECT count(*) FROM lake.facts",
            "INSERT INTO lake.facts VALUES (1, 'x')",
            "TRUNCATE TABLE lake.facts FORCE",
        ):
            self.assertIn("lake.facts is an Iceberg table", self.skep_error(statement))
        catalog.drop_table("lake.facts")
        self.assertRaises(NoSuchTableError, catalog.load_table, "lake.facts")

    def test_writers_that_race_lose_no_commit(self):
        self.catalog().create_table("default.raced", rows(0).schema)

        def append(number):
            while True:
                try:
                    return self.catalog().load_table("default.raced").append(rows(number))
                except CommitFailedException:
                    continue

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(append, range(6)))
        found = self.catalog().load_table("default.raced").scan().to_arrow()
        self.assertEqual(sorted(found["n"].to_pylist()), list(range(6)))


if __name__ == "__main__":
    unittest.main()
