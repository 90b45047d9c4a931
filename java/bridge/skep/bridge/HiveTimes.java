package skep.bridge;

import java.time.ZoneId;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.common.type.TimestampTZ;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.TimestampLocalTZWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;

/** Since Hive 3.1: classes of Hive's own, which count as Skep does. */
final class HiveTimes implements Times {
  @Override
  public Object date(int days) {
    return new DateWritableV2(days);
  }

  @Override
  public int days(Object date) {
    return ((DateWritableV2) date).getDays();
  }

  @Override
  public Object timestamp(long seconds, int nanos) {
    return new TimestampWritableV2(Timestamp.ofEpochSecond(seconds, nanos));
  }

  @Override
  public void writeTimestamp(Object timestamp, Output out) {
    Timestamp value = ((TimestampWritableV2) timestamp).getTimestamp();
    out.writeLong(value.toEpochSecond());
    out.writeInt(value.getNanos());
  }

  @Override
  public Object instant(long seconds, int nanos) {
    return new TimestampLocalTZWritable(new TimestampTZ(seconds, nanos, ZoneId.systemDefault()));
  }

  @Override
  public void writeInstant(Object instant, Output out) {
    out.writeLong(((TimestampLocalTZWritable) instant).getSeconds());
    out.writeInt(((TimestampLocalTZWritable) instant).getNanos());
  }
}
