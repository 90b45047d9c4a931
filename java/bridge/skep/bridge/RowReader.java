package skep.bridge;

import java.util.List;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.Writable;

/** Passes records through a SerDe, and writes the columns that a scan wants. */
final class RowReader {
  private final Deserializer serde;
  private final StructObjectInspector rowType;
  private final Column[] columns;

  /** A declared column. It is NULL if the SerDe has no field of its name or in its place. */
  private static final class Column {
    private StructField field;
    private ObjectInspectorConverters.Converter converter;
    private final Encoder encoder;
    private Output out;

    Column(Input request, List<? extends StructField> fields) {
      int index = request.readInt();
      String name = request.readString();
      field = index < fields.size() ? fields.get(index) : null;
      for (StructField candidate : fields) {
        if (candidate.getFieldName().equalsIgnoreCase(name)) {
          field = candidate;
        }
      }
      TypeInfo type = Types.read(request);
      ObjectInspector declared = Types.inspector(type);
      ObjectInspector given = field == null ? declared : field.getFieldObjectInspector();
      if (!given.getTypeName().equalsIgnoreCase(declared.getTypeName())) {
        converter = ObjectInspectorConverters.getConverter(given, declared);
      }
      encoder = Encoder.of(converter == null ? given : declared);
    }
  }

  RowReader(Table table, Input request) throws Exception {
    serde = table.newDeserializer();
    rowType = (StructObjectInspector) serde.getObjectInspector();
    columns = new Column[request.readInt()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new Column(request, rowType.getAllStructFieldRefs());
    }
  }

  /** Adds a field to the reply for each column. */
  void startBatch(Channel channel) {
    for (Column column : columns) {
      column.out = channel.reply();
    }
  }

  /** Returns the bytes of the batch so far. */
  long add(Writable record) throws SerDeException {
    Object row = serde.deserialize(record);
    long bytes = 0;
    for (Column column : columns) {
      Object value =
          row == null || column.field == null
              ? null
              : rowType.getStructFieldData(row, column.field);
      if (value != null && column.converter != null) {
        value = column.converter.convert(value);
      }
      column.encoder.write(value, column.out);
      bytes += column.out.size();
    }
    return bytes;
  }
}
