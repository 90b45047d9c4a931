"""Pools of edge values and seeded ones. A value is text that CAST or json_read turns into it."""

import json
import os
import random
import struct
from typing import NamedTuple

SEED = int(os.environ.get("SKEP_ORACLE_SEED", "1"))
RANDOM = random.Random(SEED)


class Pool(NamedTuple):
    type: str
    values: list


def pool(type_name, edges, generate=None, count=12):
    """`edges` is a list, or text with bars between its values."""
    values = edges.split("|") if isinstance(edges, str) else edges
    values = [*values, *(generate() for _ in range(count if generate else 0))]
    return Pool(type_name, [*dict.fromkeys(map(str, values)), None])


def integers(type_name, bits):
    limit = 1 << (bits - 1)
    edges = [0, 1, -1, 2, 5, -15, 25, 64, 127, limit - 1, -limit]
    return pool(
        type_name, edges, lambda: RANDOM.randrange(-limit, limit) >> RANDOM.randrange(bits), 8
    )


def digits(most):
    return "".join(RANDOM.choices("0123456789", k=RANDOM.randint(0, most)))


def decimals(precision, scale):
    most = "9" * (precision - scale) + "." + "9" * scale
    edges = ["0", "1", "-1", "0.5", "-2.5", "1.05", "127.9", "-128.5", "0.01", most, "-" + most]
    return pool(
        f"decimal({precision},{scale})",
        edges,
        lambda: f"{RANDOM.choice('+-')}0{digits(precision - scale)}.{digits(scale)}",
    )


def real():
    if RANDOM.random() < 0.2:
        return struct.unpack("d", struct.pack("Q", RANDOM.randrange(0x7FF << 52)))[0]
    return round(RANDOM.uniform(-1, 1) * 10 ** RANDOM.randint(0, 10), RANDOM.randint(0, 9))


def strings(alphabet, longest):
    return lambda: "".join(RANDOM.choices(alphabet, k=RANDOM.randint(1, longest)))


def date():
    year = RANDOM.choice([RANDOM.randint(1, 9999), RANDOM.randint(1950, 2050)])
    return f"{year:04}-{RANDOM.randint(1, 12):02}-{RANDOM.randint(1, 28):02}"


def timestamp():
    clock = ":".join(f"{RANDOM.randrange(limit):02}" for limit in (24, 60, 60))
    return f"{date()} {clock}.{digits(8)}0"


def nested(type_name, *values):
    return pool(type_name, [json.dumps(value) for value in values])


