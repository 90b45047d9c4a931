"""Calls Skep's ODBC driver through unixODBC's driver manager, as a C program would."""

import ctypes
import os
from ctypes import byref, c_int, c_long, c_short, c_void_p, create_string_buffer
from pathlib import Path

from harness import SKEP

DRIVER = Path(SKEP).resolve().parents[1] / "lib/libskepodbc.so"
MANAGER = ctypes.CDLL(f"{os.environ['CONDA_PREFIX']}/lib/libodbc.so.2")

ENV, DBC, STMT, DESC = 1, 2, 3, 4
SUCCESS, WITH_INFO, NEED_DATA, NO_DATA, ERROR = 0, 1, 99, 100, -1
NTS, NULL_DATA, DATA_AT_EXEC = -3, -1, -2
# C and SQL types share these numbers.
CHAR, NUMERIC, INTEGER, DOUBLE, VARCHAR, DATE, TIMESTAMP = 1, 2, 4, 8, 12, 91, 93
BINARY, WCHAR, C_BIGINT, C_UTINYINT, C_DEFAULT = -2, -8, -25, -28, 99
QUERY_TIMEOUT, MAX_ROWS, ROW_BIND_TYPE, ROW_ARRAY_SIZE = 0, 1, 5, 27
ROW_STATUS_PTR, ROWS_FETCHED_PTR = 25, 26
PARAM_OPERATION_PTR, PARAM_STATUS_PTR, PARAMS_PROCESSED_PTR, PARAMSET_SIZE = 19, 20, 21, 22


class OdbcError(Exception):
    pass


class Handle:
    """`handle.Fetch()` calls SQLFetch on it, and raises OdbcError on SQL_ERROR."""

    def __init__(self, kind, parent=None):
        self.kind, self.pointer = kind, c_void_p()
        MANAGER.SQLAllocHandle(kind, parent and parent.pointer, byref(self.pointer))

    def __getattr__(self, name):
        function = getattr(MANAGER, f"SQL{name}")
        function.restype = c_short

        def call(*arguments):
            code = function(self.pointer, *(c_long(a) if type(a) is int else a for a in arguments))
            if code < 0:
                raise OdbcError(self.diagnostic())
            return code

        return call

    def diagnostic(self):
        state, message = create_string_buffer(6), create_string_buffer(1024)
        arguments = (1, state, byref(c_int()), message, len(message), byref(c_short()))
        MANAGER.SQLGetDiagRec(self.kind, self.pointer, *arguments)
        return f"{state.value.decode()} {message.value.decode(errors='replace')}"

    def free(self):
        if self.kind == DBC:
            MANAGER.SQLDisconnect(self.pointer)
        MANAGER.SQLFreeHandle(self.kind, self.pointer)

    def run(self, statement):
        self.FreeStmt(0)
        return self.ExecDirect(statement.encode(), NTS)

    def rows(self):
        """The rest of the result, as text."""
        count, length, text, rows = c_short(), c_long(), create_string_buffer(1 << 16), []

        def cell(number):
            self.GetData(number, CHAR, text, len(text), byref(length))
            return None if length.value == NULL_DATA else text[: length.value].decode()

        self.NumResultCols(byref(count))
        while self.Fetch() != NO_DATA:
            rows.append([cell(number + 1) for number in range(count.value)])
        self.FreeStmt(0)
        return rows


ENVIRONMENT = Handle(ENV)
ENVIRONMENT.SetEnvAttr(200, 3, 0)  # ODBC 3.


def connect(attributes, driver=DRIVER):
    connection = Handle(DBC, ENVIRONMENT)
    connection.DriverConnect(None, f"Driver={driver};{attributes}".encode(), NTS, None, 0, None, 0)
    return connection
