package skep.cluster;

import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.Path;

/** As in cluster/runner.h. */
final class Task implements Serializable {
  private static final long serialVersionUID = 1;

  /** Each range is from its begin up to, but without, its end. */
  static final class Read implements Serializable {
    private static final long serialVersionUID = 1;

    final int stage;
    final int partitionsBegin;
    final int partitionsEnd;
    final int tasksBegin;
    final int tasksEnd;

    Read(Message request) {
      stage = request.integer();
      partitionsBegin = request.integer();
      partitionsEnd = request.integer();
      tasksBegin = request.integer();
      tasksEnd = request.integer();
    }
  }

  final int number;
  final byte[] description;
  final Read[] reads;
  final long length;
  private final String path;
  private final long offset;

  Task(int number, Message request) {
    this.number = number;
    description = request.bytes();
    path = request.text();
    offset = request.number();
    length = request.number();
    reads = new Read[request.integer()];
    for (int i = 0; i < reads.length; i++) {
      reads[i] = new Read(request);
    }
  }

  /** Those that hold the middle of its largest split. */
  String[] hosts(Configuration hadoop) {
    if (path.startsWith("hdfs:") || path.startsWith("viewfs:")) {
      try {
        Path file = new Path(path);
        BlockLocation[] blocks =
            file.getFileSystem(hadoop).getFileBlockLocations(file, offset + length / 2, 1);
        if (blocks.length > 0) {
          return blocks[0].getHosts();
        }
      } catch (IOException | IllegalArgumentException e) {
        // It is only a hint. If the file cannot be read, the task will say so.
        System.err.println("Cannot locate " + path + ": " + e);
      }
    }
    return new String[0];
  }
}
