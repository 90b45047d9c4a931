package skep.bridge;

import java.util.Arrays;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** One thread's view of a call's arguments. Constants cross once; the others are columns. */
final class Arguments {
  final TypeInfo[] types;
  final ObjectInspector[] inspectors;

  private final Object[] constants;
  private final Decoder[] decoders; // Null for a constant.
  private final Object[] row;

  Arguments(Input in) {
    types = new TypeInfo[in.readInt()];
    inspectors = new ObjectInspector[types.length];
    constants = new Object[types.length];
    decoders = new Decoder[types.length];
    row = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = Types.read(in);
      inspectors[i] = Types.inspector(types[i]);
      if (!in.readBoolean()) {
        decoders[i] = Decoder.ofColumn(types[i]);
        continue;
      }
      constants[i] = Decoder.of(types[i]).read(in);
      if (ObjectInspectorUtils.supportsConstantObjectInspector(inspectors[i])) {
        inspectors[i] =
            ObjectInspectorUtils.getConstantObjectInspector(inspectors[i], constants[i]);
      }
    }
  }

  /** Has a STRING made straight into a String, which is quicker than by way of a Text. */
  void passAsString(int index) {
    inspectors[index] = PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    if (decoders[index] != null) {
      decoders[index] = Input::readString;
    } else if (constants[index] != null) {
      constants[index] = constants[index].toString();
    }
  }

  /** The next row's values, until the next call. There is a column for each that varies. */
  Object[] next(Input[] columns) {
    int column = 0;
    for (int i = 0; i < row.length; i++) {
      row[i] = decoders[i] == null ? constants[i] : decoders[i].read(columns[column++]);
    }
    return row;
  }

  /** The columns of rows that {@link #copyNext} wrote. */
  Input[] columnsOf(byte[] rows) {
    Input[] columns = new Input[row.length + 1];
    Arrays.fill(columns, new Input(rows, 0, rows.length));
    return columns;
  }

  /** Appends the next row, value after value. */
  void copyNext(Input[] columns, Output out) {
    int column = 0;
    for (Decoder decoder : decoders) {
      if (decoder != null) {
        Input in = columns[column++];
        int start = in.position();
        decoder.read(in);
        out.append(in.array(), start, in.position() - start);
      }
    }
  }
}
