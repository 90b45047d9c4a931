package sample;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.SerDeStats;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.thrift.test.IntString;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LineRecordReader;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import org.apache.hadoop.util.Progressable;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;

/** Home-made formats, written for Hive 2. */
final class Formats {
  private static final byte[] END = {'#', '#'};

  /** The one column is the record. */
  abstract static class Whole extends AbstractSerDe {
    private ObjectInspector row;

    abstract ObjectInspector column();

    @Override
    public void initialize(Configuration configuration, Properties table) {
      row =
          ObjectInspectorFactory.getStandardStructObjectInspector(
              Collections.singletonList("record"), Collections.singletonList(column()));
    }

    @Override
    public ObjectInspector getObjectInspector() {
      return row;
    }

    @Override
    public Object deserialize(Writable record) {
      return Arrays.asList(record);
    }

    @Override
    public Writable serialize(Object value, ObjectInspector type) {
      return (Writable) ((StructObjectInspector) type).getStructFieldsDataAsList(value).get(0);
    }

    @Override
    public SerDeStats getSerDeStats() {
      return null;
    }
  }

  static final class Bytes extends Whole {
    @Override
    ObjectInspector column() {
      return PrimitiveObjectInspectorFactory.writableBinaryObjectInspector;
    }

    @Override
    public Class<? extends Writable> getSerializedClass() {
      return BytesWritable.class;
    }
  }

  /** Its records are neither text nor bytes. */
  static final class Longs extends Whole {
    @Override
    ObjectInspector column() {
      return PrimitiveObjectInspectorFactory.writableLongObjectInspector;
    }

    @Override
    public Class<? extends Writable> getSerializedClass() {
      return LongWritable.class;
    }
  }

  static final class Delimited extends LazySimpleSerDe {
    Delimited() throws SerDeException {}
  }

  public static final class ToThrift extends UDF {
    public byte[] evaluate(int number, String text) throws TException {
      return new TSerializer().serialize(new IntString(number, text, -number));
    }
  }

  /** Records that end with ##. */
  static final class Input extends TextInputFormat {
    @Override
    public RecordReader<LongWritable, Text> getRecordReader(
        InputSplit split, JobConf job, Reporter reporter) throws IOException {
      return new LineRecordReader(job, (FileSplit) split, END);
    }
  }

  static final class Output extends HiveIgnoreKeyTextOutputFormat<LongWritable, Text> {
    @Override
    public FileSinkOperator.RecordWriter getHiveRecordWriter(
        JobConf job,
        Path path,
        Class<? extends Writable> records,
        boolean compressed,
        Properties table,
        Progressable progress)
        throws IOException {
      OutputStream out = path.getFileSystem(job).create(path);
      return new FileSinkOperator.RecordWriter() {
        @Override
        public void write(Writable record) throws IOException {
          out.write(((Text) record).copyBytes());
          out.write(END);
        }

        @Override
        public void close(boolean abort) throws IOException {
          out.close();
        }
      };
    }
  }
}
