package skep.bridge;

import java.sql.Date;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * Up to Hive 3.0: java.sql's classes, which have a time zone and the Julian calendar. A value keeps
 * its year, month, day and time of day.
 */
@SuppressWarnings("deprecation")
final class SqlTimes implements Times {
  @Override
  public Object date(int days) {
    return new org.apache.hadoop.hive.serde2.io.DateWritable(
        Date.valueOf(LocalDate.ofEpochDay(days)));
  }

  @Override
  public int days(Object date) {
    Date value = ((org.apache.hadoop.hive.serde2.io.DateWritable) date).get();
    return (int) value.toLocalDate().toEpochDay();
  }

  @Override
  public Object timestamp(long seconds, int nanos) {
    return new org.apache.hadoop.hive.serde2.io.TimestampWritable(
        Timestamp.valueOf(LocalDateTime.ofEpochSecond(seconds, nanos, ZoneOffset.UTC)));
  }

  @Override
  public void writeTimestamp(Object timestamp, Output out) {
    Timestamp value =
        ((org.apache.hadoop.hive.serde2.io.TimestampWritable) timestamp).getTimestamp();
    out.writeLong(value.toLocalDateTime().toEpochSecond(ZoneOffset.UTC));
    out.writeInt(value.getNanos());
  }

  @Override
  public Object instant(long seconds, int nanos) {
    throw new UnsupportedOperationException("Types refuses the type");
  }

  @Override
  public void writeInstant(Object instant, Output out) {
    throw new UnsupportedOperationException("Types refuses the type");
  }
}
