package skep.bridge;

import java.util.Arrays;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.Serializer;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.io.Writable;

/** Passes a table's rows through its SerDe. */
final class RowWriter {
  final Serializer serde;

  private final ObjectInspector rowType;
  private final Decoder[] decoders;

  RowWriter(Table table, Input request) throws Exception {
    serde = table.newSerializer();
    StructTypeInfo type = (StructTypeInfo) Types.read(request);
    rowType = Types.inspector(type);
    decoders = Types.fieldTypes(type).stream().map(Decoder::ofColumn).toArray(Decoder[]::new);
  }

  /** The record of the next row. */
  Writable next(Input[] columns) throws SerDeException {
    Object[] row = new Object[decoders.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = decoders[i].read(columns[i]);
    }
    return serde.serialize(Arrays.asList(row), rowType);
  }
}
