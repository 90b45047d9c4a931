-- A wide log with JSON, an array and a map.

-- name: by_system
SELECT get_json_object(payload, '$.device.os') AS os, count(*) FROM events GROUP BY get_json_object(payload, '$.device.os') ORDER BY os;
-- duckdb:
SELECT payload ->> '$.device.os' AS os, count(*) FROM events GROUP BY os ORDER BY os;
-- chdb:
SELECT JSONExtractString(payload, 'device', 'os') AS os, count(*) FROM events GROUP BY os ORDER BY os;

-- name: by_tag
SELECT tag, count(*), sum(bytes) FROM events LATERAL VIEW explode(tags) t AS tag GROUP BY tag ORDER BY tag;
-- duckdb:
SELECT tag, count(*), sum(bytes) FROM (SELECT unnest(tags) AS tag, bytes FROM events) GROUP BY tag ORDER BY tag;
-- chdb:
SELECT tag, count(*), sum(bytes) FROM events ARRAY JOIN tags AS tag GROUP BY tag ORDER BY tag;

-- name: by_header
SELECT headers['variant'] AS v, count(*) FROM events WHERE headers['cache'] = 'hit' GROUP BY headers['variant'] ORDER BY v;

-- name: with_tag
SELECT city, count(*) AS n FROM events WHERE array_contains(tags, 'sale') AND status = 404 GROUP BY city ORDER BY n DESC, city LIMIT 10;
-- chdb:
SELECT city, count(*) AS n FROM events WHERE has(tags, 'sale') AND status = 404 GROUP BY city ORDER BY n DESC, city LIMIT 10;

-- name: one_trace
SELECT id, url, host, title, payload FROM events WHERE trace LIKE 'abcd%' ORDER BY id;

-- name: sessions
SELECT country, count(DISTINCT session) FROM events GROUP BY country ORDER BY country;

-- name: titles
SELECT upper(host) AS h, count(*) AS n FROM events WHERE title LIKE '%77%' GROUP BY upper(host) ORDER BY n DESC, h LIMIT 10;

-- name: paths
SELECT regexp_extract(url, '^/([a-z]+)', 1) AS area, count(*), max(length(agent)) FROM events GROUP BY regexp_extract(url, '^/([a-z]+)', 1) ORDER BY area;
