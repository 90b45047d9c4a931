package example;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/**
 * Lines such as {@code level=>WARN||millis=>12}, whose keys name the columns in any order. The
 * properties {@code pair.separator} and {@code key.separator} may be of any length. A key that is
 * absent is NULL. It is an ordinary SerDe for Hive 4.
 */
public final class KeyValueSerDe extends AbstractSerDe {
  private String pairSeparator;
  private String keySeparator;
  private Pattern pairs;
  private StructObjectInspector inspector;
  private ObjectInspectorConverters.Converter[] converters;

  @Override
  public void initialize(Configuration configuration, Properties table, Properties partition)
      throws SerDeException {
    super.initialize(configuration, table, partition);
    pairSeparator = properties.getProperty("pair.separator", " ");
    keySeparator = properties.getProperty("key.separator", "=");
    pairs = Pattern.compile(pairSeparator, Pattern.LITERAL);
    inspector =
        (StructObjectInspector)
            TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
                TypeInfoFactory.getStructTypeInfo(getColumnNames(), getColumnTypes()));
    converters = new ObjectInspectorConverters.Converter[getColumnNames().size()];
    for (int i = 0; i < converters.length; i++) {
      ObjectInspector column = inspector.getAllStructFieldRefs().get(i).getFieldObjectInspector();
      if (!(column instanceof PrimitiveObjectInspector)) {
        throw new SerDeException("The column " + getColumnNames().get(i) + " is of a nested type");
      }
      converters[i] =
          ObjectInspectorConverters.getConverter(
              PrimitiveObjectInspectorFactory.javaStringObjectInspector, column);
    }
  }

  @Override
  public ObjectInspector getObjectInspector() {
    return inspector;
  }

  @Override
  public Object deserialize(Writable line) {
    Object[] row = new Object[converters.length];
    for (String pair : pairs.split(line.toString())) {
      int end = pair.indexOf(keySeparator);
      int column =
          end < 0 ? -1 : getColumnNames().indexOf(pair.substring(0, end).toLowerCase(Locale.ROOT));
      if (column >= 0) {
        row[column] = converters[column].convert(pair.substring(end + keySeparator.length()));
      }
    }
    return Arrays.asList(row);
  }

  @Override
  public Class<? extends Writable> getSerializedClass() {
    return Text.class;
  }

  @Override
  public Writable serialize(Object row, ObjectInspector rowInspector) throws SerDeException {
    StructObjectInspector struct = (StructObjectInspector) rowInspector;
    List<? extends StructField> fields = struct.getAllStructFieldRefs();
    StringJoiner line = new StringJoiner(pairSeparator);
    for (int i = 0; i < fields.size(); i++) {
      String value =
          PrimitiveObjectInspectorUtils.getString(
              struct.getStructFieldData(row, fields.get(i)),
              (PrimitiveObjectInspector) fields.get(i).getFieldObjectInspector());
      if (value == null) {
        continue;
      }
      if (value.contains(pairSeparator) || value.contains("\n") || value.contains("\r")) {
        throw new SerDeException("A value holds a line break or " + pairSeparator + ": " + value);
      }
      line.add(getColumnNames().get(i) + keySeparator + value);
    }
    return new Text(line.toString());
  }
}
