"""Every built-in and cast beside Hive 4.0's own. SKEP_ORACLE_SEED draws other values."""

import re
import subprocess
import sys
import unittest
from collections import Counter
from pathlib import Path

from calls import NOT_COMPARED, SYNTAX
from cases import all_cases
from comparison import answers, differences, native_statements
from harness import SKEP, SkepTest
from installs import maven_jars
from known import KNOWN

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.with_name("jvm")))

from hives import build_jar  # noqa: E402

SETTINGS = [
    "SET hive.cli.errors.ignore=true",
    "SET hive.strict.timestamp.conversion=false",
    "SET hive.strict.checks.type.safety=false",
]


class OracleTest(SkepTest):
    def run_all(self, statements):
        """The rows of the statements that succeed."""
        script = self.write("script.hql", ";\n".join([*SETTINGS, *statements]))
        done = subprocess.run(
            [SKEP, "-S", "-f", script], capture_output=True, env=self.env, timeout=900, check=False
        )
        self.assertIn(done.returncode, (0, 1), done.stderr[-2000:])
        return answers(done.stdout.decode(errors="surrogateescape")), done.stderr[:4000]

    def test_every_function_is_compared_or_excused(self):
        calls = {case.call for case in all_cases()}
        words = {word for call in calls for word in re.findall(r"\w+|[^\w\s{(]+", call.lower())}
        words |= {name for name, text in SYNTAX.items() if any(text in call for call in calls)}
        excused = {name for names in NOT_COMPARED.values() for name in names.split()}
        listed = set(self.rows("SHOW FUNCTIONS"))
        self.assertEqual(listed - words, excused)

    def test_answers_are_hives(self):
        jars, jar = maven_jars(HERE / "pom.xml"), self.folder / "oracle.jar"
        build_jar(jar, [HERE / "HiveAnswer.java"], jars)
        self.env |= {"HIVE_AUX_JARS_PATH": str(jars), "TZ": "America/Los_Angeles"}
        self.env["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        cases = {str(label): case for label, case in enumerate(all_cases())}
        tables = [table.create(self.folder) for table in {case.table for case in cases.values()}]

        function = f"CREATE TEMPORARY FUNCTION hive AS 'HiveAnswer' USING JAR '{jar}'"
        questions = [case.ask_hive(label) for label, case in cases.items()]
        hive, errors = self.run_all([*tables, function, *questions])
        self.assertEqual(
            [case.call for label, case in cases.items() if not hive[label]], [], errors
        )

        # Which rows may share a statement depends on where Hive threw.
        questions = [native_statements(label, case, hive[label]) for label, case in cases.items()]
        skep, _ = self.run_all([*tables, *(one for several in questions for one in several)])

        unknown, seen = {}, Counter()
        for label, case in cases.items():
            for difference in differences(case, hive[label], skep[label]):
                known = next((known for known in KNOWN if known.explains(difference)), None)
                seen[known] += 1
                if not known:
                    unknown.setdefault(case.call, str(difference))
        print(f"{len(cases)} expressions, {sum(map(len, hive.values()))} values")
        for known in KNOWN:
            print(f"{seen[known]:6} {known.reason}")
        self.assertFalse(unknown, "\n".join(["", *unknown.values()]))


if __name__ == "__main__":
    unittest.main()
