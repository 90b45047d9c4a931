SELECT count(*) FROM orders WHERE day = '${day}';
