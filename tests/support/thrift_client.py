"""A bare HiveServer2 client, for what real clients will not do and for load.

It shares nothing with the server: a struct is a dict from field numbers to values.
"""

import socket
import struct
from typing import NamedTuple

BOOL, BYTE, DOUBLE, I16, I32, I64, STRING, STRUCT, MAP, LIST = 2, 3, 4, 6, 8, 10, 11, 12, 13, 15
FORMATS = {BOOL: "?", BYTE: "b", DOUBLE: "d", I16: "h", I32: "i", I64: "q"}
RUNNING, FINISHED, CANCELLED, FAILED, PENDING, TIMED_OUT = 1, 2, 3, 5, 7, 8


class Typed(NamedTuple):
    """A value whose Thrift type is not the default: I32 for an int, STRUCT for a dict."""

    kind: int
    value: object


class ServerError(Exception):
    def __init__(self, message, sql_state=None, code=None):
        super().__init__(message)
        self.sql_state, self.code = sql_state, code


def encode(value):
    """Its type and its bytes."""
    kinds = {bool: BOOL, int: I32, str: STRING, bytes: STRING, dict: STRUCT, list: LIST}
    kind, value = value if isinstance(value, Typed) else (kinds[type(value)], value)
    if kind in FORMATS:
        return kind, struct.pack(">" + FORMATS[kind], value)
    if kind == STRING:
        data = value.encode() if isinstance(value, str) else value
        return kind, struct.pack(">i", len(data)) + data
    if kind == STRUCT:
        fields = ((number, *encode(item)) for number, item in value.items() if item is not None)
        return kind, b"".join(struct.pack(">bh", k, n) + data for n, k, data in fields) + b"\0"
    if kind == MAP:
        header, texts = [STRING, STRING], [text for pair in value.items() for text in pair]
    else:
        header, texts = [STRING], value
    return kind, bytes(header) + struct.pack(">i", len(value)) + b"".join(
        encode(t)[1] for t in texts
    )


def encode_call(method, request):
    return b"\x80\1\0\1" + encode(method)[1] + bytes(4) + encode({1: request})[1]


def decode(read, kind):
    def number(code):
        return struct.unpack(">" + code, read(struct.calcsize(code)))[0]

    if kind in FORMATS:
        return number(FORMATS[kind])
    if kind == STRING:
        return read(number("i"))
    if kind == STRUCT:
        fields = {}
        while kind := number("b"):
            field = number("h")
            fields[field] = decode(read, kind)
        return fields
    if kind == MAP:
        key, value = number("b"), number("b")
        return {decode(read, key): decode(read, value) for _ in range(number("i"))}
    element, count = number("b"), number("i")
    if element in FORMATS:
        layout = f">{count}{FORMATS[element]}"
        return list(struct.unpack(layout, read(struct.calcsize(layout))))
    return [decode(read, element) for _ in range(count)]


def rows_of(row_set):
    def plain(value):
        return value.decode(errors="surrogateescape") if isinstance(value, bytes) else value

    if 3 not in row_set:
        return [tuple(plain(c.popitem()[1].get(1)) for c in row[1]) for row in row_set[2]]
    columns = []
    for union in row_set[3]:
        (column,) = union.values()
        values = [plain(value) for value in column[1]]
        for row in range(min(len(values), 8 * len(column[2]))):
            if column[2][row // 8] >> row % 8 & 1:
                values[row] = None
        columns.append(values)
    return list(zip(*columns, strict=True))


class Connection:
    """NOSASL. It signs in by opening a session."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.input = self.socket.makefile("rb")
        self.session = None

    def close(self):
        """Says no goodbye."""
        self.input.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def read(self, size):
        data = self.input.read(size)
        if len(data) < size:
            raise ConnectionError("the server closed the connection")
        return data

    def call(self, method, request):
        self.socket.sendall(encode_call(method, request))
        is_exception = self.read(4)[3] == 3
        decode(self.read, STRING)
        self.read(4)
        outcome = decode(self.read, STRUCT)
        if is_exception:
            raise ServerError(outcome[1].decode(), code=outcome[2])
        status = outcome[0][1]
        if isinstance(status, dict) and status[1] != 0:
            raise ServerError(status[5].decode(), status[3].decode(), status[4])
        return outcome[0]

    def open(self, user=None, password=None, configuration=None, version=10):
        request = {1: version - 1, 2: user, 3: password, 4: Typed(MAP, configuration or {})}
        self.session = self.call("OpenSession", request)[3]
        return self

    def execute(self, statement, wait=True, settings=None, timeout=0):
        request = {1: self.session, 2: statement, 3: Typed(MAP, settings or {}), 4: not wait}
        return self.call("ExecuteStatement", request | {5: Typed(I64, timeout)})[2]

    def status(self, operation):
        return self.call("GetOperationStatus", {1: operation, 2: True})

    def wait(self, operation):
        """The state in which it settles."""
        while (state := self.status(operation)[2]) in (RUNNING, PENDING):
            pass
        return state

    def fetch(self, operation, rows=10000, first=False, log=False):
        request = {1: operation, 2: 4 if first else 0, 3: Typed(I64, rows), 4: Typed(I16, int(log))}
        return rows_of(self.call("FetchResults", request)[3])

    def fetch_all(self, operation):
        rows = []
        while batch := self.fetch(operation):
            rows += batch
        self.call("CloseOperation", {1: operation})
        return rows

    def rows(self, statement, **options):
        return self.fetch_all(self.execute(statement, **options))
