"""The benchmark's tables and their files."""

import re
from dataclasses import dataclass
from pathlib import Path

MONEY = "DECIMAL(15,2)"
COLUMNS = {
    "region": "r_regionkey INT, r_name STRING, r_comment STRING",
    "nation": "n_nationkey INT, n_name STRING, n_regionkey INT, n_comment STRING",
    "supplier": "s_suppkey BIGINT, s_name STRING, s_address STRING, s_nationkey INT, "
    f"s_phone STRING, s_acctbal {MONEY}, s_comment STRING",
    "customer": "c_custkey BIGINT, c_name STRING, c_address STRING, c_nationkey INT, "
    f"c_phone STRING, c_acctbal {MONEY}, c_mktsegment STRING, c_comment STRING",
    "part": "p_partkey BIGINT, p_name STRING, p_mfgr STRING, p_brand STRING, p_type STRING, "
    f"p_size INT, p_container STRING, p_retailprice {MONEY}, p_comment STRING",
    "partsupp": f"ps_partkey BIGINT, ps_suppkey BIGINT, ps_availqty INT, ps_supplycost {MONEY}, "
    "ps_comment STRING",
    "orders": f"o_orderkey BIGINT, o_custkey BIGINT, o_orderstatus STRING, o_totalprice {MONEY}, "
    "o_orderdate DATE, o_orderpriority STRING, o_clerk STRING, o_shippriority INT, "
    "o_comment STRING",
    "lineitem": "l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT, "
    f"l_quantity {MONEY}, l_extendedprice {MONEY}, l_discount {MONEY}, l_tax {MONEY}, "
    "l_returnflag STRING, l_linestatus STRING, l_shipdate DATE, l_commitdate DATE, "
    "l_receiptdate DATE, l_shipinstruct STRING, l_shipmode STRING, l_comment STRING",
    "logs": "id BIGINT, event_time STRING, ip STRING, user_name STRING, method STRING, "
    "url STRING, status INT, bytes BIGINT, amount DECIMAL(10,2), referrer STRING, agent STRING, "
    "country STRING, payload STRING",
}
TPCH = [name for name in COLUMNS if name != "logs"]
# The same rows with more strings, an array and a map; and in 20,000 files.
COLUMNS["events"] = (
    COLUMNS["logs"]
    + "".join(f", {name} STRING" for name in ("session", "trace", "host", "city", "title"))
    + ", tags ARRAY<STRING>, headers MAP<STRING,STRING>"
)
COLUMNS["pieces"] = COLUMNS["logs"] + ", batch INT"

STORAGE = {
    "text": "STORED AS TEXTFILE",
    "parquet": "STORED AS PARQUET",
    "orc": "STORED AS ORC",
    "rcfile": "STORED AS RCFILE",
    "sequencefile": "STORED AS SEQUENCEFILE",
    "avro": "STORED AS AVRO",
    "json": "STORED AS JSONFILE",
    "csv": "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' STORED AS TEXTFILE",
}


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    folder: Path
    definition: str  # The columns, with the partition key if there is one.
    partition_key: str = ""

    def columns(self) -> list[tuple[str, str]]:
        """Those that the files hold."""
        found = re.findall(r"(\w+) (\S+?)(?:, |$)", self.definition)
        return [(name, kind) for name, kind in found if name != self.partition_key]

    def glob(self) -> str:
        return f"{self.folder}/*/*" if self.partition_key else f"{self.folder}/*"

    def key_type(self) -> str:
        return str(re.findall(rf"\b{self.partition_key} (\w+)", self.definition)[0])

    def hive_ddl(self, name: str = "") -> str:
        name = name or self.name
        columns = ", ".join(map(" ".join, self.columns()))
        create = f"CREATE EXTERNAL TABLE {name} ({columns})"
        storage = f"{STORAGE[self.format]} LOCATION '{self.folder}'"
        if not self.partition_key:
            return f"{create} {storage}"
        key = f"PARTITIONED BY ({self.partition_key} {self.key_type()})"
        return f"{create} {key} {storage}; MSCK REPAIR TABLE {name}"
