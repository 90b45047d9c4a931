package skep.bridge;

import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;

/** What a function's class says of itself. */
@SuppressWarnings("deprecation")
final class FunctionClass {
  private FunctionClass() {}

  /** Writes its kind, as a FunctionKind of src/functions/function.h, and its two descriptions. */
  static void describe(Class<?> type, Output out) {
    if (isA(type, GenericUDF.class, org.apache.hadoop.hive.ql.exec.UDF.class)) {
      out.writeByte(0);
    } else if (isA(
        type,
        org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver.class,
        org.apache.hadoop.hive.ql.exec.UDAF.class)) {
      out.writeByte(1);
    } else if (isA(type, GenericUDTF.class)) {
      out.writeByte(2);
    } else {
      throw new Refusal(
          type.getName() + " is not a UDF, GenericUDF, UDAF, GenericUDAFResolver or GenericUDTF");
    }
    Description description = type.getAnnotation(Description.class);
    out.writeString(description == null ? "" : description.value());
    out.writeString(description == null ? "" : description.extended());
  }

  static boolean isDeterministic(Class<?> type) {
    UDFType annotation = type.getAnnotation(UDFType.class);
    return annotation == null || annotation.deterministic() && !annotation.stateful();
  }

  private static boolean isA(Class<?> type, Class<?>... bases) {
    for (Class<?> base : bases) {
      if (base.isAssignableFrom(type)) {
        return true;
      }
    }
    return false;
  }
}
