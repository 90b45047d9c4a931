"""Further terms in ON leave a join hashed: trying every pair of two large tables never ends."""

from harness import SkepTest

ROWS = 300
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
        for kind in KINDS:
            for term, holds in TERMS.items():
                with self.subTest(kind=kind, term=term):
                    query = f"SELECT count(*) FROM a {kind} JOIN b ON a.k = b.k AND {term}"
                    count, *steps = self.rows(f"{query}; EXPLAIN ANALYZE {query}")
                    self.assertEqual(int(count), expected_count(kind, holds))
                    self.assertNotIn("Nested loop", "\n".join(steps))
