package skep.bridge;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.MapObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.UnionObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.BooleanObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.ByteObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.DoubleObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.FloatObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.IntObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.LongObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.ShortObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.io.BinaryComparable;

/** Writes objects of any inspector in the form that src/jvm/values.h reads. */
final class Encoder {
  /** Gives the form that {@code body} takes, or null: a number too large for its type is NULL. */
  private final Function<Object, Object> unwrap;

  private final BiConsumer<Object, Output> body;

  private Encoder(Function<Object, Object> unwrap, BiConsumer<Object, Output> body) {
    this.unwrap = unwrap;
    this.body = body;
  }

  private Encoder(BiConsumer<Object, Output> body) {
    this(null, body);
  }

  void write(Object value, Output out) {
    if (value != null && unwrap != null) {
      value = unwrap.apply(value);
    }
    out.writeBoolean(value != null);
    if (value != null) {
      body.accept(value, out);
    }
  }

  static Encoder of(ObjectInspector inspector) {
    switch (inspector.getCategory()) {
      case LIST:
        return list((ListObjectInspector) inspector);
      case MAP:
        return map((MapObjectInspector) inspector);
      case STRUCT:
        return struct((StructObjectInspector) inspector);
      case UNION:
        return union((UnionObjectInspector) inspector);
      default:
        return primitive((PrimitiveObjectInspector) inspector);
    }
  }

  static void writeBytes(Object writable, Output out) {
    BinaryComparable bytes = (BinaryComparable) writable;
    out.writeBytes(bytes.getBytes(), bytes.getLength());
  }

  private static Encoder primitive(PrimitiveObjectInspector type) {
    switch (type.getPrimitiveCategory()) {
      case BOOLEAN:
        return new Encoder((v, out) -> out.writeBoolean(((BooleanObjectInspector) type).get(v)));
      case BYTE:
        return new Encoder((v, out) -> out.writeByte(((ByteObjectInspector) type).get(v)));
      case SHORT:
        return new Encoder((v, out) -> out.writeShort(((ShortObjectInspector) type).get(v)));
      case INT:
        return new Encoder((v, out) -> out.writeInt(((IntObjectInspector) type).get(v)));
      case LONG:
        return new Encoder((v, out) -> out.writeLong(((LongObjectInspector) type).get(v)));
      case FLOAT:
        return new Encoder(
            (v, out) -> out.writeInt(Float.floatToIntBits(((FloatObjectInspector) type).get(v))));
      case DOUBLE:
        return new Encoder(
            (v, out) ->
                out.writeLong(Double.doubleToLongBits(((DoubleObjectInspector) type).get(v))));
      case DECIMAL:
        return decimal(type);
      case STRING:
        return type.preferWritable()
            ? ofWritable(type, Encoder::writeBytes)
            : ofJava(type, (v, out) -> out.writeString((String) v));
      case CHAR:
        return ofJava(type, (v, out) -> out.writeString(((HiveChar) v).getStrippedValue()));
      case VARCHAR:
        return ofJava(type, (v, out) -> out.writeString(((HiveVarchar) v).getValue()));
      case BINARY:
        return ofWritable(type, Encoder::writeBytes);
      case DATE:
        return ofWritable(type, (v, out) -> out.writeInt(Times.INSTANCE.days(v)));
      case TIMESTAMP:
        return ofWritable(type, Times.INSTANCE::writeTimestamp);
      case TIMESTAMPLOCALTZ:
        return ofWritable(type, Times.INSTANCE::writeInstant);
      case INTERVAL_YEAR_MONTH:
        return ofJava(type, (v, out) -> out.writeInt(((HiveIntervalYearMonth) v).getTotalMonths()));
      case INTERVAL_DAY_TIME:
        return ofJava(
            type,
            (v, out) -> {
              out.writeLong(((HiveIntervalDayTime) v).getTotalSeconds());
              out.writeInt(((HiveIntervalDayTime) v).getNanos());
            });
      default:
        return new Encoder(v -> null, null);
    }
  }

  private static Encoder ofJava(PrimitiveObjectInspector type, BiConsumer<Object, Output> body) {
    return new Encoder(type::getPrimitiveJavaObject, body);
  }

  private static Encoder ofWritable(
      PrimitiveObjectInspector type, BiConsumer<Object, Output> body) {
    return new Encoder(type::getPrimitiveWritableObject, body);
  }

  private static Encoder decimal(PrimitiveObjectInspector inspector) {
    DecimalTypeInfo type = (DecimalTypeInfo) inspector.getTypeInfo();
    return new Encoder(
        value -> {
          HiveDecimal number = (HiveDecimal) inspector.getPrimitiveJavaObject(value);
          if (number == null) {
            return null;
          }
          BigDecimal scaled = number.bigDecimalValue().setScale(type.scale(), RoundingMode.HALF_UP);
          return scaled.precision() > type.precision() ? null : scaled.unscaledValue();
        },
        (unscaled, out) -> {
          out.writeLong(((BigInteger) unscaled).longValue());
          if (type.precision() > Types.LONG_PRECISION) {
            out.writeLong(((BigInteger) unscaled).shiftRight(64).longValue());
          }
        });
  }

  private static Encoder list(ListObjectInspector type) {
    Encoder element = of(type.getListElementObjectInspector());
    return new Encoder(
        type::getList,
        (list, out) -> {
          out.writeInt(((List<?>) list).size());
          for (Object item : (List<?>) list) {
            element.write(item, out);
          }
        });
  }

  private static Encoder map(MapObjectInspector type) {
    Encoder key = of(type.getMapKeyObjectInspector());
    Encoder value = of(type.getMapValueObjectInspector());
    return new Encoder(
        type::getMap,
        (map, out) -> {
          out.writeInt(((Map<?, ?>) map).size());
          for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
            out.writeBoolean(true);
            key.write(entry.getKey(), out);
            value.write(entry.getValue(), out);
          }
        });
  }

  private static Encoder struct(StructObjectInspector type) {
    StructField[] fields = type.getAllStructFieldRefs().toArray(new StructField[0]);
    Encoder[] encoders = new Encoder[fields.length];
    for (int i = 0; i < fields.length; i++) {
      encoders[i] = of(fields[i].getFieldObjectInspector());
    }
    return new Encoder(
        (struct, out) -> {
          for (int i = 0; i < fields.length; i++) {
            encoders[i].write(type.getStructFieldData(struct, fields[i]), out);
          }
        });
  }

  private static Encoder union(UnionObjectInspector type) {
    Encoder[] alternatives =
        type.getObjectInspectors().stream().map(Encoder::of).toArray(Encoder[]::new);
    return new Encoder(
        union -> Byte.toUnsignedInt(type.getTag(union)) < alternatives.length ? union : null,
        (union, out) -> {
          byte tag = type.getTag(union);
          out.writeBoolean(true);
          out.writeByte(tag);
          for (int i = 0; i < alternatives.length; i++) {
            alternatives[i].write(i == tag ? type.getField(union) : null, out);
          }
        });
  }
}
