SELECT totl FROM totals;
