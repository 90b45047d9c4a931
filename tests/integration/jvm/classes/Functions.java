package sample;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Description;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDAF;
import org.apache.hadoop.hive.ql.exec.UDAFEvaluator;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.UDFType;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.io.Text;

/** Functions of each kind, as users write them. */
final class Functions {
  abstract static class OfOne extends GenericUDF {
    ObjectInspector argument;

    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      argument = arguments[0];
      return PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    }

    @Override
    public String getDisplayString(String[] children) {
      return children[0];
    }
  }

  @Description(name = "echo", value = "_FUNC_(x) - Gives x.", extended = "_FUNC_(1) is 1.")
  static final class Echo extends OfOne {
    @Override
    public ObjectInspector initialize(ObjectInspector[] arguments) {
      return arguments[0];
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return arguments[0].get();
    }
  }

  /** What Java sees. */
  static final class Show extends OfOne {
    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return (argument instanceof ConstantObjectInspector ? "constant " : "")
          + argument.getTypeName()
          + " "
          + SerDeUtils.getJSONString(arguments[0].get(), argument);
    }
  }

  static final class Setting extends OfOne {
    private MapredContext context;

    @Override
    public void configure(MapredContext context) {
      this.context = context;
    }

    @Override
    public Object evaluate(DeferredObject[] arguments) throws HiveException {
      return context.getJobConf().get(arguments[0].get().toString());
    }
  }

  public static final class Overloads extends UDF {
    public String evaluate(String text) {
      return "String " + text;
    }

    public Text evaluate(int number) {
      return new Text("int " + number);
    }

    public String evaluate(Double number) {
      return "Double " + number;
    }

    public List<String> evaluate(Text first, String second, String... rest) {
      return Arrays.asList(first.toString(), second, String.join("+", rest));
    }

    public Map<String, Integer> evaluate(List<Integer> numbers, boolean flag) {
      return Collections.singletonMap(String.valueOf(flag), numbers.size());
    }
  }

  public static final class FirstLine extends UDF {
    public String evaluate(String path) throws IOException {
      return Files.readAllLines(Paths.get(path), StandardCharsets.UTF_8).get(0);
    }
  }

  /** Counts its calls for as long as its class stays loaded. */
  @UDFType(deterministic = false)
  public static final class Calls extends UDF {
    private static int calls;

    public int evaluate() {
      return ++calls;
    }
  }

  public static final class Trouble extends UDF {
    public String evaluate(String what) throws IOException {
      if (what.equals("throw")) {
        throw new IllegalStateException("no good", new IOException("the cause"));
      }
      if (what.equals("exit")) {
        System.err.println("goodbye");
        System.exit(7);
      }
      for (List<long[]> hoard = new ArrayList<>(); what.equals("hoard"); ) {
        hoard.add(new long[1 << 16]);
      }
      if (what.startsWith("hang ")) {
        String process = Paths.get("/proc/self").toRealPath().toString();
        Files.write(Paths.get(what.substring(5)), process.getBytes(StandardCharsets.UTF_8));
        while (true) {
          Thread.yield();
        }
      }
      if (what.equals("print")) {
        System.out.println(String.join("", Collections.nCopies(100_000, "noise ")));
        return String.valueOf(System.in.read());
      }
      return what;
    }
  }

  /** The oldest kind of aggregate: the longest text. */
  public static final class Longest extends UDAF {
    public static class Evaluator implements UDAFEvaluator {
      private String longest;

      @Override
      public void init() {
        longest = null;
      }

      public boolean iterate(String text) {
        if (text != null && (longest == null || text.length() > longest.length())) {
          longest = text;
        }
        return true;
      }

      public String terminatePartial() {
        return longest;
      }

      public boolean merge(String partial) {
        return iterate(partial);
      }

      public String terminate() {
        return longest;
      }
    }
  }

  /** Written for windows, so it cannot merge. */
  public static final class Trail extends UDAF {
    public static class Evaluator implements UDAFEvaluator {
      private String trail = "";

      @Override
      public void init() {
        trail = "";
      }

      public boolean iterate(Integer step, String mark) {
        trail += mark + step;
        return true;
      }

      public String terminatePartial() {
        throw new UnsupportedOperationException("only for windows");
      }

      public boolean merge(String partial) {
        return false;
      }

      public String terminate() {
        return trail;
      }
    }
  }

  /** Forwards each thousandth row's number, and at the end the count. */
  static final class Count extends GenericUDTF {
    private int count;

    @Override
    public StructObjectInspector initialize(ObjectInspector[] arguments) {
      return ObjectInspectorFactory.getStandardStructObjectInspector(
          Arrays.asList("what", "n"),
          Arrays.asList(
              PrimitiveObjectInspectorFactory.javaStringObjectInspector,
              PrimitiveObjectInspectorFactory.javaIntObjectInspector));
    }

    @Override
    public void process(Object[] arguments) throws HiveException {
      if (++count % 1000 == 0) {
        forward(new Object[] {"so far", count});
      }
    }

    @Override
    public void close() throws HiveException {
      forward(Arrays.asList("in all", count));
    }
  }
}
