"""Hive 4's own readers must find in Skep's files the values that went in, in Hive's buckets."""

import re
import unittest

from harness import SkepTest
from tables import COLUMNS, ROWS, TABLES

from jvm import ZONE, run_java

BUCKETS = 7
MARK = "-- next"


def source_view():
    """Every column but id is NULL in some rows."""
    values = []
    for position, (name, (kind, value)) in enumerate(COLUMNS.items()):
        typed = value if "<" in kind else f"CAST({value} AS {kind})"
        values.append(f"if(i % 31 = {position} AND {position} > 0, NULL, {typed}) AS `{name}`")
    numbers = f"SELECT posexplode(split(space({ROWS - 1}), ' ')) AS (i, unused)"
    return f"CREATE VIEW source AS SELECT {', '.join(values)} FROM ({numbers}) numbers"


def statements(name, table):
    """Writes a table, then describes it, and prints the rows that it should have."""
    columns = ", ".join(f"`{column}` {COLUMNS[column][0]}" for column in table.columns)
    buckets = table.bucketed_by and f"CLUSTERED BY ({table.bucketed_by}) INTO {BUCKETS} BUCKETS"
    properties = ", ".join(f"'{k}'='{v}'" for k, v in ({"a": "b"} | table.properties).items())
    fields = ", ".join(f"'{column}', `{column}`" for column in table.columns)
    rows = f"FROM source WHERE {table.rows}"
    return [
        f"CREATE TABLE `{name}` ({columns}) {buckets} {table.storage} TBLPROPERTIES ({properties})",
        *(f"SET {key}={value}" for key, value in table.settings.items()),
        f"INSERT INTO `{name}` SELECT `{'`, `'.join(table.columns)}` {rows}",
        *(f"RESET {key}" for key in table.settings),
        f"DESCRIBE FORMATTED `{name}`",
        f"SELECT '{MARK}'",
        f"SELECT named_struct({fields}) {rows}",
        f"SELECT '{MARK}'",
    ]


def hive_properties(table, description, expected):
    def described(label):
        return re.search(rf"^{label}:\s+(\S+)", description, re.MULTILINE)[1]

    types = ":".join(COLUMNS[column][0] for column in table.columns)
    properties = table.properties | {
        "name": "default.t",
        "location": described("Location"),
        "serialization.lib": described("SerDe Library"),
        "file.inputformat": described("InputFormat"),
        "columns": ",".join(table.columns),
        "columns.types": types,
        "columns.comments": "",
    }
    if "Base64" in properties["file.inputformat"]:
        properties["file.inputformat"] = "org.apache.hadoop.mapred.TextInputFormat"
        properties["test.base64"] = "true"
    if table.bucketed_by:
        properties |= {"bucket_field_name": table.bucketed_by, "bucket_count": str(BUCKETS)}
    if table.filtered_by:
        column, row = table.filtered_by
        value = re.search(rf'"{column}":"?([^",]+)', expected[row])[1]
        properties |= {"test.filter.column": column, "test.filter.value": value}
    return "".join(f"{key}={value}\n" for key, value in properties.items())


class HiveReads(SkepTest):
    def test_every_format(self):
        self.env["TZ"] = ZONE
        script = [source_view()]
        for name, table in TABLES.items():
            script += statements(name, table)
        output = self.skep("-S", "-f", self.write("write.hql", ";\n".join(script))).stdout
        parts = iter(output.split(f"{MARK}\n"))
        expected = {}
        for name, table in TABLES.items():
            description, expected[name] = next(parts), next(parts).splitlines()
            self.write(name, hive_properties(table, description, expected[name]))

        run_java("ReadTables.java", self.folder, *TABLES)
        for name, table in TABLES.items():
            with self.subTest(name):
                self.check(table, expected[name], (self.folder / f"{name}.out").read_text("utf-8"))

    def check(self, table, expected, output):
        self.assertFalse("\n\tat " in output, output[output.rfind("}\n") + 1 :][:1500])
        found = [line.split("\t") for line in output.splitlines()]
        rows = [row for _, _, row in found]
        if table.filtered_by:
            self.assertIn(expected[table.filtered_by[1]], rows)
            self.assertLess(len(rows), len(expected))
            self.assertLessEqual(set(rows), set(expected))
            return
        self.assertEqual(len(rows), len(expected))
        for row, wanted in zip(sorted(rows), sorted(expected), strict=True):
            self.assertEqual(row, wanted)
        if table.bucketed_by:
            for file, bucket, row in found:
                self.assertEqual(int(file.split("_")[0]), int(bucket), row)


if __name__ == "__main__":
    unittest.main()
