package skep.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One thread's pipes, with the request that it is answering. A message is a count of fields, each a
 * length and its bytes. The pipes are streams, since an interrupt would close an NIO channel.
 */
final class Channel {
  /** A stream copies through native memory of the size asked for, which is mapped when large. */
  private static final int LARGEST_READ = 120 << 10;

  private final InputStream requests;
  private final OutputStream replies;
  private byte[] received = new byte[1 << 10];
  private int size;
  private final List<Input> fields = new ArrayList<>();
  private final List<Output> outputs = new ArrayList<>();
  private int outputsUsed;
  private final Output message = new Output();

  Channel(InputStream requests, OutputStream replies) {
    this.requests = requests;
    this.replies = replies;
  }

  /** Waits for a request, and starts a reply that says all is well. False at the end. */
  boolean receive() throws IOException {
    size = 0;
    if (!fill(4)) {
      return false;
    }
    int[] ends = new int[ByteBuffer.wrap(received).getInt(0) + 1];
    ends[0] = 4;
    for (int i = 1; i < ends.length; i++) {
      if (!fill(ends[i - 1] + 4)) {
        return false;
      }
      ends[i] = ends[i - 1] + 4 + ByteBuffer.wrap(received).getInt(ends[i - 1]);
    }
    if (!fill(ends[ends.length - 1])) {
      return false;
    }
    fields.clear();
    for (int i = 1; i < ends.length; i++) {
      fields.add(new Input(received, ends[i - 1] + 4, ends[i]));
    }
    outputsUsed = 0;
    reply();
    return true;
  }

  private boolean fill(int wanted) throws IOException {
    if (wanted > received.length) {
      received = Arrays.copyOf(received, Output.grownSize(wanted));
    }
    while (size < wanted) {
      int count = requests.read(received, size, Math.min(received.length - size, LARGEST_READ));
      if (count < 0) {
        return false;
      }
      size += count;
    }
    return true;
  }

  Input field(int index) {
    return fields.get(index);
  }

  /** The fields from {@code first} on. */
  Input[] fieldsFrom(int first) {
    return fields.subList(first, fields.size()).toArray(new Input[0]);
  }

  /** Adds a field to the reply. */
  Output reply() {
    if (outputsUsed == outputs.size()) {
      outputs.add(new Output());
    }
    Output field = outputs.get(outputsUsed++);
    field.clear();
    return field;
  }

  /** Replaces the reply. After a fatal failure this process is not to be used again. */
  void fail(String description, boolean fatal) {
    outputs.clear();
    outputsUsed = 0;
    Output failure = reply();
    failure.writeString(description);
    failure.writeBoolean(fatal);
  }

  void send() throws IOException {
    message.clear();
    message.writeInt(Integer.reverseBytes(outputsUsed));
    for (Output field : outputs.subList(0, outputsUsed)) {
      message.writeInt(Integer.reverseBytes(field.size()));
      message.append(field.array(), 0, field.size());
    }
    replies.write(message.array(), 0, message.size());
  }
}
