-- The log in 20,000 small files.

-- name: count
SELECT count(*) FROM pieces;

-- name: by_country
SELECT country, count(*), sum(bytes) FROM pieces GROUP BY country ORDER BY country;

-- name: one_user
SELECT id, url FROM pieces WHERE user_name = 'user_4242' ORDER BY id;

-- name: recent
SELECT batch, count(DISTINCT user_name) FROM pieces WHERE batch >= 180 GROUP BY batch ORDER BY batch;
