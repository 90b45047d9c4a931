package skep.bridge;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.Serializer;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputFormat;
import org.apache.hadoop.util.ReflectionUtils;

/** A table's properties, which name its three classes and its columns as Hive's do. */
final class Table {
  final Properties properties = new Properties();
  final JobConf job = Jobs.newJob();

  Table(Input request) {
    request
        .readProperties()
        .forEach(
            (name, value) -> {
              properties.setProperty(name, value);
              job.set(name, value);
            });
  }

  static void checkClass(String role, Class<?> type) {
    Class<?> needed =
        role.equals("SerDe")
            ? Deserializer.class
            : role.equals("input format") ? InputFormat.class : OutputFormat.class;
    if (!needed.isAssignableFrom(type)) {
      throw new Refusal(type.getName() + " does not implement " + needed.getName());
    }
  }

  /** Hive 4 dropped the form with one set of properties, which older SerDes override. */
  static void initialize(Object serde, Configuration job, Properties properties) throws Exception {
    if (serde instanceof AbstractSerDe) {
      ((AbstractSerDe) serde).initialize(job, properties, null);
    }
    Method older = olderInitialize(serde.getClass());
    if (older != null
        && !(serde instanceof AbstractSerDe && olderInitialize(AbstractSerDe.class) != null)) {
      older.setAccessible(true);
      older.invoke(serde, job, properties);
    }
  }

  private static Method olderInitialize(Class<?> type) {
    try {
      return type.getMethod("initialize", Configuration.class, Properties.class);
    } catch (NoSuchMethodException absent) {
      return null;
    }
  }

  Deserializer newDeserializer() throws Exception {
    Object serde = create("serialization.lib");
    initialize(serde, job, properties);
    return (Deserializer) serde;
  }

  Serializer newSerializer() throws Exception {
    Object serde = newDeserializer();
    if (!(serde instanceof Serializer)) {
      throw new Refusal(serde.getClass().getName() + " can only read");
    }
    return (Serializer) serde;
  }

  /** An instance of the class that a property names. */
  Object create(String property) {
    return ReflectionUtils.newInstance(Session.load(properties.getProperty(property)), job);
  }

  boolean isCompressed() {
    return job.getBoolean("hive.exec.compress.output", false);
  }

  /** Text is the one format whose readers tell compression by the name. */
  String fileExtension() {
    if (!isCompressed()
        || !(create("file.outputformat") instanceof HiveIgnoreKeyTextOutputFormat)) {
      return "";
    }
    return ReflectionUtils.newInstance(
            FileOutputFormat.getOutputCompressorClass(job, DefaultCodec.class), job)
        .getDefaultExtension();
  }

  /** Writes the columns that the SerDe gives: a struct type, then a comment for each. */
  void writeColumns(Output out) throws Exception {
    StructObjectInspector row = (StructObjectInspector) newDeserializer().getObjectInspector();
    Types.write(Types.of(row), out);
    List<? extends StructField> fields = row.getAllStructFieldRefs();
    for (StructField field : fields) {
      out.writeString(field.getFieldComment() == null ? "" : field.getFieldComment());
    }
  }
}
