package skep.bridge;

import java.util.List;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/**
 * Keeps the rows, and gives them all to one buffer. Hive runs a window so, and a function written
 * for windows need not have a working {@code merge}.
 */
@SuppressWarnings("deprecation")
final class WholeAggregator extends Aggregator {
  private final GenericUDAFEvaluator evaluator;
  private final ObjectInspector result;
  private final Encoder encoder;

  WholeAggregator(Class<?> function, Arguments arguments) throws Exception {
    super(function, arguments);
    evaluator = newEvaluator();
    result = evaluator.init(GenericUDAFEvaluator.Mode.COMPLETE, arguments.inspectors);
    encoder = Encoder.of(result);
  }

  @Override
  ObjectInspector result() {
    return result;
  }

  @Override
  Object add(Object open, Input[] columns) {
    Output rows = open == null ? new Output() : (Output) open;
    rows.writeBoolean(true); // So that a row of constants takes room too.
    arguments.copyNext(columns, rows);
    return rows;
  }

  @Override
  byte[] seal(Object open) {
    return ((Output) open).toBytes();
  }

  @Override
  void finish(List<byte[]> pieces, Output out) throws Exception {
    GenericUDAFEvaluator.AggregationBuffer buffer = evaluator.getNewAggregationBuffer();
    for (byte[] piece : pieces) {
      Input[] columns = arguments.columnsOf(piece);
      while (columns[0].hasMore()) {
        columns[0].skip(1);
        evaluator.aggregate(buffer, arguments.next(columns));
      }
    }
    encoder.write(evaluator.evaluate(buffer), out);
  }
}
