-- Skep widens three million rows of the log table.
SELECT logs.*,
  md5(CAST(id DIV 20 AS STRING)),
  sha1(CAST(id AS STRING)),
  concat('web-', pmod(bytes, 240), '.', lower(country), '.example'),
  concat('City ', country, pmod(bytes, 700)),
  concat('Item ', pmod(bytes, 50000), ' in the catalog of things that people ask for'),
  split(substr('new,sale,mobile,returning,gift,bulk', CAST(1 + pmod(bytes, 4) * 4 AS INT)), ','),
  map('lang', lower(country), 'cache', if(status = 304, 'hit', 'miss'),
      'variant', concat('v', pmod(bytes, 12)))
FROM logs WHERE id < 3000000
