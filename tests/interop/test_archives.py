"""Hadoop's own HAR file system must read the partitions that Skep archives."""

import re
import unittest

from harness import SkepTest

from jvm import run_java


class Archives(SkepTest):
    def test_hadoop_reads_an_archived_partition(self):
        script = """
            SET hive.archive.enabled=true;
            CREATE TABLE t (n INT) PARTITIONED BY (day STRING, place STRING);
            INSERT INTO t VALUES (1, 'd', 'a b'), (2, 'd', 'Köln'), (3, 'other', 'a b');
            INSERT INTO t VALUES (4, 'd', 'a b');
            ALTER TABLE t ARCHIVE PARTITION (day = 'd');
            DESCRIBE FORMATTED t PARTITION (day = 'd', place = 'a b');
            DESCRIBE FORMATTED t PARTITION (day = 'd', place = 'Köln');
        """
        output = self.skep("-S", "-e", script).stdout
        locations = re.findall(r"(?m)^Location:\s+(har:[^\t]*?) *\t", output)
        for name, location in zip(("spaced", "accented"), locations, strict=True):
            properties = {
                "location": location,
                "serialization.lib": "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
                "file.inputformat": "org.apache.hadoop.mapred.TextInputFormat",
                "columns": "n",
                "columns.types": "int",
            }
            self.write(name, "".join(f"{key}={value}\n" for key, value in properties.items()))

        run_java("ReadTables.java", self.folder, "spaced", "accented")
        for name, expected in (("spaced", ['{"n":1}', '{"n":4}']), ("accented", ['{"n":2}'])):
            lines = (self.folder / f"{name}.out").read_text("utf-8").splitlines()
            self.assertEqual(sorted(line.split("\t")[-1] for line in lines), expected, lines)


if __name__ == "__main__":
    unittest.main()
