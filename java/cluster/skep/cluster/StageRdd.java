package skep.cluster;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.Dependency;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.util.TaskCompletionListener;
import scala.Enumeration;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.collection.immutable.List;
import scala.collection.immutable.Nil$;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * A stage's blocks, keyed by partition.
 *
 * <p>One class serves Scala 2.12 and 2.13, whose `Seq` are different types. So it calls nothing of
 * Spark's that takes or returns one, and its overrides return 2.13's, for which javac adds bridges
 * that return 2.12's.
 */
final class StageRdd extends RDD<Tuple2<Integer, byte[]>> {
  private static final long serialVersionUID = 1;
  /** Up to this much rides in the stage's own broadcast, which each task decodes anew. */
  private static final long MOST_INLINE_BYTES = 256 << 10;

  private static File home;

  private final transient java.util.List<Task> tasks;
  private final transient ShuffleDependency<Integer, byte[], byte[]> shuffle;
  private final HashMap<Integer, ShuffleDependency<Integer, byte[], byte[]>> sources =
      new HashMap<>();
  private final boolean repeatable;
  private final Outcomes outcomes;
  private final String bundleName;
  /** The shared frames and then the secrets, in one of these two. */
  private final byte[][] inline;

  private final Broadcast<byte[][]> broadcast;

  StageRdd(
      SparkContext spark,
      Stage stage,
      Map<Integer, StageRdd> earlier,
      Outcomes outcomes,
      String bundleName) {
    super(spark.emptyRDD(tag(Object.class)), tag(Tuple2.class));
    tasks = stage.tasks;
    repeatable = stage.repeatable;
    this.outcomes = outcomes;
    this.bundleName = bundleName;
    stage.sources().forEach(source -> sources.put(source, earlier.get(source).shuffle));

    byte[][] frames = Arrays.copyOf(stage.shared, stage.shared.length + 1);
    frames[stage.shared.length] = stage.secrets;
    // Only a broadcast of its own can be destroyed when the stage is released.
    boolean isInline =
        stage.secrets.length == 0
            && Arrays.stream(frames).mapToLong(bytes -> bytes.length).sum() <= MOST_INLINE_BYTES;
    inline = isInline ? frames : null;
    broadcast = isInline ? null : spark.broadcast(frames, tag(byte[][].class));

    // A stage that writes no blocks is a map stage too, which Spark can start over.
    shuffle =
        new ShuffleDependency<>(
            this,
            new HashPartitioner(Math.max(stage.partitions, 1)),
            new BlockSerializer(),
            Option.empty(),
            Option.empty(),
            false,
            new ShuffleWriteProcessor(),
            tag(Integer.class),
            tag(byte[].class),
            tag(byte[].class));
  }

  ShuffleDependency<Integer, byte[], byte[]> shuffle() {
    return shuffle;
  }

  /** Whether Spark runs all the tasks again once blocks are lost, which voids their results. */
  boolean mayStartOver() {
    return outputDeterministicLevel().equals(DeterministicLevel.INDETERMINATE());
  }

  void release() {
    if (broadcast != null) {
      broadcast.destroy();
    }
    if (context().cleaner().isDefined()) {
      context().cleaner().get().doCleanupShuffle(shuffle.shuffleId(), false);
    }
  }

  @Override
  public Partition[] getPartitions() {
    return tasks.stream().map(TaskPartition::new).toArray(Partition[]::new);
  }

  @Override
  public Seq<Dependency<?>> getDependencies() {
    return StageRdd.<Dependency<?>>seq(sources.values());
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    Task task = ((TaskPartition) partition).task;
    return seq(Arrays.asList(task.hosts(context().hadoopConfiguration())));
  }

  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    return repeatable ? super.getOutputDeterministicLevel() : DeterministicLevel.INDETERMINATE();
  }

  @Override
  public Iterator<Tuple2<Integer, byte[]>> compute(Partition partition, TaskContext context) {
    try {
      File scratch = SparkEnv.get().blockManager().diskBlockManager().localDirs()[0];
      Attempt attempt = new Attempt(unpack(bundleName), scratch, () -> !context.isInterrupted());
      context.addTaskCompletionListener((TaskCompletionListener) ignored -> attempt.close());
      feed(attempt, ((TaskPartition) partition).task, context);
      return JavaConverters.asScalaIterator(new Blocks(attempt));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private void feed(Attempt attempt, Task task, TaskContext context) throws IOException {
    byte[][] frames = inline != null ? inline : broadcast.value();
    attempt.begin(Arrays.copyOf(frames, frames.length - 1), frames[frames.length - 1], task);
    for (int i = 0; i < task.reads.length; i++) {
      Task.Read read = task.reads[i];
      if (read.tasksBegin == read.tasksEnd || read.partitionsBegin == read.partitionsEnd) {
        continue;
      }
      ShuffleReader<Integer, byte[]> reader =
          SparkEnv.get()
              .shuffleManager()
              .getReader(
                  sources.get(read.stage).shuffleHandle(),
                  read.tasksBegin,
                  read.tasksEnd,
                  read.partitionsBegin,
                  read.partitionsEnd,
                  context,
                  context.taskMetrics().createTempShuffleReadMetrics());
      for (Iterator<Product2<Integer, byte[]>> blocks = reader.read(); blocks.hasNext(); ) {
        attempt.sendBlock(i, blocks.next()._2());
      }
    }
    attempt.go();
  }

  /** Once on each executor. SparkContext.addArchive would unpack it on the driver too. */
  private static synchronized File unpack(String bundleName) throws IOException {
    if (home == null) {
      File folder = new File(SparkFiles.getRootDirectory(), "skep").getAbsoluteFile();
      FileUtil.unZip(new File(SparkFiles.get(bundleName)), folder);
      new File(folder, Bundle.PROGRAM).setExecutable(true);
      home = folder;
    }
    return home;
  }

  private static <T> ClassTag<T> tag(Class<?> type) {
    return ClassTag.apply(type);
  }

  @SuppressWarnings("unchecked")
  private static <T> Seq<T> seq(Collection<? extends T> items) {
    List<T> list = (List<T>) (Object) Nil$.MODULE$;
    for (T item : items) {
      list = new scala.collection.immutable.$colon$colon<>(item, list);
    }
    return list;
  }

  private static final class TaskPartition implements Partition {
    private static final long serialVersionUID = 1;

    final Task task;

    TaskPartition(Task task) {
      this.task = task;
    }

    @Override
    public int index() {
      return task.number;
    }
  }

  /** What a task writes. Its last frame goes to the driver. */
  private final class Blocks implements java.util.Iterator<Tuple2<Integer, byte[]>> {
    private final Attempt attempt;
    private Frame frame;

    Blocks(Attempt attempt) {
      this.attempt = attempt;
      advance();
    }

    private void advance() {
      try {
        frame = attempt.next();
      } catch (IOException e) {
        throw new UncheckedIOException(e.getMessage(), e);
      }
      if (!hasNext()) {
        outcomes.add(frame);
      }
    }

    @Override
    public boolean hasNext() {
      return frame.kind == Frame.BLOCK;
    }

    @Override
    public Tuple2<Integer, byte[]> next() {
      Tuple2<Integer, byte[]> block = new Tuple2<>(frame.tag, frame.bytes);
      advance();
      return block;
    }
  }
}
