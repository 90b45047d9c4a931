package skep.cluster;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What an application is started with. */
final class Launch {
  /** For the Java process through which a task reads HDFS or calls a user's classes. */
  private static final long HELPER_MEGABYTES = 512;

  final Path jar;
  final Path program;
  final Path bundleFolder;
  final long taskMegabytes;
  final int taskThreads;
  final long timeoutMillis;
  final List<Path> hiveJars = new ArrayList<>();
  final Map<String, String> settings = new TreeMap<>();

  Launch(Message request) {
    jar = Paths.get(request.text());
    program = Paths.get(request.text());
    bundleFolder = Paths.get(request.text());
    taskMegabytes = (request.number() >> 20) + HELPER_MEGABYTES;
    taskThreads = request.integer();
    timeoutMillis = request.number();
    for (int count = request.integer(); count > 0; count--) {
      hiveJars.add(Paths.get(request.text()));
    }
    while (request.hasMore()) {
      settings.put(request.text(), request.text());
    }
  }

  boolean isOverdue(long sinceNanos) {
    return (System.nanoTime() - sinceNanos) / 1_000_000 > timeoutMillis;
  }

  /** Ends a sentence about what did not happen. */
  String withinTimeout() {
    return "within " + timeoutMillis / 1000 + " s (skep.cluster.wait.timeout)";
  }
}
