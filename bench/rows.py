"""Whether a peer gave Skep's rows."""

from decimal import Decimal, InvalidOperation
from functools import cache
from itertools import groupby

from engines import EngineError, Rows
from query import Query

DOUBLE_ROUNDING = 1e-12  # Relative. A sum of doubles depends on the order of its terms.
QUOTIENT_UNIT = 1e-6  # Hive rounds quotients and averages, to at least six digits.


def same_value(ours: str, theirs: str, margin: float) -> bool:
    """Equal, but for a double's rounding and half a unit in the last digit of a quotient."""
    if ours == theirs or "." not in ours + theirs:
        return ours == theirs
    try:
        number, other = Decimal(ours), Decimal(theirs)
    except InvalidOperation:
        return False
    if not (number.is_finite() and other.is_finite()):
        return False
    unit = float(f"1e{number.as_tuple().exponent}")
    if unit <= QUOTIENT_UNIT:
        margin = max(margin, unit / 2)
    return abs(number - other) <= margin + DOUBLE_ROUNDING * abs(float(number))


@cache
def sort_columns(sql: str) -> list[int] | None:
    """The columns that the last statement's rows are sorted by. None if a key is hidden."""
    import sqlglot  # Not at the top, where it would raise the floor of every peak of memory.

    select = sqlglot.parse_one(sql.rstrip("; \n").rpartition(";")[2].lower(), read="hive")
    assert isinstance(select, sqlglot.exp.Query)
    if not (order := select.args.get("order")):
        return []
    # A key gives a column's name, its place or its expression.
    places = {
        spelling: place
        for place, column in enumerate(select.selects)
        for spelling in (column.alias_or_name, str(place + 1), column.unalias().sql())
    }
    keys = [key.this.sql() for key in order.expressions]
    return None if select.is_star or set(keys) - set(places) else [places[key] for key in keys]


def ties(rows: Rows, keys: list[int] | None) -> list[int]:
    """The lengths of the runs of rows whose order is open. With a hidden key, there is none."""
    if keys is None:
        return [1] * len(rows)
    return [len(list(run)) for _, run in groupby(rows, lambda row: [row[key] for key in keys])]


def check_rows(query: Query, engine: str, ours: Rows, theirs: Rows) -> None:
    """Raises EngineError unless they are equal, and in one order as far as ORDER BY gives one."""
    if ours == theirs:
        return
    if len(ours) != len(theirs):
        raise EngineError(f"{len(theirs)} rows, not {len(ours)}")
    margin = max((allowance.margin for allowance in query.allowed(engine)), default=0)
    start = 0
    for length in ties(ours, sort_columns((query.check or query).sql)):
        run = slice(start, start + length)
        for own, other in zip(sorted(ours[run]), sorted(theirs[run]), strict=True):
            if len(own) != len(other):
                raise EngineError(f"{len(other)} columns, not {len(own)}")
            for number, (a, b) in enumerate(zip(own, other, strict=True), 1):
                if not same_value(a, b, margin):
                    raise EngineError(f"{b}, not {a}, in column {number} near row {start + 1}")
        start += length
