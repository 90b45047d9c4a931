package skep.cluster;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.deploy.SparkHadoopUtil;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import scala.concurrent.Await;
import scala.concurrent.duration.Duration;

/** Runs each stage as the map side of a Spark shuffle. It is started by spark-submit. */
public final class SparkBackend implements Backend {
  private static final int CONNECT_MILLIS = 10_000;
  private static final long LOOK_MILLIS = 50;
  /** Executors that were asked for together arrive within about this long of each other. */
  private static final long GATHER_MILLIS = 500;
  private static final long JVM_OVERHEAD_MEGABYTES = 384;
  /** What to plan for when Spark adds executors as tasks queue, and has no lower limit set. */
  private static final int DYNAMIC_EXECUTORS = 64;

  private final Launch launch;
  private final SparkContext spark;
  private final String bundleName;
  private final int dynamicSlots;
  private final RunningTasks runningTasks = new RunningTasks();
  private final Map<Integer, StageRdd> stages = new HashMap<>();
  private volatile Watcher current;

  /** See Adapter.serve. */
  public static void main(String[] arguments) {
    Adapter.serve(arguments, SparkBackend::new);
  }

  private SparkBackend(Launch launch) throws IOException, InterruptedException {
    this.launch = launch;
    SparkConf conf = configure(launch);
    checkReachable(conf);
    Path bundle = Bundle.of(launch);
    bundleName = bundle.getFileName().toString();
    spark = new SparkContext(conf);
    spark.addFile(bundle.toUri().toString());
    spark.addSparkListener(runningTasks);
    int executors = conf.getInt("spark.dynamicAllocation.maxExecutors", DYNAMIC_EXECUTORS);
    boolean isDynamic = conf.getBoolean("spark.dynamicAllocation.enabled", false);
    dynamicSlots = isDynamic ? Math.min(executors, DYNAMIC_EXECUTORS) * slotsEach(conf) : 0;
    awaitExecutors();
  }

  private static SparkConf configure(Launch launch) {
    SparkConf conf = new SparkConf();
    launch.settings.forEach(conf::set);
    conf.setIfMissing("spark.task.cpus", Integer.toString(launch.taskThreads));
    if (conf.get("spark.master").matches("yarn|k8s:.*")) {
      conf.setIfMissing("spark.executor.cores", conf.get("spark.task.cpus"));
      long overhead = JVM_OVERHEAD_MEGABYTES + slotsEach(conf) * launch.taskMegabytes;
      conf.setIfMissing("spark.executor.memoryOverhead", overhead + "m");
    }
    conf.setIfMissing("spark.log.level", "WARN");
    conf.setIfMissing("spark.executor.syncLogLevel.enabled", "true");
    // Blocks are compressed already.
    conf.setIfMissing("spark.shuffle.compress", "false");
    conf.setIfMissing("spark.shuffle.spill.compress", "false");
    conf.setIfMissing("spark.broadcast.compress", "false");
    // Old scripts set this, and Skep's classes are not registered.
    return conf.set("spark.kryo.registrationRequired", "false");
  }

  private static int slotsEach(SparkConf conf) {
    return Math.max(conf.getInt("spark.executor.cores", 1) / conf.getInt("spark.task.cpus", 1), 1);
  }

  /** Spark itself would try for a minute or more. */
  private static void checkReachable(SparkConf conf) throws IOException {
    String master = conf.get("spark.master");
    if (master.equals("yarn")) {
      ResourceManager.nodes(SparkHadoopUtil.get().newConfiguration(conf));
    } else if (master.startsWith("spark://")) {
      StringBuilder reasons = new StringBuilder("no Spark master answers");
      for (String address : master.substring("spark://".length()).split(",")) {
        URI uri = URI.create("spark://" + address);
        if (uri.getHost() == null || uri.getPort() < 0) {
          throw new IOException("a Spark master's URL has the form spark://HOST:PORT");
        }
        try (Socket socket = new Socket()) {
          socket.connect(new InetSocketAddress(uri.getHost(), uri.getPort()), CONNECT_MILLIS);
          return;
        } catch (IOException e) {
          reasons.append("; ").append(address).append(": ").append(e);
        }
      }
      throw new IOException(reasons.toString());
    }
  }

  /** The first statement is planned for the slots that there are by then. */
  private void awaitExecutors() throws IOException, InterruptedException {
    for (long since = System.nanoTime(); slots() == 0; Thread.sleep(LOOK_MILLIS)) {
      checkWait(since);
    }
    for (int seen = 0; dynamicSlots == 0 && seen < slots(); Thread.sleep(GATHER_MILLIS)) {
      seen = slots();
    }
  }

  private void checkWait(long since) throws IOException {
    if (!isAlive()) {
      throw new IOException("the Spark application was stopped; see the cluster's log");
    }
    if (launch.isOverdue(since)) {
      throw new IOException(
          "Spark gave no executor "
              + launch.withinTimeout()
              + "; check that a node has spark.executor.memory and spark.executor.cores free");
    }
  }

  private int grantedSlots() {
    return spark.maxNumConcurrentTasks(spark.resourceProfileManager().defaultResourceProfile());
  }

  @Override
  public int slots() {
    return Math.max(grantedSlots(), dynamicSlots);
  }

  @Override
  public boolean isAlive() {
    return !spark.isStopped();
  }

  @Override
  public void run(Stage stage, Watcher watcher) throws Exception {
    current = watcher;
    spark.setCallSite(stage.name);
    // One request then fetches a range of partitions.
    spark.setLocalProperty("__fetch_continuous_blocks_in_batch_enabled", "true");
    Outcomes outcomes = new Outcomes(spark, failure -> current.fail(failure));
    StageRdd rdd = new StageRdd(spark, stage, stages, outcomes, bundleName);
    stages.put(stage.id, rdd);
    SimpleFutureAction<?> job = spark.submitMapStage(rdd.shuffle());
    try {
      for (long since = System.nanoTime(); !watcher.isStopped() && !awaitBriefly(job); ) {
        watcher.progress(outcomes.finishedTasks());
        if (!rdd.mayStartOver()) {
          outcomes.handTo(watcher);
        }
        since = grantedSlots() > 0 ? System.nanoTime() : since;
        checkWait(since);
      }
      if (!watcher.isStopped()) {
        job.get();
        outcomes.handTo(watcher);
      }
    } finally {
      if (!job.isCompleted()) {
        job.cancel();
      }
      runningTasks.awaitNone();
    }
  }

  private static boolean awaitBriefly(SimpleFutureAction<?> job) throws InterruptedException {
    try {
      Await.ready(job, Duration.create(LOOK_MILLIS, TimeUnit.MILLISECONDS));
      return true;
    } catch (TimeoutException e) {
      return false;
    }
  }

  @Override
  public void release(int stage) {
    StageRdd rdd = stages.remove(stage);
    if (rdd != null && isAlive()) {
      rdd.release();
    }
  }

  @Override
  public void close() {
    spark.stop();
  }

  /** Attempts that were killed must have stopped writing before the driver tidies up. */
  private static final class RunningTasks extends SparkListener {
    private static final long MOST_WAIT_MILLIS = 5_000;

    private final Set<Long> ids = new HashSet<>();

    @Override
    public synchronized void onTaskStart(SparkListenerTaskStart event) {
      ids.add(event.taskInfo().taskId());
    }

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
      ids.remove(event.taskInfo().taskId());
      notifyAll();
    }

    synchronized void awaitNone() throws InterruptedException {
      long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(MOST_WAIT_MILLIS);
      while (!ids.isEmpty() && System.nanoTime() < end) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
      ids.clear();
    }
  }
}
