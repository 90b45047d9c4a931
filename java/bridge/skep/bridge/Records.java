package skep.bridge;

import org.apache.hadoop.io.BinaryComparable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Records that pass between a Java class and a native one, as their bytes. */
final class Records {
  private final boolean binary;
  private final Text text = new Text();

  Records(boolean binary) {
    this.binary = binary;
  }

  Class<? extends Writable> type() {
    return binary ? BytesWritable.class : Text.class;
  }

  Writable read(Input in) {
    return binary ? new BytesWritable(in.readBytes()) : Decoder.fill(text, in);
  }

  /** Returns the size of {@code out}. */
  static int write(Writable record, Output out) {
    if (!(record instanceof BinaryComparable)) {
      throw new Refusal("A record must be Text or BytesWritable, not " + record.getClass());
    }
    Encoder.writeBytes(record, out);
    return out.size();
  }
}
