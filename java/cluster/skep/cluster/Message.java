package skep.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;

/** A request or a reply: a queue of fields, in which numbers are decimal text. */
final class Message {
  private final Queue<byte[]> fields = new ArrayDeque<>();

  static Message read(DataInputStream in) throws IOException {
    Message message = new Message();
    for (int count = in.readInt(); count > 0; count--) {
      byte[] field = new byte[in.readInt()];
      in.readFully(field);
      message.add(field);
    }
    return message;
  }

  void write(DataOutputStream out) throws IOException {
    out.writeInt(fields.size());
    for (byte[] field : fields) {
      out.writeInt(field.length);
      out.write(field);
    }
    out.flush();
  }

  Message add(byte[] field) {
    fields.add(field);
    return this;
  }

  Message add(Object value) {
    return add(value.toString().getBytes(UTF_8));
  }

  boolean hasMore() {
    return !fields.isEmpty();
  }

  byte[] bytes() {
    return fields.remove();
  }

  String text() {
    return new String(bytes(), UTF_8);
  }

  long number() {
    return Long.parseLong(text());
  }

  int integer() {
    return Math.toIntExact(number());
  }
}
