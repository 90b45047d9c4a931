"""The differences that Skep keeps, each with its reason. docs/types.md lists them for users."""

import json
import math
import re
from array import array
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from comparison import FAILS

NULL = "null"


class Known(NamedTuple):
    """`calls` is a pattern to find in the call, and `holds` is a test of the difference."""

    reason: str
    calls: str
    holds: Callable

    def explains(self, difference):
        return bool(re.search(self.calls, difference.case.call) and self.holds(difference))


def values(d):
    """The arguments that are not NULL: for an aggregate, those of all rows."""
    rows = d.arguments if d.case.kind == "aggregate" else [d.arguments]
    return [value for row in rows for value in row if value is not None]


def given(pattern):
    """Some argument has the pattern, and Skep has an answer."""
    return lambda d: d.skep != FAILS and any(re.search(pattern, value) for value in values(d))


def thrown(pattern):
    return lambda d: re.search(pattern, d.exception)


def close(units):
    """Within so many units of a double's last place."""

    def holds(d):
        if not d.arguments or {d.hive, d.skep} & {NULL, FAILS}:
            return False
        hive, skep = float(d.hive), float(d.skep)
        return abs(hive - skep) <= units * math.ulp(hive)

    return holds


def numbers(d):
    return [Decimal(value) for value in values(d)]


def passes_64_bits(d):
    places = re.search(r", (-?\d+)\)", d.case.call)
    factor = 10 ** max(int(places[1]) if places else 0, 0)
    return any(abs(number) * factor >= 9.22e18 or factor > 10**18 for number in numbers(d))


def is_not_a_number(text):
    return not re.fullmatch(
        r"\s*[-+]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?[dDfF]?)\s*", text, re.ASCII
    )


def is_equal_as_floats(d):
    both = array("f", map(float, values(d)))
    return any(d.case.constants) and len(both) == 2 and both[0] == both[1]


def has_astral_text(d):
    texts = [json.dumps(value) for value in values(d)]
    return d.skep != FAILS and any("ud83d" in text for text in texts)


SKEPS_CHOICES = [
    Known(
        "A character beyond U+FFFF stays whole, where Hive's row path may cut it in two",
        r"^(substr|mid|replace|split|str_to_map|regexp_replace|ngrams)",
        has_astral_text,
    ),
    Known(
        "Bytes that are not UTF-8 are kept, where Hive puts U+FFFD",
        r"^(concat|CAST)\(\{binary\}",
        lambda d: re.sub("[\udc80-\udcff]", "\ufffd", d.skep) == d.hive,
    ),
    Known(
        "A call that Hive fails for every value but NULL is refused at once",
        r"AS decimal|^interval_|RLIKE '|^from_unixtime",
        lambda d: d.skep == FAILS and d.arguments == [None],
    ),
    Known(
        "Division by zero is NULL", " DIV ", lambda d: d.skep == NULL and "by zero" in d.exception
    ),
    Known(
        "A zoned timestamp is taken wherever a timestamp is",
        r"^(date_add|date_sub|trunc)\(\{instant\}",
        thrown("only takes"),
    ),
    Known(
        "A bare NULL takes the type that the function expects",
        r"^(length|substr|round)\((NULL|.*, NULL)",
        lambda d: not d.arguments or d.skep == NULL and d.hive == FAILS,
    ),
    Known(
        "add_months moves the ten days that October 1582 skipped to the ten after them",
        r"^add_months",
        lambda d: d.hive.startswith('"1582-10-') and d.skep.startswith('"1582-10-'),
    ),
    Known(
        "0.0 and -0.0 are equal in IN and array_min, and two values in collect_set",
        r" IN |^array_min|^collect_set",
        given(r"-0(\.0)?(\]|$)"),
    ),
]

JDKS = [
    Known(
        "The last digit of a transcendental function",
        r"^(cbrt|exp|ln|log|log2|log10|pow|power|a?(sin|cos|tan)h?)\(",
        close(2),
    ),
    Known("Java 8's formula, which Hive 4.0 runs on", r"^(degrees|radians)\(", close(2)),
    Known(
        "Java 8's sign for NaN",
        r"^format_number",
        lambda d: (d.hive, d.skep) == ('"NaN"', '"\ufffd"'),
    ),
]

