"""Turns the calls into cases, and cases into statements."""

import itertools
import math
import random
import re
from dataclasses import dataclass

from calls import AGGREGATES, GROUPS, SCALARS, TABLES
from samples import POOLS, SEED

MOST_ROWS = 400
GROUP_SIZES = [1, 1, 1, 2, 2, 3, 3, 5, 8, 13, 40]
COLUMNS = "abcd"
ARGUMENT = re.compile(r"\{(\w+)\}")
BETWEEN_FIELDS = "\t~field~\t"
BETWEEN_ROWS = "~row~\t"


def quoted(text):
    escaped = re.sub(r"[\\']", r"\\\g<0>", text)
    return "'" + re.sub(r"[\0-\x1f]", lambda c: f"\\u{ord(c[0]):04x}", escaped) + "'"


def converted(text, type_name):
    if type_name.startswith("interval"):
        return f"{type_name}({text})"
    if "<" in type_name:
        return f"json_read({text}, '{type_name}')"
    return text if type_name == "string" else f"CAST({text} AS {type_name})"


def literal(pool, value):
    return converted(quoted(value), POOLS[pool].type)


def pools_of(names):
    for name in names.split("|"):
        yield from pools_of(GROUPS[name]) if name in GROUPS else [name]


def expand(call):
    """Every text that the choices in a call stand for."""
    if choice := re.search(r"<<(.*?)>>(?!>)", call):
        options = choice[1].split("|")
    elif choice := re.search(r"\{=(\w+)\}", call):
        options = [literal(choice[1], value) for value in POOLS[choice[1]].values[:-1]]
    elif choice := re.search(rf"\{{(\w+\|[\w|]+|{'|'.join(GROUPS)})\}}", call):
        options = [f"{{{name}}}" for name in pools_of(choice[1])]
    else:
        yield call
        return
    for option in options:
        yield from expand(call[: choice.start()] + option + call[choice.end() :])


@dataclass(frozen=True)
class Table:
    """Combinations of some pools' values. The rows of a group share an id."""

    pools: tuple
    grouped: bool

    @property
    def name(self):
        return "_".join(["groups" if self.grouped else "rows", "of", *self.pools])

    def groups(self):
        chooser = random.Random(f"{SEED}{self.name}")
        values = [POOLS[pool].values for pool in self.pools]
        if self.grouped:
            drawn = [[tuple(map(chooser.choice, values)) for _ in range(n)] for n in GROUP_SIZES]
            return [[(None,) * len(values)], *drawn]
        rows = list(itertools.product(*values))
        if math.prod(map(len, values)) > MOST_ROWS:
            rows = chooser.sample(rows, MOST_ROWS)
        return [[row] for row in rows]

    def create(self, folder):
        """Writes the file, and gives the statement that declares it."""
        place = folder / self.name
        place.mkdir()
        with (place / "data").open("w") as file:
            for number, group in enumerate(self.groups()):
                for row in group:
                    fields = [
                        r"\N" if value is None else value.encode(errors="surrogateescape").hex()
                        for value in row
                    ]
                    print(number, *fields, sep="\x01", file=file)
        columns = "".join(f", {name} STRING" for name in COLUMNS[: len(self.pools)])
        return f"CREATE TEMPORARY EXTERNAL TABLE {self.name} (id INT{columns}) LOCATION '{place}'"

    def query(self, condition="true"):
        columns = ["id"]
        for name, pool in zip(COLUMNS, self.pools, strict=False):
            type_name = POOLS[pool].type
            value = f"unhex({name})"
            if type_name != "binary":
                value = converted(f"string({value})", type_name)
            columns.append(f"{value} AS {name}")
        return f"(SELECT {', '.join(columns)} FROM {self.name} WHERE {condition}) t"


@dataclass(frozen=True)
class Case:
    """`call` names its pools. `constants` has a value, or None for a column, for each of them."""

    kind: str
    call: str
    constants: tuple
    width: int = 0

    @property
    def pools(self):
        return ARGUMENT.findall(self.call)

    @property
    def table(self):
        varying = [p for p, c in zip(self.pools, self.constants, strict=True) if c is None]
        return Table(tuple(varying), self.kind == "aggregate")

    @property
    def expression(self):
        columns, constants = iter(COLUMNS), iter(self.constants)

        def argument(match):
            constant = next(constants)
            return next(columns) if constant is None else literal(match[1], constant)

        return ARGUMENT.sub(argument, self.call)

    def arguments(self, row):
        varying = iter(row)
        return [next(varying) if constant is None else constant for constant in self.constants]

    def ask_hive(self, label):
        """Gives id, type, exception and value."""
        names = ["id", *COLUMNS[: len(self.table.pools)]]
        row = f"named_struct({', '.join(f'{quoted(name)}, {name}' for name in names)})"
        grouping = ""
        if self.kind == "aggregate":
            row, grouping = f"collect_list({row})", " GROUP BY id"
        # Hive's planner passes an ordering key, its direction and its place for NULLs like this.
        expression = re.sub(r"\) WITHIN GROUP \(ORDER BY a\)", ", a, 1, 0)", self.expression)
        answer = f"hive('{self.kind}', {quoted(expression)}, {row})"
        source = f"(SELECT id, {answer} AS h FROM {self.table.query()}{grouping}) u"
        return select(label, "h.type", "h.error", "array(h.value)", source=source)

    def ask_skep(self, label, condition):
        """Gives id, type and value; for a table function, a row's."""
        source = self.table.query(condition)
        value = self.expression
        if self.kind == "aggregate":
            source += " GROUP BY id"
        elif self.kind == "table":
            names = ", ".join(f"c{i}" for i in range(self.width))
            source += f" LATERAL VIEW {value} v AS {names}"
            value = f"struct({names})"
        return select(label, f"typeof({value})", f"array({value})", source=source)


def select(label, *fields, source):
    columns = f", '{BETWEEN_FIELDS.strip()}', ".join([f"'{label}'", "id", *fields])
    return f"SELECT '{BETWEEN_ROWS.strip()}', {columns} FROM {source}"


def with_constants(case):
    """The case with its last argument, or now and then its first, as a literal."""
    chooser = random.Random(f"{SEED}{case.call}")
    index = chooser.choice([0, -1, -1])
    pool = POOLS[case.pools[index]]
    if "<" in pool.type or pool.type == "binary":
        return []
    constants = list(case.constants)
    constants[index] = chooser.choice(pool.values[:-1])
    return [Case(case.kind, case.call, tuple(constants))]


def all_cases():
    calls = [("scalar", line, 0) for line in SCALARS.splitlines() if line]
    calls += [("aggregate", line, 0) for line in AGGREGATES.splitlines() if line]
    calls += [("table", call, width) for call, width in TABLES.items()]
    for kind, choices, width in calls:
        for call in expand(choices):
            case = Case(kind, call, (None,) * len(ARGUMENT.findall(call)), width)
            yield case
            if kind == "scalar" and len(case.pools) > 1:
                yield from with_constants(case)
