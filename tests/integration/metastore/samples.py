"""Rows that each engine writes for the others, in SQL that all of them accept."""

from datetime import date, datetime
from decimal import Decimal

FORMATS = ("TEXTFILE", "ORC", "PARQUET")
COLUMNS = (
    "id INT, name VARCHAR(20), price DECIMAL(20,2), born DATE, seen TIMESTAMP, tags ARRAY<INT>"
)
VALUES = (
    "SELECT 1, 'Zoë', 12345678901234567.89, DATE '2020-02-29',"
    " TIMESTAMP '2021-03-04 05:06:07.123', array(1, 2)"
    " UNION ALL SELECT 2, NULL, NULL, NULL, NULL, array(3)"
)
AS_TEXT = [
    "1\tZoë\t12345678901234567.89\t2020-02-29\t2021-03-04 05:06:07.123\t[1,2]",
    "2\tNULL\tNULL\tNULL\tNULL\t[3]",
]
SEEN = datetime.fromisoformat("2021-03-04 05:06:07.123")
AS_PYTHON = [
    [1, "Zoë", Decimal("12345678901234567.89"), date(2020, 2, 29), SEEN, [1, 2]],
    [2, None, None, None, None, [3]],
]


def written_as(table, stored_as):
    return f"CREATE TABLE {table} ({COLUMNS}) STORED AS {stored_as}; INSERT INTO {table} {VALUES}"
