package skep.bridge;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFUtils.ConversionHelper;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** The overload of a plain UDF's {@code evaluate} that fits a call. */
@SuppressWarnings("deprecation")
final class EvaluateMethod implements ScalarCall.Body {
  private final Object function;
  private final Method method;
  private final ConversionHelper conversions;

  EvaluateMethod(Object function, Arguments arguments) throws Exception {
    this.function = function;
    method = choose((org.apache.hadoop.hive.ql.exec.UDF) function, Arrays.asList(arguments.types));
    method.setAccessible(true);
    Class<?>[] parameters = method.getParameterTypes();
    for (int i = 0; i < Math.min(parameters.length, arguments.types.length); i++) {
      if (parameters[i] == String.class
          && arguments.types[i].equals(TypeInfoFactory.stringTypeInfo)) {
        arguments.passAsString(i);
      }
    }
    conversions = new ConversionHelper(method, arguments.inspectors);
  }

  ObjectInspector result() {
    return ObjectInspectorFactory.getReflectionObjectInspector(
        method.getGenericReturnType(), ObjectInspectorFactory.ObjectInspectorOptions.JAVA);
  }

  @Override
  public Object apply(Object[] arguments) throws Exception {
    Object[] converted = conversions.convertIfNecessary(arguments);
    try {
      return method.invoke(function, converted);
    } catch (IllegalArgumentException | NullPointerException mismatch) {
      throw new Refusal(method + " cannot take " + Arrays.deepToString(converted));
    }
  }

  /** Hive's resolver first loads all of Hive's functions, so it is asked only in case of doubt. */
  private static Method choose(org.apache.hadoop.hive.ql.exec.UDF function, List<TypeInfo> types)
      throws Exception {
    if (function.getResolver().getClass()
        == org.apache.hadoop.hive.ql.exec.DefaultUDFMethodResolver.class) {
      List<Method> exact = new ArrayList<>();
      List<Method> possible = new ArrayList<>();
      boolean converts = false;
      for (Method method : function.getClass().getMethods()) {
        List<TypeInfo> parameters =
            method.getName().equals("evaluate")
                ? TypeInfoUtils.getParameterTypeInfos(method, types.size())
                : null;
        if (parameters != null) {
          (parameters.equals(types) ? exact : possible).add(method);
          converts = convertsTo(types, parameters);
        }
      }
      if (exact.size() == 1) {
        return exact.get(0);
      }
      if (exact.isEmpty() && possible.size() == 1 && converts) {
        return possible.get(0);
      }
    }
    return function.getResolver().getEvalMethod(types);
  }

  private static boolean convertsTo(List<TypeInfo> types, List<TypeInfo> parameters) {
    for (int i = 0; i < types.size(); i++) {
      if (!TypeInfoUtils.implicitConvertible(types.get(i), parameters.get(i))) {
        return false;
      }
    }
    return true;
  }
}
