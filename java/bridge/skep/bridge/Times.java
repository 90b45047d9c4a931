package skep.bridge;

import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;

/** The writables of dates and timestamps, which Hive 3.1 replaced. */
interface Times {
  Times INSTANCE =
      PrimitiveObjectInspectorUtils.dateTypeEntry.primitiveJavaClass == java.sql.Date.class
          ? new SqlTimes()
          : new HiveTimes();

  /** From days since 1970. */
  Object date(int days);

  int days(Object date);

  Object timestamp(long seconds, int nanos);

  void writeTimestamp(Object timestamp, Output out);

  Object instant(long seconds, int nanos);

  void writeInstant(Object instant, Output out);
}
