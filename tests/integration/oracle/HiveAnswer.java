import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.errors.DataConstraintViolationError;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.parse.ASTNode;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.RowResolver;
import org.apache.hadoop.hive.ql.parse.type.ExprNodeTypeCheck;
import org.apache.hadoop.hive.ql.parse.type.TypeCheckCtx;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDTF;
import org.apache.hadoop.hive.serde2.objectinspector.ConstantObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ListObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * hive(kind, expression, row) gives a struct of the type, the exception and the value that Hive has
 * for an expression over a struct's fields. Hive parses the text, finds the classes in its registry
 * and converts the arguments. An aggregate takes an array of rows; a table function gives one.
 */
public final class HiveAnswer extends GenericUDF {
  private static final HiveConf CONF = new HiveConf();
  private static final SessionState SESSION = new SessionState(CONF);

  static {
    CONF.set("hive.strict.timestamp.conversion", "false");
    CONF.set("hive.strict.checks.type.safety", "false");
  }

  private interface Body {
    Object apply(Object input) throws Exception;
  }

  private Body body;
  private ObjectInspector result = PrimitiveObjectInspectorFactory.writableVoidObjectInspector;
  private String type = "refused";

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) {
    SessionState.setCurrentSessionState(SESSION);
    try {
      Hive.getWithoutRegisterFns(CONF); // Or a cast to a zoned timestamp would open a metastore.
      ASTNode call = new ParseDriver().parseExpression(text(arguments[1]));
      switch (text(arguments[0])) {
        case "aggregate":
          body = aggregate(call, (ListObjectInspector) arguments[2]);
          break;
        case "table":
          body = table(call, arguments[2]);
          break;
        default:
          ExprNodeEvaluator<?> evaluator = compile(call, arguments[2]);
          result = evaluator.initialize(arguments[2]);
          body = evaluator::evaluate;
      }
      type = result.getTypeName();
    } catch (Exception refusal) {
      body =
          input -> {
            throw refusal;
          };
    }
    ObjectInspector text = PrimitiveObjectInspectorFactory.javaStringObjectInspector;
    return ObjectInspectorFactory.getStandardStructObjectInspector(
        Arrays.asList("type", "error", "value"), Arrays.asList(text, text, standard(result)));
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) {
    SessionState.setCurrentSessionState(SESSION);
    try {
      return Arrays.asList(type, "", copy(body.apply(arguments[2].get()), result));
    } catch (Exception | DataConstraintViolationError thrown) {
      Throwable cause = thrown;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return Arrays.asList(type, cause.toString(), null);
    }
  }

  @Override
  public String getDisplayString(String[] children) {
    return getStandardDisplayString("hive", children);
  }

  private Body aggregate(ASTNode call, ListObjectInspector rows) throws Exception {
    Operands operands = new Operands(call, rows.getListElementObjectInspector());
    GenericUDAFEvaluator function =
        FunctionRegistry.getGenericUDAFEvaluator(
            call.getChild(0).getText(), operands.inspectors, false, false);
    result =
        function.init(
            GenericUDAFEvaluator.Mode.COMPLETE,
            operands.inspectors.toArray(new ObjectInspector[0]));
    return group -> {
      var buffer = function.getNewAggregationBuffer();
      for (Object row : rows.getList(group)) {
        function.iterate(buffer, operands.of(row));
      }
      return function.terminate(buffer);
    };
  }

  private Body table(ASTNode call, ObjectInspector row) throws Exception {
    Operands operands = new Operands(call, row);
    GenericUDTF function =
        FunctionRegistry.getFunctionInfo(call.getChild(0).getText()).getGenericUDTF();
    ObjectInspector made =
        function.initialize(
            ObjectInspectorFactory.getStandardStructObjectInspector(
                operands.names, operands.inspectors));
    result = ObjectInspectorFactory.getStandardListObjectInspector(standard(made));
    return input -> {
      List<Object> rows = new ArrayList<>();
      function.setCollector(forwarded -> rows.add(copy(forwarded, made)));
      function.process(operands.of(input));
      return rows;
    };
  }

  /** The arguments of an aggregate or a table function. */
  private static final class Operands {
    private final List<ExprNodeEvaluator<?>> evaluators = new ArrayList<>();
    private final List<ObjectInspector> inspectors = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    Operands(ASTNode call, ObjectInspector row) throws Exception {
      for (int i = 1; i < call.getChildCount(); i++) {
        ExprNodeEvaluator<?> evaluator = compile((ASTNode) call.getChild(i), row);
        evaluators.add(evaluator);
        inspectors.add(evaluator.initialize(row));
        names.add("_col" + i);
      }
    }

    Object[] of(Object row) throws Exception {
      Object[] values = new Object[evaluators.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = evaluators.get(i).evaluate(row);
      }
      return values;
    }
  }

  private static ExprNodeEvaluator<?> compile(ASTNode tree, ObjectInspector row) throws Exception {
    RowResolver columns = new RowResolver();
    for (StructField field : ((StructObjectInspector) row).getAllStructFieldRefs()) {
      var fieldType = TypeInfoUtils.getTypeInfoFromObjectInspector(field.getFieldObjectInspector());
      String name = field.getFieldName();
      columns.put("t", name, new ColumnInfo(name, fieldType, "t", false));
    }
    TypeCheckCtx context = new TypeCheckCtx(columns);
    ExprNodeDesc checked = ExprNodeTypeCheck.genExprNode(tree, context).get(tree);
    if (checked == null) {
      throw new IllegalArgumentException(context.getError());
    }
    return ExprNodeEvaluatorFactory.get(checked, CONF);
  }

  private static String text(ObjectInspector constant) {
    return ((ConstantObjectInspector) constant).getWritableConstantValue().toString();
  }

  private static ObjectInspector standard(ObjectInspector inspector) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(
        TypeInfoUtils.getTypeInfoFromObjectInspector(inspector));
  }

  private static Object copy(Object value, ObjectInspector inspector) {
    return ObjectInspectorUtils.copyToStandardObject(
        value, inspector, ObjectInspectorCopyOption.WRITABLE);
  }
}
