"""A script of 50 statements that turns a week of web log into reports, through Parquet tables."""

from query import Query

DAYS = [f"2023-11-{day}" for day in range(15, 22)]
CLEAN = """
SELECT id, substr(event_time, 1, 10) AS event_day, substr(event_time, 12, 2) AS event_hour, ip,
  user_name, method, url, status, bytes, amount, country, agent LIKE '%iPhone%' AS mobile
FROM logs WHERE status <> 304"""
DAILY = {
    "hits": "SELECT * FROM clean WHERE event_day = '{day}'",
    "visitors": "SELECT event_day, user_name, count(*) AS hits, sum(amount) AS spent, "
    "min(event_hour) AS first_hour FROM hits_{n} GROUP BY event_day, user_name",
    "pages": "SELECT event_day, url, count(*) AS hits, sum(bytes) AS traffic FROM hits_{n} "
    "WHERE method = 'GET' GROUP BY event_day, url",
    "faults": "SELECT event_day, event_hour, country, count(*) AS faults FROM hits_{n} "
    "WHERE status >= 500 GROUP BY event_day, event_hour, country",
    "buyers": "SELECT h.event_day, h.country, h.mobile, count(DISTINCT h.user_name) AS people, "
    "sum(h.amount) AS spent FROM hits_{n} h JOIN visitors_{n} v ON h.user_name = v.user_name "
    "WHERE v.spent > 20000 GROUP BY h.event_day, h.country, h.mobile",
    "leaders": "SELECT * FROM (SELECT event_day, user_name, spent, rank() OVER "
    "(PARTITION BY first_hour ORDER BY spent DESC) AS place FROM visitors_{n}) r WHERE place <= 20",
}
WEEKLY = {
    "visitors": "SELECT user_name, count(*) AS active_days, sum(spent) AS spent FROM {all} "
    "GROUP BY user_name",
    "pages": "SELECT url, sum(hits) AS hits FROM {all} GROUP BY url HAVING sum(traffic) > 10000000",
    "faults": "SELECT country, sum(faults) AS faults FROM {all} GROUP BY country",
    "buyers": "SELECT country, sum(people) AS people, sum(spent) AS spent FROM {all} "
    "GROUP BY country",
    "leaders": "SELECT user_name, min(place) AS place FROM {all} GROUP BY user_name",
}
LOYAL = """
SELECT v.active_days, count(*) AS people, count(l.place) AS leaders, sum(v.spent) AS spent
FROM week_visitors v LEFT JOIN week_leaders l ON v.user_name = l.user_name GROUP BY v.active_days"""
REPORT = """
SELECT b.country, b.people, b.spent, f.faults, p.pages, l.leaders
FROM week_buyers b JOIN week_faults f ON b.country = f.country
CROSS JOIN (SELECT count(*) AS pages FROM week_pages) p
CROSS JOIN (SELECT sum(leaders) AS leaders FROM loyal) l ORDER BY b.country"""


def tables() -> dict[str, str]:
    made = {"clean": CLEAN}
    for n, day in enumerate(DAYS):
        made |= {f"{name}_{n}": sql.format(n=n, day=day) for name, sql in DAILY.items()}
    for name, sql in WEEKLY.items():
        days = " UNION ALL ".join(f"SELECT * FROM {name}_{n}" for n in range(len(DAYS)))
        made[f"week_{name}"] = sql.format(all=f"({days}) every_day")
    return made | {"loyal": LOYAL}


def script() -> Query:
    def steps(template: str) -> str:
        made = (template.format(name=name, sql=sql) for name, sql in tables().items())
        return ";\n".join([*made, REPORT])

    hive = steps(
        "DROP TABLE IF EXISTS {name} PURGE; CREATE TABLE {name} STORED AS PARQUET AS {sql}"
    )
    duckdb = steps(
        "COPY ({sql}) TO '{name}.parquet' (COMPRESSION uncompressed); "
        "CREATE TEMP VIEW {name} AS FROM '{name}.parquet'"
    )
    return Query("50 statements", hive, {"duckdb": duckdb})
