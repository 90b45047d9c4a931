-- The tables that the browser's tests and screenshots use.
CREATE DATABASE shop;
CREATE DATABASE staging;
CREATE TABLE staging.numbers STORED AS ORC AS
SELECT n FROM (SELECT posexplode(split(space(119999), ' ')) AS (n, blank)) s;

USE shop;
CREATE TABLE customers (id INT, name STRING COMMENT 'As on the invoice', city STRING, since DATE)
COMMENT 'Everyone who has ordered' STORED AS ORC;
INSERT INTO customers
SELECT n, concat('Customer ', n),
       array('Lisbon', 'Oslo', 'Kyoto', 'Nairobi', 'Quito', 'Tallinn', 'Hobart')[CAST(sqrt(n % 49) AS INT)],
       date_add(DATE '2020-01-01', n % 1500)
FROM staging.numbers WHERE n < 5000;

CREATE TABLE products (id INT, name STRING, price DECIMAL(6, 2), tags ARRAY<STRING>) STORED AS ORC;
INSERT INTO products
SELECT n, concat('Honey ', n), 4.5 + n / 4, array('jar', if(n % 3 = 0, 'raw', 'set'))
FROM staging.numbers WHERE n < 40;

CREATE TABLE orders (id BIGINT, customer_id INT, product_id INT, jars INT)
PARTITIONED BY (day DATE) STORED AS ORC;
INSERT INTO orders PARTITION (day)
SELECT n, n * 7 % 5000, n % 40, 1 + n % 5, date_add(DATE '2025-03-01', CAST(sqrt(n % 900) AS INT))
FROM staging.numbers;

CREATE VIEW daily_sales AS SELECT day, count(*) AS orders, sum(jars) AS jars FROM orders GROUP BY day;
