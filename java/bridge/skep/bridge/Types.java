package skep.bridge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.BaseCharTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.hive.serde2.typeinfo.UnionTypeInfo;

/** Types as they cross: trees, since a type's text cannot hold every name of a field. */
final class Types {
  /** The most digits of a decimal that crosses as one long. */
  static final int LONG_PRECISION = 18;

  private static final String ZONED = "timestamp with local time zone";

  /** In the order of TypeKind, in src/types/type.h. */
  private static final List<String> KINDS =
      Arrays.asList(
          ("void,boolean,tinyint,smallint,int,bigint,float,double,decimal,string,char,varchar,"
                  + "binary,date,timestamp,"
                  + ZONED
                  + ",interval_year_month,interval_day_time,array,map,struct,uniontype")
              .split(","));

  private Types() {}

  static TypeInfo of(ObjectInspector inspector) {
    return TypeInfoUtils.getTypeInfoFromObjectInspector(inspector);
  }

  /** The inspector of what {@link Decoder} makes. */
  static ObjectInspector inspector(TypeInfo type) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(type);
  }

  static TypeInfo read(Input in) {
    String kind = KINDS.get(in.readByte());
    switch (kind) {
      case "decimal":
        return TypeInfoFactory.getDecimalTypeInfo(in.readInt(), in.readInt());
      case "char":
        return TypeInfoFactory.getCharTypeInfo(in.readInt());
      case "varchar":
        return TypeInfoFactory.getVarcharTypeInfo(in.readInt());
      case "array":
        return TypeInfoFactory.getListTypeInfo(read(in));
      case "map":
        return TypeInfoFactory.getMapTypeInfo(read(in), read(in));
      case "struct":
        return TypeInfoFactory.getStructTypeInfo(in.readStrings(), readAll(in));
      case "uniontype":
        return TypeInfoFactory.getUnionTypeInfo(readAll(in));
      default:
        if (kind.equals(ZONED) && Times.INSTANCE instanceof SqlTimes) {
          throw new Refusal("Hive 2 has no TIMESTAMP WITH LOCAL TIME ZONE; CAST it to TIMESTAMP");
        }
        return TypeInfoFactory.getPrimitiveTypeInfo(kind);
    }
  }

  static void write(TypeInfo type, Output out) {
    switch (type.getCategory()) {
      case LIST:
        writeKind("array", out);
        write(((ListTypeInfo) type).getListElementTypeInfo(), out);
        break;
      case MAP:
        writeKind("map", out);
        write(((MapTypeInfo) type).getMapKeyTypeInfo(), out);
        write(((MapTypeInfo) type).getMapValueTypeInfo(), out);
        break;
      case STRUCT:
        writeKind("struct", out);
        out.writeInt(fieldNames((StructTypeInfo) type).size());
        fieldNames((StructTypeInfo) type).forEach(out::writeString);
        writeAll(fieldTypes((StructTypeInfo) type), out);
        break;
      case UNION:
        writeKind("uniontype", out);
        writeAll(((UnionTypeInfo) type).getAllUnionObjectTypeInfos(), out);
        break;
      default:
        writeKind(((PrimitiveTypeInfo) type).getPrimitiveTypeEntry().typeName, out);
        if (type instanceof DecimalTypeInfo) {
          out.writeInt(((DecimalTypeInfo) type).precision());
          out.writeInt(((DecimalTypeInfo) type).scale());
        } else if (type instanceof BaseCharTypeInfo) {
          out.writeInt(((BaseCharTypeInfo) type).getLength());
        }
    }
  }

  static List<String> fieldNames(StructTypeInfo type) {
    return listOf(type, "getAllStructFieldNames");
  }

  static List<TypeInfo> fieldTypes(StructTypeInfo type) {
    return listOf(type, "getAllStructFieldTypeInfos");
  }

  /** These methods return an ArrayList up to Hive 3 and a List since, so a call cannot link. */
  @SuppressWarnings("unchecked")
  private static <T> List<T> listOf(StructTypeInfo type, String method) {
    try {
      return (List<T>) StructTypeInfo.class.getMethod(method).invoke(type);
    } catch (ReflectiveOperationException fault) {
      throw new IllegalStateException(fault);
    }
  }

  private static List<TypeInfo> readAll(Input in) {
    List<TypeInfo> types = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      types.add(read(in));
    }
    return types;
  }

  private static void writeAll(List<TypeInfo> types, Output out) {
    out.writeInt(types.size());
    types.forEach(type -> write(type, out));
  }

  private static void writeKind(String kind, Output out) {
    if (!KINDS.contains(kind)) {
      throw new Refusal("It gives a value of a Java class that is none of Hive's types");
    }
    out.writeByte(KINDS.indexOf(kind));
  }
}
