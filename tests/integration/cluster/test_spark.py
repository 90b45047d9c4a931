import contextlib
import sys
import unittest

from cluster_cases import HERE, QUERIES, SECRET, ClusterCases, Session, Tables
from harness import ROOT
from installs import python_packages, spark_home
from loopback import free_port
from spark_cluster import spark_cluster, spark_environment

sys.path.append(str(HERE.parent / "jvm"))
from hives import build_jar, hive_jars

QUIET = {"spark.ui.enabled": "false"}


class StandaloneTest(ClusterCases, unittest.TestCase):
    container_class = "CoarseGrainedExecutorBackend"
    start_seconds = 2
    # A killed executor takes blocks of this shuffle with it.
    gated_rows = "SELECT l_orderkey k, count(*) n FROM lineitem GROUP BY l_orderkey"

    @classmethod
    def setUpClass(cls):
        home = spark_home()
        cls.make_tables()
        cls.env |= spark_environment(home) | {"SPARK_LOCAL_DIRS": str(cls.folder)}
        cls.env["HIVE_AUX_JARS_PATH"] = str(hive_jars("4.1"))  # The workers have none.
        cls.settings = QUIET | {
            "skep.cluster": cls.enterClassContext(spark_cluster(home, cls.folder)),
            "spark.cores.max": 2,
            "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
            "spark.speculation": "true",
            "spark.speculation.quantile": 0.5,
            "spark.speculation.minTaskRuntime": "2s",
            "spark.my.password": SECRET,
            "skep.cluster.force": "true",
        }

    def test_java_function(self):
        jar = self.folder / "zodiac.jar"
        build_jar(jar, [ROOT / "examples/zodiac/Zodiac.java"], hive_jars("4.1"))
        script = f"""
            ADD JAR {jar}; CREATE TEMPORARY FUNCTION zodiac AS 'example.Zodiac';
            SELECT count(DISTINCT zodiac(o_orderdate)) FROM orders; DELETE JAR {jar}"""
        self.assertEqual(self.session.run(script), ["12"])

    def test_tpch(self):
        self.check_queries(self.session, QUERIES)

    def test_tpch_with_broadcasts(self):
        self.session.run("SET skep.cluster.force=false")
        self.addCleanup(self.session.run, "SET skep.cluster.force=true")
        self.check_queries(self.session, QUERIES)


class OtherSparksTest(Tables, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        home = spark_home()
        cls.make_tables()
        cls.env |= spark_environment(home) | {"SPARK_LOCAL_DIRS": str(cls.folder)}

    def test_spark_3_on_scala_2_12(self):
        home = python_packages(HERE / "spark3.txt") / "pyspark"
        self.assertTrue(list(home.glob("jars/spark-core_2.12-3.5.*")))
        environment = self.env | spark_environment(home)
        settings = QUIET | {"skep.cluster": "local[2]", "skep.cluster.force": "true"}
        with contextlib.closing(Session(environment, settings)) as session:
            self.check_queries(session, ["q03", "q13"])

    def test_master_out_of_reach(self):
        url = f"spark://127.0.0.1:{free_port()}"
        self.assertIn(f"skep.cluster={url}: no Spark master answers", self.launch_error(url))

    def test_no_spark(self):
        self.assertIn("set SPARK_HOME", self.launch_error("local", SPARK_HOME=str(self.folder)))

    def test_not_a_cluster(self):
        self.assertIn("skep.cluster=tez names no cluster", self.launch_error("tez"))

    def test_old_settings_need_no_spark(self):
        script = (
            "SET hive.execution.engine=spark; SET spark.master=yarn; SELECT count(*) FROM region"
        )
        self.assertEqual(self.run_locally(script), ["5"])


if __name__ == "__main__":
    unittest.main()
