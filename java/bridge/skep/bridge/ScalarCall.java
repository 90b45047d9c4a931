package skep.bridge;

import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;

/** One instance of a UDF or GenericUDF. */
final class ScalarCall implements Service {
  /** A function with its types settled. */
  interface Body {
    Object apply(Object[] arguments) throws Exception;
  }

  private final Arguments arguments;
  private final Object function;
  private final Body body;
  private final Encoder encoder;

  /** Replies with the result's type, whether it is deterministic, and that it has no final rows. */
  ScalarCall(Input request, Output reply) throws Exception {
    function = Session.create(Session.load(request.readString()));
    arguments = new Arguments(request);
    ObjectInspector result;
    if (function instanceof GenericUDF) {
      Jobs.configure(function, GenericUDF.class);
      result = ((GenericUDF) function).initialize(arguments.inspectors.clone());
      body = genericBody((GenericUDF) function, arguments.types.length);
    } else {
      EvaluateMethod method = new EvaluateMethod(function, arguments);
      result = method.result();
      body = method;
    }
    Types.write(Types.of(result), reply);
    reply.writeBoolean(FunctionClass.isDeterministic(function.getClass()));
    reply.writeBoolean(false);
    encoder = Encoder.of(result);
  }

  @Override
  public void answer(String operation, Channel channel) throws Exception {
    Input[] columns = channel.fieldsFrom(1);
    Output out = channel.reply();
    for (int rows = channel.field(0).readInt(); rows > 0; rows--) {
      encoder.write(body.apply(arguments.next(columns)), out);
    }
  }

  @Override
  public void close() throws Exception {
    if (function instanceof GenericUDF) {
      ((GenericUDF) function).close();
    }
  }

  private static final class Argument implements GenericUDF.DeferredObject {
    private Object value;

    @Override
    public void prepare(int version) {}

    @Override
    public Object get() {
      return value;
    }
  }

  private static Body genericBody(GenericUDF function, int count) {
    Argument[] own = new Argument[count];
    GenericUDF.DeferredObject[] passed = new GenericUDF.DeferredObject[count];
    for (int i = 0; i < count; i++) {
      own[i] = new Argument();
      passed[i] = own[i];
    }
    return values -> {
      for (int i = 0; i < count; i++) {
        own[i].value = values[i];
      }
      return function.evaluate(passed);
    };
  }
}
