package skep.bridge;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** Reads, with an InputFormat, those of its splits of a file that start in a range of bytes. */
final class SplitReader implements Service {
  private static final int BATCH_ROWS = 2048;
  private static final int BATCH_BYTES = 16 << 20;

  private final Table table;
  private final RowReader rows; // Null if the SerDe is native.
  private final InputFormat<Object, Writable> format;
  private final int header;
  private final int footer;
  private final Queue<InputSplit> splits = new ArrayDeque<>();
  private final Queue<Writable> heldBack = new ArrayDeque<>();
  private RecordReader<Object, Writable> reader;
  private Object key;
  private Writable value;
  private long recordsRead;
  private long offset;

  @SuppressWarnings("unchecked")
  SplitReader(Input request, boolean withSerDe) throws Exception {
    table = new Table(request);
    rows = withSerDe ? new RowReader(table, request) : null;
    header = Integer.parseInt(table.properties.getProperty("skip.header.line.count", "0"));
    footer = Integer.parseInt(table.properties.getProperty("skip.footer.line.count", "0"));
    String name = request.readString();
    final long begin = request.readLong();
    final long end = request.readLong();
    FileInputFormat.setInputPaths(table.job, new Path(name.replaceAll("[*?\\[\\]{}]", "\\\\$0")));
    table.job.set("mapreduce.map.input.file", name);
    if (header > 0 || footer > 0) {
      table.job.setLong("mapreduce.input.fileinputformat.split.minsize", Long.MAX_VALUE);
    }
    format = (InputFormat<Object, Writable>) table.create("file.inputformat");
    Path path = new Path(name);
    for (InputSplit split : format.getSplits(table.job, 1)) {
      boolean inFile = split instanceof FileSplit && path.equals(((FileSplit) split).getPath());
      long start = inFile ? ((FileSplit) split).getStart() : 0;
      if (start >= begin && start < end) {
        splits.add(split);
      }
    }
  }

  /** Replies with each row's offset in the file, then the columns or else the records. */
  @Override
  public void answer(String operation, Channel channel) throws Exception {
    Output offsets = channel.reply();
    Output records = rows == null ? channel.reply() : null;
    if (rows != null) {
      rows.startBatch(channel);
    }
    long bytes = 0;
    for (int count = 0; count < BATCH_ROWS && bytes < BATCH_BYTES; count++) {
      Writable record = nextRow();
      if (record == null) {
        break;
      }
      offsets.writeLong(offset);
      bytes = rows == null ? Records.write(record, records) : rows.add(record);
    }
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  private Writable nextRow() throws IOException {
    while (nextRecord()) {
      if (++recordsRead <= header) {
        continue;
      }
      if (footer == 0) {
        return value;
      }
      heldBack.add(WritableUtils.clone(value, table.job));
      if (heldBack.size() > footer) {
        return heldBack.remove();
      }
    }
    return null;
  }

  private boolean nextRecord() throws IOException {
    while (reader != null || !splits.isEmpty()) {
      if (reader == null) {
        reader = format.getRecordReader(splits.remove(), table.job, Reporter.NULL);
        key = reader.createKey();
        value = reader.createValue();
        recordsRead = 0;
        heldBack.clear();
      }
      offset = reader.getPos();
      if (reader.next(key, value)) {
        return true;
      }
      close();
    }
    return false;
  }
}
