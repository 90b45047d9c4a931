"""Hive 4's own metastore client, and HCatalog's."""

import subprocess
import unittest

from installs import maven_jars, spark_home
from served import HERE, ServedTest

EXPECTED = """databases=[default, four]
columns=2
key=a
highest=7
tables=[copy]
names=[n=10, n=12, n=9]
filtered=2
dropped=Database does not exist: four
lock=ACQUIRED
written=1
"""


class JavaClients(ServedTest):
    def run_java(self, source, wanted):
        """With those of our jars and Spark's that are `wanted`."""
        jars = [*maven_jars(HERE / "pom.xml").glob("*.jar"), *spark_home().glob("jars/*")]
        class_path = ":".join(str(jar) for jar in jars if wanted(jar.name))
        command = ["java", "--add-opens=java.base/java.net=ALL-UNNAMED", "-cp", class_path]
        command += [HERE / source, self.uri]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr[-4000:])
        return done.stdout

    def test_hive_4(self):
        self.skep(
            "CREATE TABLE sales (a INT PRIMARY KEY DISABLE) PARTITIONED BY (n INT);"
            "INSERT INTO sales VALUES (7, 1); ANALYZE TABLE sales COMPUTE STATISTICS FOR COLUMNS;"
            "CREATE TRANSACTIONAL TABLE acid STORED AS ORC AS SELECT 1 a"
        )
        output = self.run_java("Hive4Client.java", lambda j: "-4.1.0" in j or "hive-" not in j)
        self.assertEqual(output, EXPECTED)

    def test_hcatalog(self):
        output = self.run_java(
            "HcatalogClient.java", lambda j: "-4.1.0" not in j or "hive-" not in j
        )
        self.assertEqual(output.split(), ["2", "3"])
        rows = self.skep("INSERT INTO hcat.logs VALUES ('x', 'a'); SELECT * FROM hcat.logs")
        self.assertEqual(rows, ["x\ta"])


if __name__ == "__main__":
    unittest.main()
