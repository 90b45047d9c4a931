"""Reads what Hive and Skep printed, and finds where they differ."""

import re
from collections import defaultdict
from typing import NamedTuple

from cases import BETWEEN_FIELDS, BETWEEN_ROWS, Case

FAILS = "fails"
MOST_FAILURES_TRIED = 4


class Difference(NamedTuple):
    """`hive` and `skep` are printed values, types if there are no `arguments`, or FAILS."""

    case: Case
    arguments: list
    hive: str
    skep: str
    exception: str = ""

    def __str__(self):
        return (
            f"{self.case.call} as {self.case.expression!r} of {self.arguments}: "
            f"Hive {self.hive!r} {self.exception[:120]}, Skep {self.skep!r}"
        )


def answers(output):
    """The fields of the printed rows, by label and then by id."""
    found = defaultdict(lambda: defaultdict(list))
    for row in output.split(BETWEEN_ROWS)[1:]:
        label, number, *fields, value = row.split(BETWEEN_FIELDS)
        found[label][int(number)].append((*fields, value[1:-2]))
    return found


def failures_to_try(hive):
    """A failure ends a statement, so each takes one: the first row for each kind of exception."""
    kinds = {}
    for number, [(_, exception, _)] in sorted(hive.items()):
        if exception:
            kinds.setdefault(exception[:45], number)
    return list(kinds.values())[:MOST_FAILURES_TRIED]


def native_statements(label, case, hive):
    failing = [number for number, [(_, exception, _)] in hive.items() if exception]
    if len(failing) < len(hive):
        yield case.ask_skep(label, f"id NOT IN ({', '.join(map(str, [-1, *failing]))})")
    for number in failures_to_try(hive):
        yield case.ask_skep(label, f"id = {number}")


def without_names(text):
    """The names of a table function's columns are the query's."""
    return re.sub(r'(?<=[{<,])"?\w+"?:', "", text)


def differences(case, hive, skep):
    groups = case.table.groups()
    tried = failures_to_try(hive)
    types = set()
    for number, [(hive_type, exception, hive_value)] in sorted(hive.items()):
        rows = [case.arguments(row) for row in groups[number]]
        arguments = rows if case.kind == "aggregate" else rows[0]
        own = skep.get(number)
        if exception:
            if number in tried and own:
                yield Difference(case, arguments, FAILS, own[0][1], exception)
            continue
        own_type, value = own[0] if own else (None, FAILS)
        if case.kind == "table":
            value = without_names(f"[{','.join(row for _, row in own or [])}]")
            own_type = own_type and without_names(f"array<{own_type}>")
            hive_type, hive_value = without_names(hive_type), without_names(hive_value)
        if own_type and own_type != hive_type:
            types.add((hive_type, own_type))
        if value != hive_value:
            yield Difference(case, arguments, hive_value, value)
    for hive_type, own_type in types:
        yield Difference(case, [], hive_type, own_type)
