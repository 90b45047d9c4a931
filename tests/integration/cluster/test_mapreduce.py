"""Each stage starts a JVM, so only some TPC-H queries run unless SKEP_ALL_QUERIES is set."""

import os
import unittest
from xml.etree import ElementTree

from cluster_cases import QUERIES, ClusterCases
from yarn_cluster import address, write_site, yarn_cluster


class MapReduceTest(ClusterCases, unittest.TestCase):
    container_class = "YarnChild"
    start_seconds = 8
    gated_rows = "SELECT o_orderkey k, o_custkey n FROM orders"

    @classmethod
    def setUpClass(cls):
        cls.make_tables()
        cls.env |= cls.enterClassContext(yarn_cluster(cls.folder))
        cls.settings = {"skep.cluster": "mapreduce"}

    def test_tpch(self):
        names = QUERIES if os.environ.get("SKEP_ALL_QUERIES") else ["q01", "q12"]
        self.check_queries(self.session, names)

    def test_shuffle_into_hdfs_and_scan_it(self):
        self.use("skep.cluster.force", "true")
        rows = "SELECT l_returnflag f, l_partkey k, count(*) n FROM lineitem"
        rows += " GROUP BY l_returnflag, l_partkey"
        root = ElementTree.parse(self.folder / "conf/core-site.xml").findtext("*/value")
        create = f"CREATE TABLE remote STORED AS ORC LOCATION '{root}/remote' AS {rows}"
        self.assertEqual(self.session.run(create), [])
        self.assertEqual(
            sorted(self.session.run("SELECT * FROM remote")), sorted(self.run_locally(rows))
        )

    def test_killed_container_gives_rows_once(self):
        self.use("mapreduce.job.ubertask.enable", "false")
        super().test_killed_container_gives_rows_once()

    def test_speculative_duplicate_gives_rows_once(self):
        self.use("mapreduce.job.ubertask.enable", "false")
        self.use("mapreduce.map.speculative", "true")
        super().test_speculative_duplicate_gives_rows_once()

    def test_resource_manager_out_of_reach(self):
        conf = self.folder / "other"
        write_site(conf / "yarn-site.xml", {"yarn.resourcemanager.address": address()})
        message = self.launch_error("mapreduce", HADOOP_CONF_DIR=str(conf))
        self.assertIn("resource manager cannot be reached", message)

    def test_no_configuration(self):
        self.assertIn("set HADOOP_CONF_DIR", self.launch_error("mapreduce", HADOOP_CONF_DIR=""))


if __name__ == "__main__":
    unittest.main()
