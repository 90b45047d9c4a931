package example;

import org.apache.hadoop.hive.common.type.Date;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.UDFArgumentException;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;

/** A date's sign of the zodiac. It is an ordinary function for Hive 3.1 or later. */
@Description(
    name = "zodiac",
    value = "_FUNC_(date) - The date's sign of the zodiac.",
    extended = "Example:\n  > SELECT _FUNC_(DATE '1990-08-01');\n  Leo")
public final class Zodiac extends GenericUDF {
  /** The sign with which each month starts, and the day on which the next sign does. */
  private static final String[] SIGNS = {
    "Capricorn", "Aquarius", "Pisces", "Aries", "Taurus", "Gemini",
    "Cancer", "Leo", "Virgo", "Libra", "Scorpio", "Sagittarius"
  };

  private static final int[] CUSPS = {20, 19, 21, 20, 21, 21, 23, 23, 23, 23, 22, 22};

  private transient ObjectInspectorConverters.Converter toDate;

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) throws UDFArgumentException {
    checkArgsSize(arguments, 1, 1);
    checkArgPrimitive(arguments, 0);
    toDate =
        ObjectInspectorConverters.getConverter(
            arguments[0], PrimitiveObjectInspectorFactory.javaDateObjectInspector);
    return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    Date date = (Date) toDate.convert(arguments[0].get());
    if (date == null) {
      return null;
    }
    int month = date.getMonth() - 1;
    return SIGNS[date.getDay() < CUSPS[month] ? month : (month + 1) % 12];
  }

  @Override
  public String getDisplayString(String[] children) {
    return getStandardDisplayString("zodiac", children);
  }
}
