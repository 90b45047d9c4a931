package skep.bridge;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.Reporter;

/** Writes one local file with an OutputFormat. Skep copies it into the table. */
final class FileWriter implements Service {
  private final RowWriter rows; // Null if the SerDe is native.
  private final Records records;
  private RecordWriter writer;

  FileWriter(Input request, boolean withSerDe) throws Exception {
    Table table = new Table(request);
    rows = withSerDe ? new RowWriter(table, request) : null;
    records = withSerDe ? null : new Records(request.readBoolean());
    Object format = table.create("file.outputformat");
    if (!(format instanceof HiveOutputFormat)) {
      throw new Refusal(format.getClass().getName() + " must implement HiveOutputFormat to write");
    }
    FileOutputFormat.setCompressOutput(table.job, table.isCompressed());
    writer =
        ((HiveOutputFormat<?, ?>) format)
            .getHiveRecordWriter(
                table.job,
                new Path(request.readString()),
                withSerDe ? rows.serde.getSerializedClass() : records.type(),
                table.isCompressed(),
                table.properties,
                Reporter.NULL);
  }

  @Override
  public void answer(String operation, Channel channel) throws Exception {
    if (operation.equals("finish")) {
      end(false);
      return;
    }
    for (Input[] columns = channel.fieldsFrom(1); columns[0].hasMore(); ) {
      Writable record = rows == null ? records.read(columns[0]) : rows.next(columns);
      if (record != null) {
        writer.write(record);
      }
    }
  }

  @Override
  public void close() throws IOException {
    if (writer != null) {
      end(true);
    }
  }

  private void end(boolean abort) throws IOException {
    RecordWriter ending = writer;
    writer = null;
    ending.close(abort);
  }
}
