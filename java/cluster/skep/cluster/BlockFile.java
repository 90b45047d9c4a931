package skep.cluster;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;

/**
 * The output of a MapReduce task. It holds the blocks as they came; an offset and a length for each
 * block, by partition; the table, which says where each partition's entries start and where the
 * last end; the task's result; and the offsets of the table and of the result.
 */
final class BlockFile {
  private static final int TRAILER_BYTES = 2 * Long.BYTES;

  /** Where the table is, and the task's last frame. */
  static final class Summary {
    final long table;
    final Frame result;

    Summary(FSDataInputStream file, long size) throws IOException {
      ByteBuffer trailer = read(file, size - TRAILER_BYTES, size);
      table = trailer.getLong();
      file.seek(trailer.getLong());
      result = Frame.read(file);
    }
  }

  private static final class Entry {
    final int partition;
    final long offset;
    final int length;

    Entry(Frame block, long offset) {
      partition = block.tag;
      this.offset = offset;
      length = block.bytes.length;
    }
  }

  private BlockFile() {}

  /** Writes all that an attempt gives, and returns its last frame. */
  static Frame write(Attempt attempt, int partitions, FSDataOutputStream file) throws IOException {
    List<Entry> entries = new ArrayList<>();
    Frame frame;
    while ((frame = attempt.next()).kind == Frame.BLOCK) {
      entries.add(new Entry(frame, file.getPos()));
      file.write(frame.bytes);
    }
    entries.sort(Comparator.comparingInt(entry -> entry.partition));
    ByteBuffer table = ByteBuffer.allocate((partitions + 1) * Long.BYTES);
    for (int partition = 0, next = 0; partition <= partitions; partition++) {
      table.putLong(file.getPos());
      for (; next < entries.size() && entries.get(next).partition == partition; next++) {
        file.writeLong(entries.get(next).offset);
        file.writeInt(entries.get(next).length);
      }
    }
    long tableOffset = file.getPos();
    file.write(table.array());
    frame.write(file);
    file.writeLong(tableOffset);
    file.writeLong(tableOffset + table.capacity());
    return frame;
  }

  /** Sends the blocks of one read's partitions. */
  static void send(FSDataInputStream file, long table, Task task, int index, Attempt attempt)
      throws IOException {
    Task.Read read = task.reads[index];
    long first = table + (long) read.partitionsBegin * Long.BYTES;
    ByteBuffer starts = read(file, first, table + (read.partitionsEnd + 1L) * Long.BYTES);
    ByteBuffer entries = read(file, starts.getLong(0), starts.getLong(starts.limit() - Long.BYTES));
    while (entries.hasRemaining()) {
      long offset = entries.getLong();
      attempt.sendBlock(index, read(file, offset, offset + entries.getInt()).array());
    }
  }

  private static ByteBuffer read(FSDataInputStream file, long begin, long end) throws IOException {
    byte[] bytes = new byte[Math.toIntExact(end - begin)];
    file.readFully(begin, bytes);
    return ByteBuffer.wrap(bytes);
  }
}
