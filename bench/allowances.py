"""Every exception to "the same text gives the same rows" in TPC-H and TPC-DS, with its reason."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from query import Allowance, Query

Allowances = list[tuple[str, Allowance]]  # Each with a pattern of the names of its queries.
CUT = "it cuts a quotient of decimals to the dividend's scale, so it divides doubles"


def substitute(pattern: str, replacement: str) -> Callable[[str], str]:
    return partial(re.compile(pattern, re.IGNORECASE).sub, replacement)


def with_null_order(sql: str) -> str:
    import sqlglot

    return str(sqlglot.transpile(sql.replace("`", '"'), read="duckdb", write="spark")[0])


TPCH: Allowances = [
    ("q08|q14", Allowance("chdb", CUT, substitute(r"/ (sum\(.*\))", r"/ toFloat64(\1)"))),
]
TPCDS: Allowances = [
    (".*", Allowance("spark", "it sorts NULLs first unless told otherwise", with_null_order)),
    (
        "q58",
        Allowance("duckdb chdb", "Hive divides by an average rounded to six digits", margin=1e-7),
    ),
    ("q66", Allowance("duckdb chdb", "Hive rounds each quotient of a sum of two", margin=1e-6)),
    (
        "q78",
        Allowance(
            "duckdb chdb",
            "they round a double, and so may round a half down (23 / 40 to 0.57)",
            substitute(r"ss_qty\*1\.00", "ss_qty+1e-9"),
        ),
    ),
    (
        "q02|q59|q66",
        Allowance("chdb", CUT, substitute(r"/(\w+_sales2|\w+_sq_ft)", r"/toFloat64(\1)")),
    ),
    ("q58", Allowance("chdb", CUT, substitute(r"\)/3", ")/3.0"))),
    ("q49|q61|q90", Allowance("chdb", CUT, substitute(r"decimal\(15,4\)", "double"))),
    (
        "q33|q56|q60|q71|q77",
        Allowance(
            "chdb",
            "these sort by an alias that is also a column's name",
            substitute(r"\Z", " SETTINGS prefer_column_name_to_alias=0"),
        ),
    ),
    (
        "q75",
        Allowance("chdb", "0.0 is a double to it", substitute(r",0\.0\)", ",0)")),
    ),
    (
        "q47|q57",
        Allowance(
            "chdb",
            "it keeps the table's name in the name of a joined column",
            substitute(r"\bv1\.(\w+),", r"v1.\1 AS \1,"),
        ),
    ),
    ("q49", Allowance("chdb", "its names are case-sensitive", substitute("catalog", "catalog"))),
    (
        "q17",
        Allowance(
            "chdb",
            "its deviation of one value is NaN, not NULL",
            substitute(r"stddev_samp(\(\w+\))", r"if(count\1 > 1, stddev_samp\1, NULL)"),
        ),
    ),
]


def allow(queries: list[Query], allowances: Allowances) -> list[Query]:
    return [
        replace(query, allowances=[a for names, a in allowances if re.fullmatch(names, query.name)])
        for query in queries
    ]
