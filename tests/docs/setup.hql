-- What the manual's examples take for granted. Each page starts from this, in a copy of files/.
CREATE TABLE orders (customer STRING, price DECIMAL(9, 2), quantity INT, day STRING);
INSERT INTO orders VALUES ('ann', 2.50, 4, '2024-05-01');

CREATE TRANSACTIONAL TABLE shops (id INT, city STRING) STORED AS ORC;
CREATE TRANSACTIONAL TABLE sales (shop INT, item STRING, amount INT)
  PARTITIONED BY (year INT) STORED AS ORC;
INSERT INTO shops VALUES (1, 'Lyon');
INSERT INTO sales VALUES (1, 'hive tool', 12, 2024);
CREATE TABLE delivery AS SELECT 'hive tool' AS item, 3 AS count;

CREATE TABLE visits (url STRING) PARTITIONED BY (day STRING);
INSERT INTO visits VALUES ('/', '2024-05-01');
CREATE TABLE events (id INT, k STRING);
CREATE TABLE users (id INT);
CREATE TABLE people (born DATE);

CREATE DATABASE archive;
CREATE DATABASE sales;
CREATE TABLE sales.orders LIKE orders;
