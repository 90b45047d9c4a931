CREATE TABLE IF NOT EXISTS totals (customer STRING, total DECIMAL(12, 2));

INSERT OVERWRITE TABLE totals
SELECT customer, sum(price * quantity) FROM orders WHERE day = '${hivevar:day}' GROUP BY customer;