REALS = (
    "0|-0.0|1|-1|0.5|-0.5|1.5|2.5|-2.5|1.005|0.1|1e-4|1e7|300.7|2147483648|-2147483649|1e19|"
    "9.223372036854775807e18|1e38|NaN|Infinity|-Infinity|0.49999999999999994|"
)
TEXTS = (
    "| |a|A|ab|abc|banana|an|  two  words |Hello World|a,b,,c|,|it's|a\\b|tab\there\nline|"
    "Ünï-çødé ß|İıǅΣας|日本語|a😀b|😀|Ab1-Cd2_99|%|\0"
)
NUMERALS = (
    "| |0|-0|+1|-1|007| 12 |\t3\n|\x1f4|\x015|1.|.5|.|-|+|-.5|2.7|"
    "1.5.2|1.x|1e2|1E+2|1e-2|1e|e1|1e400|1e-400|"
    "1e38|1e99|1e-99|0e100|1f|1d|1L|1BD|0x1F|0x1p3|1,000|1 2|--1|127|128|-129|32768|2147483647|"
    "2147483648|-2147483648|9223372036854775807|9223372036854775808|-9223372036854775808|NaN|nan|"
    "-NaN|Infinity|-Infinity|+Infinity|inf|true|FALSE|no|Off| false|١٢|１２|abc|99999999.995|"
    f"{'9' * 38}|{'9' * 39}|0.{'0' * 37}15|0.{'9' * 40}|{'0' * 50}1"
)
DATES = (
    "1970-01-01|1969-12-31|2000-02-29|2023-02-28|2024-01-31|2021-01-03|2018-12-31|1900-03-01|"
    "1582-10-04|1582-10-10|1582-10-15|0001-01-01|9999-12-31|2024-03-10"
)
TIMESTAMPS = (
    "1970-01-01 00:00:00|1969-12-31 23:59:59.999999999|1969-12-31 23:59:58.5|"
    "2000-02-29 12:00:00.1|2024-03-10 02:30:00|2024-11-03 01:30:00|2024-01-31 23:59:59.000001|"
    "1582-10-10 01:02:03|1883-11-18 12:00:00|2038-01-19 03:14:08|0001-01-01 00:00:00|"
    "9999-12-31 23:59:59.999999999"
)
TIME_TEXTS = (
    "|x|2024|2024-02|20240209|2024-02-09|2024-2-9| 2024-02-09 |2023-02-29|2024-02-30|2024-13-01|"
    "2024-00-10|2024-01-00|2024-02-091|2024-02-09x|2024/02/09|24-02-09|0000-01-01|10000-01-01|"
    "-2024-02-09|+2024-02-09|2024-02-09 10|2024-02-09 10:11|2024-02-09 1:2:3|2024-02-09  10:11:12|"
    "2024-02-09 10:11:12|2024-02-09 10:11:12.|2024-02-09 10:11:12.5|2024-02-09 10:11:12.1234567891|"
    "2024-02-09 24:00:00|2024-02-09 25:00:00|2024-02-09 10:60:00|2024-02-09 23:59:60|"
    "2024-02-09T10:11:12|2024-02-09T10:11|2024-02-09T10:11:12Z|2024-02-09T23:11:12.5-08:00|"
    "2024-02-09 10:11:12 UTC|2024-02-09 23:11:12 America/Los_Angeles|2024-02-09 10:11:12+05:30|"
    "2024-02-09 10:11:12 x|2024-02-09 Asia/Tokyo|2024-02-30 10:11:12|1500-02-28 10:11:12"
)
JSONS = [
    *("", "x", "1", '"s"', "null", "{}", "[]", '[1,[2,3],{"a":4}]', '{"a":1', '{"a":1} x'),
    *('{"a":null,"b":true}', '{"a":1.50,"b":1e3}', '{"a":-0,"b":12345678901234567890}'),
    *('{"a":"é\\n\\u00e9\\"😀","b":""}', '{"a":{"b":[1,"x\\t/",null]}}', '{"a":1,"a":2}'),
    *('{"a":[{"b":1},{"b":[2,3]},{"c":4}]}', '{"a":[[1,2],[3]],"b":[]}', "{'a':1}", '{"a":01}'),
    *('{"a":"raw\ttab"}', '{"a":"\\q"}', ' { "A" : 1 , "b" : { } } ', '{"a":[1,],"b":2}'),
]
URLS = (
    "|x|http://h|http://h/|https://u:p@h.org:80/a/b.c?k=1&j=&kk=2#f|http://h?k=a%20b|ftp://h/a#|"
    "http://h/?|file:///a/b|file:a|HTTP://H/A|http://[::1]:8/p|http://h:x/|x://h/p|//h/p|"
    "http://h/a b?k=é| http://h/p |http://h/a/../b|mailto:a@b|http:/p|http://a@b@h/|http://h:/p"
)
XMLS = (
    "|<a/>|<a>1</a>|<a><b>1</b><b>2.5</b><c k='v'>x</c></a>|<a><b> 7 </b></a>|<a>|"
    "<a><b>é&amp;<![CDATA[<]]></b><!--c--></a>|<a><b>1e3</b><b>99999999999</b></a>"
)