PLANNERS = [
    Known(
        "The planner casts concat's first argument to STRING, if the name is in lower case",
        r"^concat\(\{binary\}, \{binary\}",
        lambda d: d.skep != FAILS,
    ),
    Known(
        "avg is planned as sum / count, which wraps, overflows and counts malformed text",
        r"^avg\(\{(bigint|wide|whole|numeral)\}",
        lambda d: any(
            is_not_a_number(value) or abs(float(value.rstrip("dDfF"))) > 2**53
            for value in values(d)
        ),
    ),
    Known(
        "Moments are planned as sums, and summed in another order",
        r"^(std|var|covar_|corr|regr_)",
        close(16),
    ),
    Known(
        "BETWEEN is planned as two comparisons, so one false bound settles it",
        " BETWEEN ",
        lambda d: d.hive == NULL and None in d.arguments[1:] and d.skep in ("true", "false"),
    ),
    Known(
        "IN is planned as comparisons, so malformed text gives NULL",
        r"\{numeral\} IN ",
        lambda d: (d.hive, d.skep) == ("false", NULL),
    ),
    Known(
        "The planner folds a constant, and then reads it as the FLOAT column beside it",
        r"^\{float\} [=<] \{double\}|^\{double\} [=<] \{float\}",
        is_equal_as_floats,
    ),
]

HIVES_BUGS = [
    Known(
        "Hive trips over a NULL argument",
        r"^(xpath|array_slice|array_join|tumbling_window|deserialize|enforce_constraint|\w*ngrams)"
        r"|^\{date\} [-+] \{small\}",
        thrown("NullPointerException"),
    ),
    Known(
        "Hive indexes past the end, or masks a date into one that does not exist",
        r"^([lr]pad|substr|unhex|split_map_privs|mask\(\{date)",
        thrown("IndexOutOfBounds|Invalid date|: -[0-9]+ > "),
    ),
    Known(
        "Hive derives a DECIMAL of more than 38 digits",
        r"^(ceil|floor)\(\{whole|^trunc\(\{(decimal|wide)",
        thrown("precision out of allowed range"),
    ),
    Known(
        "Hive reads a DECIMAL as (38,18), and loses one of more than 20 whole digits",
        r"^(sign|CAST)\(\{whole\}",
        lambda d: d.hive == NULL and abs(numbers(d)[0]) >= 10**20,
    ),
    Known(
        "extract_union takes a constant alternative for the union's value",
        r"^extract_union\(.*, 0\)",
        lambda d: d.skep == NULL and d.hive == d.case.constants[0],
    ),
    Known(
        "trunc wraps at 64 bits, and fails for NaN and Infinity",
        r"^trunc\(\{(float|double|decimal|wide|whole)\}",
        lambda d: given("NaN|Infinity")(d) or passes_64_bits(d),
    ),
    Known(
        "A time of millions of years wraps",
        r"AS timestamp\)|^interval_year_month",
        lambda d: d.skep == NULL and given(r"\d{15}|e[1-3]\d|E\d\d|e\+\d\d|^178956971")(d),
    ),
    Known("A CHAR of only control characters is empty", r"\{char\}", given(r"^\0$")),
    Known("conv prints a NUL as a last digit", r"^conv", lambda d: d.hive.endswith('\\u0000"')),
    Known(
        "Masking negates the least integer",
        r"^mask_",
        given(r"^-(2147483648|9223372036854775808)$"),
    ),
    Known(
        "get_json_object finds a key in a root array, if an earlier call cached the array",
        r"^get_json_object",
        lambda d: d.skep == NULL and d.arguments[0][:1] == "[" and d.arguments[1][:2] == "$.",
    ),
    Known("xpath drops the text of a CDATA section", r"^xpath\(", given("CDATA")),
]

KNOWN = SKEPS_CHOICES + JDKS + PLANNERS + HIVES_BUGS
