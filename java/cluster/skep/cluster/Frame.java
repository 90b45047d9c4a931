package skep.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/** As in cluster/frames.h. */
final class Frame implements Serializable {
  private static final long serialVersionUID = 1;

  static final char SHARED = 'S';
  static final char SECRETS = 'K';
  static final char TASK = 'T';
  static final char BLOCK = 'B';
  static final char GO = 'G';
  static final char RESULT = 'R';
  static final char FAILURE = 'F';
  static final int TRANSIENT = 0;

  final char kind;
  final int tag;
  final byte[] bytes;

  Frame(char kind, int tag, byte[] bytes) {
    this.kind = kind;
    this.tag = tag;
    this.bytes = bytes;
  }

  static Frame failure(String message) {
    return new Frame(FAILURE, TRANSIENT, message.getBytes(UTF_8));
  }

  static Frame read(DataInput in) throws IOException {
    Frame frame = new Frame((char) in.readByte(), in.readInt(), new byte[in.readInt()]);
    in.readFully(frame.bytes);
    return frame;
  }

  void write(DataOutput out) throws IOException {
    out.writeByte(kind);
    out.writeInt(tag);
    out.writeInt(bytes.length);
    out.write(bytes);
  }
}
