package skep.cluster;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;

/**
 * Carries the last frame of each task that ended well in Spark's eyes, since a map task returns
 * nothing. Spark merges it before the task's blocks can be read. A final failure travels this way
 * too, so that Spark does not try again.
 */
final class Outcomes extends AccumulatorV2<Frame, Frame> {
  private static final long serialVersionUID = 1;

  // In a task.
  private Frame frame;
  private int task;
  private int stageAttempt;

  // On the driver.
  private final transient Map<Integer, Outcomes> latest = new HashMap<>();
  private final transient BitSet finished = new BitSet();
  private transient Consumer<Frame> onFailure;

  private Outcomes() {}

  Outcomes(SparkContext spark, Consumer<Frame> onFailure) {
    this.onFailure = onFailure;
    spark.register(this);
  }

  synchronized int finishedTasks() {
    return finished.cardinality();
  }

  synchronized void handTo(Watcher watcher) {
    latest.forEach((number, outcome) -> watcher.report(number, outcome.frame));
    latest.clear();
  }

  @Override
  public void add(Frame last) {
    task = TaskContext.get().partitionId();
    stageAttempt = TaskContext.get().stageAttemptNumber();
    frame = last;
  }

  @Override
  public synchronized void merge(AccumulatorV2<Frame, Frame> other) {
    Outcomes outcome = (Outcomes) other;
    if (outcome.isZero()) {
      return;
    }
    if (outcome.frame.kind == Frame.FAILURE) {
      onFailure.accept(outcome.frame);
      return;
    }
    finished.set(outcome.task);
    latest.merge(outcome.task, outcome, (a, b) -> a.stageAttempt > b.stageAttempt ? a : b);
  }

  @Override
  public boolean isZero() {
    return frame == null;
  }

  @Override
  public Outcomes copy() {
    Outcomes copy = new Outcomes();
    copy.frame = frame;
    copy.task = task;
    copy.stageAttempt = stageAttempt;
    return copy;
  }

  @Override
  public void reset() {
    frame = null;
  }

  @Override
  public Frame value() {
    return frame;
  }
}
