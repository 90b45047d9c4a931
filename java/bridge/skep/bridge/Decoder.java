package skep.bridge;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveCharWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalDayTimeWritable;
import org.apache.hadoop.hive.serde2.io.HiveIntervalYearMonthWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.objectinspector.StandardUnionObjectInspector.StandardUnion;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.UnionTypeInfo;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Makes Hive's standard writable objects from values in the form that src/jvm/values.h gives. */
interface Decoder {
  /** Reads a value that is not NULL. */
  Object decode(Input in);

  default Object read(Input in) {
    return in.readBoolean() ? decode(in) : null;
  }

  /** For a whole column. As in Hive, a row's text is overwritten by the next row's. */
  static Decoder ofColumn(TypeInfo type) {
    if (!type.getTypeName().equals("string")) {
      return of(type);
    }
    Text reused = new Text();
    return in -> fill(reused, in);
  }

  static Decoder of(TypeInfo type) {
    switch (type.getCategory()) {
      case LIST:
        return list(of(((ListTypeInfo) type).getListElementTypeInfo()));
      case MAP:
        MapTypeInfo map = (MapTypeInfo) type;
        return map(of(map.getMapKeyTypeInfo()), of(map.getMapValueTypeInfo()));
      case STRUCT:
        return struct(Types.fieldTypes((StructTypeInfo) type));
      case UNION:
        Decoder alternatives = struct(((UnionTypeInfo) type).getAllUnionObjectTypeInfos());
        return in -> {
          byte tag = in.readBoolean() ? in.readByte() : -1;
          List<?> values = (List<?>) alternatives.decode(in);
          return tag < 0 || tag >= values.size() ? null : new StandardUnion(tag, values.get(tag));
        };
      default:
        return primitive((PrimitiveTypeInfo) type);
    }
  }

  static Decoder primitive(PrimitiveTypeInfo type) {
    switch (type.getPrimitiveCategory()) {
      case BYTE:
        return in -> new ByteWritable(in.readByte());
      case SHORT:
        return in -> new ShortWritable(in.readShort());
      case INT:
        return in -> new IntWritable(in.readInt());
      case LONG:
        return in -> new LongWritable(in.readLong());
      case FLOAT:
        return in -> new FloatWritable(Float.intBitsToFloat(in.readInt()));
      case DOUBLE:
        return in -> new DoubleWritable(Double.longBitsToDouble(in.readLong()));
      case DECIMAL:
        return decimal((DecimalTypeInfo) type);
      case STRING:
        return in -> fill(new Text(), in);
      case CHAR:
        int length = ((CharTypeInfo) type).getLength();
        return in -> new HiveCharWritable(new HiveChar(in.readString(), length));
      case VARCHAR:
        return in -> {
          HiveVarcharWritable value = new HiveVarcharWritable();
          fill(value.getTextValue(), in);
          return value;
        };
      case BINARY:
        return in -> new BytesWritable(in.readBytes());
      case DATE:
        return in -> Times.INSTANCE.date(in.readInt());
      case TIMESTAMP:
        return in -> Times.INSTANCE.timestamp(in.readLong(), in.readInt());
      case TIMESTAMPLOCALTZ:
        return in -> Times.INSTANCE.instant(in.readLong(), in.readInt());
      case INTERVAL_YEAR_MONTH:
        return in -> new HiveIntervalYearMonthWritable(new HiveIntervalYearMonth(in.readInt()));
      case INTERVAL_DAY_TIME:
        return in ->
            new HiveIntervalDayTimeWritable(new HiveIntervalDayTime(in.readLong(), in.readInt()));
      default:
        return in -> new BooleanWritable(in.readBoolean());
    }
  }

  static Text fill(Text text, Input in) {
    int length = in.readInt();
    text.set(in.array(), in.skip(length), length);
    return text;
  }

  static Decoder decimal(DecimalTypeInfo type) {
    boolean wide = type.precision() > Types.LONG_PRECISION;
    int scale = type.scale();
    return in -> {
      long low = in.readLong();
      long high = wide ? in.readLong() : low >> 63;
      BigInteger unscaled =
          high == low >> 63
              ? BigInteger.valueOf(low)
              : new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
      return new HiveDecimalWritable(HiveDecimal.create(unscaled, scale));
    };
  }

  static Decoder list(Decoder element) {
    return in -> {
      int count = in.readInt();
      List<Object> list = new ArrayList<>(count);
      while (list.size() < count) {
        list.add(element.read(in));
      }
      return list;
    };
  }

  static Decoder map(Decoder key, Decoder value) {
    return in -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (int count = in.readInt(); count > 0; count--) {
        if (in.readBoolean()) {
          map.put(key.read(in), value.read(in));
        }
      }
      return map;
    };
  }

  static Decoder struct(List<TypeInfo> types) {
    Decoder[] fields = types.stream().map(Decoder::of).toArray(Decoder[]::new);
    return in -> {
      List<Object> values = new ArrayList<>(fields.length);
      for (Decoder field : fields) {
        values.add(field.read(in));
      }
      return values;
    };
  }
}
