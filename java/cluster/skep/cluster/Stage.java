package skep.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** As in cluster/runner.h. */
final class Stage {
  final int id;
  final String name;
  final int partitions;
  final boolean repeatable;
  final byte[] secrets;
  final byte[][] shared;
  final List<Task> tasks = new ArrayList<>();

  Stage(Message request) {
    id = request.integer();
    name = request.text();
    partitions = request.integer();
    repeatable = request.integer() != 0;
    secrets = request.bytes();
    shared = new byte[request.integer()][];
    for (int i = 0; i < shared.length; i++) {
      shared[i] = request.bytes();
    }
    while (request.hasMore()) {
      tasks.add(new Task(tasks.size(), request));
    }
  }

  /** The stages whose blocks it reads. */
  Set<Integer> sources() {
    Set<Integer> sources = new TreeSet<>();
    for (Task task : tasks) {
      for (Task.Read read : task.reads) {
        sources.add(read.stage);
      }
    }
    return sources;
  }
}
