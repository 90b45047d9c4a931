package skep.bridge;

import java.util.Collections;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;

/**
 * Aggregates as Hive's mappers and reducers do. A piece is a partial result in the form of Hive's
 * shuffle, since many a {@code merge} casts its argument to that form's classes.
 */
@SuppressWarnings("deprecation")
final class PartialAggregator extends Aggregator {
  private final GenericUDAFEvaluator mapper;
  private final GenericUDAFEvaluator reducer;
  private final LazyBinarySerDe shuffle = new LazyBinarySerDe();
  private final ObjectInspector sent;
  private final StructObjectInspector received;
  private final StructField partial;
  private final ObjectInspector result;
  private final Encoder encoder;

  PartialAggregator(Class<?> function, Arguments arguments) throws Exception {
    super(function, arguments);
    mapper = newEvaluator();
    ObjectInspector mapped = mapper.init(Mode.PARTIAL1, arguments.inspectors);
    sent =
        ObjectInspectorFactory.getStandardStructObjectInspector(
            Collections.singletonList("partial"), Collections.singletonList(mapped));
    Properties columns = new Properties();
    columns.setProperty("columns", "partial");
    columns.setProperty("columns.types", mapped.getTypeName());
    Table.initialize(shuffle, null, columns);
    received = (StructObjectInspector) shuffle.getObjectInspector();
    partial = received.getAllStructFieldRefs().get(0);

    // Hive's planner sets one evaluator up for both steps in turn, and some count on it.
    reducer = newEvaluator();
    reducer.init(Mode.PARTIAL1, arguments.inspectors);
    result = reducer.init(Mode.FINAL, new ObjectInspector[] {partial.getFieldObjectInspector()});
    encoder = Encoder.of(result);
  }

  @Override
  ObjectInspector result() {
    return result;
  }

  @Override
  Object add(Object open, Input[] columns) throws Exception {
    GenericUDAFEvaluator.AggregationBuffer buffer =
        open == null
            ? mapper.getNewAggregationBuffer()
            : (GenericUDAFEvaluator.AggregationBuffer) open;
    mapper.aggregate(buffer, arguments.next(columns));
    return buffer;
  }

  @Override
  byte[] seal(Object open) throws Exception {
    Object value = mapper.evaluate((GenericUDAFEvaluator.AggregationBuffer) open);
    return ((BytesWritable) shuffle.serialize(new Object[] {value}, sent)).copyBytes();
  }

  @Override
  void finish(List<byte[]> pieces, Output out) throws Exception {
    if (pieces.isEmpty()) {
      pieces = Collections.singletonList(seal(mapper.getNewAggregationBuffer()));
    }
    GenericUDAFEvaluator.AggregationBuffer buffer = reducer.getNewAggregationBuffer();
    for (byte[] piece : pieces) {
      Object row = shuffle.deserialize(new BytesWritable(piece));
      reducer.aggregate(buffer, new Object[] {received.getStructFieldData(row, partial)});
    }
    encoder.write(reducer.evaluate(buffer), out);
  }
}
