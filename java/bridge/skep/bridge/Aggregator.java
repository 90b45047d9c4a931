package skep.bridge;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.WindowFunctionDescription;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFBridge;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** One thread's evaluators of a UDAF. It turns rows into pieces, and pieces into a result. */
@SuppressWarnings("deprecation")
abstract class Aggregator {
  final Arguments arguments;

  private final Class<?> function;
  private final List<GenericUDAFEvaluator> evaluators = new ArrayList<>();

  Aggregator(Class<?> function, Arguments arguments) {
    this.function = function;
    this.arguments = arguments;
    WindowFunctionDescription window = function.getAnnotation(WindowFunctionDescription.class);
    if (window != null && window.pivotResult()) {
      throw new Refusal("A window function with pivotResult is not supported");
    }
  }

  abstract ObjectInspector result();

  /** Adds the next row to {@code open}, which starts as null, and returns it. */
  abstract Object add(Object open, Input[] columns) throws Exception;

  abstract byte[] seal(Object open) throws Exception;

  abstract void finish(List<byte[]> pieces, Output out) throws Exception;

  final void close() throws IOException {
    for (GenericUDAFEvaluator evaluator : evaluators) {
      evaluator.close();
    }
  }

  /** It has not had {@code init}. */
  final GenericUDAFEvaluator newEvaluator() throws Exception {
    Object resolver = Session.create(function);
    if (resolver instanceof org.apache.hadoop.hive.ql.exec.UDAF) {
      resolver = new GenericUDAFBridge((org.apache.hadoop.hive.ql.exec.UDAF) resolver);
    }
    GenericUDAFEvaluator evaluator =
        resolver instanceof org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2
            ? ((org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2) resolver)
                .getEvaluator(
                    new SimpleGenericUDAFParameterInfo(arguments.inspectors, false, false, false))
            : ((org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver) resolver)
                .getEvaluator(arguments.types);
    Jobs.configure(evaluator, GenericUDAFEvaluator.class);
    evaluators.add(evaluator);
    return evaluator;
  }
}
