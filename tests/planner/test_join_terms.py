"""Further terms in ON leave a join hashed: trying every pair of two large tables never ends."""

import itertools

from harness import SkepTest

ROWS = 300
KEYS = (
    "a.k = b.k AND {}",
    "nvl(a.k, -1 - floor(rand() * 9)) = b.k AND {}",
    "(a.k = b.k OR a.k IS NULL AND b.k IS NULL) AND {}",
    "a.k = b.k AND a.v < 3 AND {0} OR b.k = a.k AND a.v >= 3 AND {0}",
)
TERMS = {
    "a.v > 2": lambda a, _: a > 2,
    "b.v IN (1, 4)": lambda _, b: b in {1, 4},
    "a.v > 2 AND b.v < 3": lambda a, b: a > 2 and b < 3,
    "a.v + b.v = 5": lambda a, b: a + b == 5,
    "a.v > 2 AND abs(a.v - b.v) < 2": lambda a, b: a > 2 and abs(a - b) < 2,
}
KINDS = ("LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI")


def expected_count(kind, holds):
    left = [(n // 2, n % 7) for n in range(ROWS)]
    right = [(n // 3 + 70, n % 5) for n in range(ROWS)]
    pairs = [
        (i, j)
        for i, a in enumerate(left)
        for j, b in enumerate(right)
        if a[0] == b[0] and holds(a[1], b[1])
    ]
    lone_left, lone_right = (ROWS - len(set(side)) for side in zip(*pairs, strict=True))
    return {
        "LEFT": len(pairs) + lone_left,
        "RIGHT": len(pairs) + lone_right,
        "FULL": len(pairs) + lone_left + lone_right,
        "LEFT SEMI": ROWS - lone_left,
        "LEFT ANTI": lone_left,
    }[kind]


class JoinTermsTest(SkepTest):
    def test_each_kind_of_join_with_each_kind_of_term(self):
        numbers = f"(SELECT posexplode(split(space({ROWS - 1}), ' '))) n"
        self.rows(
            f"CREATE TABLE a AS SELECT pos DIV 2 AS k, pos % 7 AS v FROM {numbers};"
            f"CREATE TABLE b AS SELECT pos DIV 3 + 70 AS k, pos % 5 AS v FROM {numbers}"
        )
        expected = {}
        for kind, key, (term, holds) in itertools.product(KINDS, KEYS, TERMS.items()):
            # A FULL JOIN with a term on both sides is run twice, which a random key forbids.
            if not (kind == "FULL" and "rand" in key and "b.v" in term):
                query = f"SELECT count(*) FROM a {kind} JOIN b ON {key.format(term)}"
                expected[query] = expected_count(kind, holds)
        term = "a.v + b.v = 5"
        expected[
            f"SELECT (SELECT count(*) FROM a FULL JOIN b ON a.k = b.k AND {term}) FROM a LIMIT 1"
        ] = expected_count("FULL", TERMS[term])

        script = "".join(f"{query}; EXPLAIN ANALYZE {query}; SELECT 'end';" for query in expected)
        results = self.skep("-S", stdin=script).stdout.split("\nend\n")[:-1]
        for (query, count), result in zip(expected.items(), results, strict=True):
            with self.subTest(query):
                self.assertEqual(int(result.split()[0]), count)
                self.assertNotIn("Nested loop", result)
