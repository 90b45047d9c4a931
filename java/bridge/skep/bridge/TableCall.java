package skep.bridge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** One instance of a GenericUDTF. The rows that it forwards for one row cross as a list. */
final class TableCall implements Service {
  private final GenericUDTF function;
  private final Arguments arguments;
  private final Encoder encoder;
  private Output out = new Output();
  private int forwarded;
  private boolean closed;

  /** Replies with the list's type, whether it is deterministic, and if it may have final rows. */
  TableCall(Input request, Output reply) throws Exception {
    function = (GenericUDTF) Session.create(Session.load(request.readString()));
    arguments = new Arguments(request);
    List<String> names = new ArrayList<>();
    while (names.size() < arguments.types.length) {
      names.add("_col" + names.size());
    }
    function.setCollector(this::collect);
    Jobs.configure(function, GenericUDTF.class);
    StructObjectInspector row =
        function.initialize(
            ObjectInspectorFactory.getStandardStructObjectInspector(
                names, Arrays.asList(arguments.inspectors)));
    encoder = Encoder.of(row);
    Types.write(TypeInfoFactory.getListTypeInfo(Types.of(row)), reply);
    reply.writeBoolean(FunctionClass.isDeterministic(function.getClass()));
    reply.writeBoolean(!ClassFiles.isEmpty(function.getClass().getMethod("close")));
  }

  @Override
  public void answer(String operation, Channel channel) throws Exception {
    Input[] columns = channel.fieldsFrom(1);
    out = channel.reply();
    for (int rows = channel.field(0).readInt(); rows > 0; rows--) {
      out.writeBoolean(true);
      int countAt = out.extend(4);
      forwarded = 0;
      if (operation.equals("final")) {
        closed = true;
        function.close();
      } else {
        function.process(arguments.next(columns));
      }
      out.setInt(countAt, forwarded);
    }
  }

  @Override
  public void close() throws Exception {
    out = new Output(); // No more rows are wanted.
    if (!closed) {
      function.close();
    }
  }

  private void collect(Object row) {
    encoder.write(row, out);
    forwarded++;
  }
}
