package skep.bridge;

import org.apache.hadoop.hive.serde2.Serializer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Makes the records that Skep writes to a text file or a SequenceFile. */
final class RecordEncoder implements Service {
  private final RowWriter rows;

  /** Replies with whether the records are not text. */
  RecordEncoder(Input request, Output reply) throws Exception {
    rows = new RowWriter(new Table(request), request);
    reply.writeBoolean(rows.serde.getSerializedClass() == BytesWritable.class);
  }

  /** Whether a SerDe's records are of a class that Skep's own writers store. */
  static boolean suits(Serializer serde) {
    Class<?> record = serde.getSerializedClass();
    return record == null || record == Text.class || record == BytesWritable.class;
  }

  @Override
  public void answer(String operation, Channel channel) throws Exception {
    Input[] columns = channel.fieldsFrom(1);
    Output out = channel.reply();
    while (columns[0].hasMore()) {
      Writable record = rows.next(columns);
      if (record != null) {
        Records.write(record, out);
      }
    }
  }
}