POOLS = {
    "boolean": pool("boolean", "true|false"),
    "tinyint": integers("tinyint", 8),
    "smallint": integers("smallint", 16),
    "int": integers("int", 32),
    "bigint": integers("bigint", 64),
    "float": pool("float", REALS + "3.4028235e38|1.4e-45", real),
    "double": pool("double", REALS + "1.7976931348623157e308|4.9e-324", real),
    "decimal": decimals(10, 2),
    "wide": decimals(38, 18),
    "whole": decimals(38, 0),
    "string": pool("string", TEXTS, strings("aab AZ9,.é", 12), 6),
    "char": pool("char(5)", TEXTS),
    "varchar": pool("varchar(5)", TEXTS),
    "binary": pool("binary", "|a|abc|12|é😀|\0|\udcff\udcfe|a\udcc3|" + "0123456789abcdef" * 5),
    "date": pool("date", DATES, date, 8),
    "timestamp": pool("timestamp", TIMESTAMPS, timestamp, 8),
    "instant": pool("timestamp with local time zone", TIMESTAMPS),
    "months": pool("interval_year_month", "0-0|0-1|-0-1|1-2|-10-11|100-0"),
    "duration": pool(
        "interval_day_time", "0 0:0:0|1 2:3:4.5|-1 2:3:4.5|-0 0:0:0.000000001|400 0:0:0"
    ),
    "small": pool("int", [0, 1, 2, 3, 7, 20, 40, -1, -2, -7, -40]),
    "radix": pool("int", [2, 10, 16, 36, -10, -16, 1, 37]),
    "epoch": pool("bigint", [0, -1, 86399, 1710037800, 1 << 31, -(10**10), 253402300799]),
    "measure": pool("double", [0, 1, -3, 2.5], lambda: RANDOM.randint(-999, 999) / 8),
    "piece": pool("string", "|a|an| |,|ab|é|😀|aa"),
    "numeral": pool("string", NUMERALS, strings("0123456789012345.-e ", 8), 40),
    "time_text": pool("string", TIME_TEXTS, timestamp, 4),
    "span_text": pool(
        "string",
        "|1|1-2|-1-2|+1-11|1-12| 1-2 |1 2:3:4|-1 23:59:59.5|1 24:0:0|1 0:60:0|1 2:3|+0 0:0:1.|"
        "1 2:3:4.1234567891|178956971-0|2147483648 0:0:0",
    ),
    "code": pool(
        "string", "|0|F|ff|aG|YQ|YQ==|YWJj|YW Jj\n|Y|Y-_/+w|YQ==YQ==|=|é|-ff|zz|" + "f" * 17
    ),
    "name": pool("string", "|Robert|Tymczak|Ashcraft|Pfister|h|a1b| o'Hara|Éa|bé|a×b|a、b|12|WHW"),
    "weekday": pool("string", "MO|tue|Wednesday|SU|sund|x|| fri"),
    "zone": pool("string", "UTC|PST|America/New_York|Asia/Kolkata|GMT+8|+05:30|EST|MST|Nowhere|"),
    "date_pattern": pool(
        "string",
        "yyyy-MM-dd|yyyy-MM-dd HH:mm:ss|y/M/d h:m:s a|yy MMM EEE D|MMMM EEEE G Q|YYYY w W e u|"
        "SSS SSSSSS n k K|Z XXX z VV|'at' F A|yyyy-MM-dd'T'HH:mm:ssX|b|",
    ),
    "regex": pool(
        "string",
        ["", "a", "(a)(n)?", ".", "(.*)", r"\s+", r"(\w+)\b", "^|$", "(?i)[a-c]", ",", "a*"],
    ),
    "dialect": pool(
        "string",
        [
            r"\p{L}+",
            r"\p{Lu}",
            r"\p{Alpha}",
            r"\p{Punct}",
            r"\P{ASCII}",
            r"\p{IsHan}",
            r"\p{sc=Latin}",
            r"\p{IsLowercase}",
            r"\p{IsWhite_Space}",
            r"\p{IsLu}",
            r"[a-z&&[^aeiou]]",
            r"[^\W\d]",
            r"[]a]",
            r"\h",
            r"\R",
            r"(?<=a)n",
            r"(?!a).",
            r"(a)\1",
            r"(?<x>.)\k<x>",
            r"a++",
            r"a.*?a",
            r"(?>a|an)a",
            r"\Qa,\E",
            r"\Ba",
            r"\Aa|a\z",
            r"(?m)^.",
            r"(?s)e.l",
            r"(?iu)Ü",
            r"(?U)\w+",
            r"\x61|\u00e9|\0101",
            r"\x{1F600}",
            r"(?x)a#c",
        ],
    ),
    "spelling": pool(
        "string",
        "yyyyMMdd|dd/MM/yy|d MMM yyyy|MMMM d, yyyy|EEE, dd MMM yyyy HH:mm:ss Z|yyyy-MM|HH:mm|"
        "yyyy-MM-dd hh:mm a|yyyy-MM-dd[ HH:mm]|yyyy-DDD|yyyy-MM-dd HH:mm z|yyyy-MM-dd HH",
    ),
    "spelled_time": pool(
        "string",
        "20240209|2024029|09/02/24|31/02/99|9 Feb 2024|9 FEB 2024|February 9, 2024|2024-02|10:11|"
        "Fri, 09 Feb 2024 10:11:12 +0530|Sat, 09 Feb 2024 10:11:12 +0000|2024-02-09 12:11 AM|"
        "2024-02-09 01:11 pm|2024-02-09|2024-02-09 24:00|2024-366|2023-366|2024-02-09 10|"
        "2024-07-09 10:11 PST|2024-02-09 10:11 Asia/Tokyo|2024-03-10 02:30|2024-11-03 01:30",
    ),
    "replacement": pool("string", "|-|$0$0|<$1>|\\$|$|\\"),
    "like": pool("string", "|%|_|a%|%a|%an%|a_b|_%_|\\%|a\\b|a\\\\b|%\\|a.c|%e_l%"),
    "json": pool("string", JSONS),
    "leaf": pool(
        "string",
        '[0]|[300]|[-2.75]|[1e3]|[1e30]|[5000000000]|[true]|[false]|[null]|[""]|["x"]|[" 12 "]|'
        '["2.5"]|["true"]|["TRUE"]|["1"]|["2024-02-09"]|[[1]]',
    ),
    "json_path": pool(
        "string", "|$|a|$.|$.a|$.b|$.a.b|$[0]|$[*]|$[1][0]|$.a[0]|$.a[*]|$.a[*].b|$.a[9]|$..a|$.*"
    ),
    "url": pool("string", URLS),
    "url_part": pool("string", "HOST|PATH|QUERY|REF|PROTOCOL|AUTHORITY|FILE|USERINFO|host"),
    "xml": pool("string", XMLS),
    "xpath": pool("string", "|a|a/b|a/b/text()|//@k|sum(a/b)|count(//*)|a/b[2]|a/b=1|//node()|a["),
    "ints": nested("array<int>", [], [1], [None], [2, 1, 2], [3, None, 1, None], [7, 0, -1, 20]),
    "doubles": nested("array<double>", [], [0.0, -0.0], [-0.0], [2.5, None, 1e7, 1.0]),
    "strings": nested("array<string>", [], [""], [None], ["a", None, "a"], ["é", "😀", "ｚ", "an"]),
    "map": nested("map<string,int>", {}, {"a": 1}, {"an": None, "": 2, "a": 1}),
    "structs": nested(
        "array<struct<n:int,s:string>>",
        [],
        [{"n": 2, "s": "a"}, {"n": None, "s": "b"}, {"n": 1, "s": None}, {"n": 2, "s": ""}],
    ),
}
