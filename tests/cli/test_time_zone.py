"""The process's time zone, which TZ sets."""

import unittest

from harness import SkepTest

NOON = "2020-07-01 12:00:00"


class TimeZoneTest(SkepTest):
    def test_files_read_back_whatever_form_the_variable_has(self):
        times_at_noon_utc = {
            ":Europe/Paris": "14:00",
            "CST-8": "20:00",
            "UTC-8": "20:00",
            "GMT+8": "20:00",
            "IST-5:30": "17:30",
            "EST5": "07:00",
            "Nowhere": "12:00",
            "": "12:00",
        }
        for number, (zone, time) in enumerate(times_at_noon_utc.items()):
            with self.subTest(zone):
                self.env["TZ"] = zone
                script = "SELECT from_unixtime(1593604800, 'HH:mm');"
                for kind in ("parquet", "avro", "orc"):
                    script += f"""
                        CREATE TABLE {kind}{number} STORED AS {kind} AS SELECT TIMESTAMP '{NOON}' t;
                        SELECT t FROM {kind}{number};"""
                self.assertEqual(self.rows(script), [time, NOON, NOON, NOON])


if __name__ == "__main__":
    unittest.main()
