package skep.cluster;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Queue;

/** Holds the news of a running stage until the driver asks for it. Thread-safe. */
final class Watcher {
  private static final long POLL_MILLIS = 50;

  private final BitSet answered = new BitSet();
  private final Queue<Frame> results = new ArrayDeque<>();
  private int finishedTasks;
  private Frame failure;
  private boolean ended;

  /** Takes a Result frame, of which the first for each task counts, or a final Failure frame. */
  synchronized void report(int task, Frame outcome) {
    if (outcome.kind == Frame.FAILURE) {
      fail(outcome);
    } else if (!answered.get(task)) {
      answered.set(task);
      results.add(new Frame(Frame.RESULT, task, outcome.bytes));
    }
  }

  synchronized void progress(int finished) {
    finishedTasks = finished;
  }

  /** Stops the stage. The first reason is kept. */
  synchronized void fail(Frame reason) {
    if (failure == null) {
      failure = reason;
    }
  }

  synchronized boolean isStopped() {
    return failure != null;
  }

  synchronized void end() {
    ended = true;
    notifyAll();
  }

  /** The state, the count of finished tasks, a failure's tag and text, then tasks and results. */
  synchronized void poll(Message reply) throws InterruptedException {
    if (!ended) {
      wait(POLL_MILLIS);
    }
    reply.add(!ended ? "running" : failure == null ? "succeeded" : "failed").add(finishedTasks);
    Frame reason = failure == null ? Frame.failure("") : failure;
    reply.add(reason.tag).add(reason.bytes);
    for (Frame result; (result = results.poll()) != null; ) {
      reply.add(result.tag).add(result.bytes);
    }
  }
}
