package skep.bridge;

import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;

/** Decodes the records that Skep has read from a text file or a SequenceFile. */
final class RecordDecoder implements Service {
  private final RowReader rows;
  private final boolean binary;
  private final Text text = new Text();

  RecordDecoder(Input request) throws Exception {
    rows = new RowReader(new Table(request), request);
    binary = request.readBoolean();
  }

  @Override
  public void answer(String operation, Channel channel) throws Exception {
    rows.startBatch(channel);
    for (Input in = channel.field(1); in.hasMore(); ) {
      rows.add(binary ? new BytesWritable(in.readBytes()) : Decoder.fill(text, in));
    }
  }
}
