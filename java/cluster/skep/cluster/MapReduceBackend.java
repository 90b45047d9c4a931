package skep.cluster;

import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Runs each stage as a MapReduce job, with its files in the user's staging folder. It follows a job
 * through YARN alone, so no history server is needed.
 */
public final class MapReduceBackend implements Backend {
  private static final long LOOK_MILLIS = 200;
  private static final int HEAP_MEGABYTES = 384;
  private static final int JVM_MEGABYTES = 512;
  private static final long ABANDONED_MILLIS = TimeUnit.DAYS.toMillis(7);
  /** The shares of a map-only job's progress that come before its tasks, and that are theirs. */
  private static final double SETUP_SHARE = 0.05;

  private static final double TASKS_SHARE = 0.9;

  private final Launch launch;
  private final JobConf conf;
  private final int slots;
  private final YarnClient yarn;
  private final FileSystem files;
  private final Path staging;
  private final Path localBundle;
  private final Map<Integer, StageJob.Source> stages = new HashMap<>();

  /** See Adapter.serve. */
  public static void main(String[] arguments) {
    Adapter.serve(arguments, launch -> new MapReduceBackend(launch));
  }

  private MapReduceBackend(Launch launch) throws IOException, InterruptedException {
    this.launch = launch;
    conf = configure(launch);
    slots = countSlots();
    Cluster cluster = new Cluster(conf);
    try {
      staging = JobSubmissionFiles.getStagingDir(cluster, conf);
    } finally {
      cluster.close();
    }
    files = staging.getFileSystem(conf);
    localBundle = new Path(Bundle.of(launch).toUri());
    yarn = ResourceManager.connect(conf);
    for (FileStatus old : files.listStatus(staging, path -> path.getName().startsWith("skep-"))) {
      if (old.getModificationTime() < System.currentTimeMillis() - ABANDONED_MILLIS
          && !old.getPath().getName().equals(localBundle.getName())) {
        files.delete(old.getPath(), true);
      }
    }
  }

  /** The site's files, then what suits Skep's tasks, then the session's settings. */
  private static JobConf configure(Launch launch) {
    JobConf conf = new JobConf(new YarnConfiguration());
    conf.setLong(MRJobConfig.MAP_MEMORY_MB, launch.taskMegabytes + JVM_MEGABYTES);
    conf.setInt(MRJobConfig.MAP_CPU_VCORES, launch.taskThreads);
    String options = conf.get(MRJobConfig.MAP_JAVA_OPTS, conf.get("mapred.child.java.opts", ""));
    conf.set(MRJobConfig.MAP_JAVA_OPTS, options + " -Xmx" + HEAP_MEGABYTES + "m");
    // A task tells no progress until it ends, so every one would look like a straggler.
    conf.setMapSpeculativeExecution(false);
    launch.settings.forEach(conf::set);
    conf.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    conf.setJar(launch.jar.toString());
    return conf;
  }

  private int countSlots() throws IOException {
    long megabytes = Math.max(conf.getLong(MRJobConfig.MAP_MEMORY_MB, 0), 1);
    long containers = 0;
    for (NodeReport node : ResourceManager.nodes(conf)) {
      Resource size = node.getCapability();
      containers +=
          Math.min(size.getMemorySize() / megabytes, size.getVirtualCores() / launch.taskThreads);
    }
    if (containers == 0) {
      throw new IOException(
          "YARN has no running node with "
              + megabytes
              + " MB and "
              + launch.taskThreads
              + " core(s) for a task; see skep.cluster.task.memory and skep.cluster.task.threads");
    }
    return (int) containers - 1; // The job's master takes one.
  }

  @Override
  public int slots() {
    return slots;
  }

  @Override
  public boolean isAlive() {
    return true;
  }

  @Override
  public void run(Stage stage, Watcher watcher) throws Exception {
    Path folder = new Path(staging, "skep-stage-" + UUID.randomUUID());
    StageJob.Source output = new StageJob.Source(folder, stage.tasks.size());
    stages.put(stage.id, output);
    StageJob.Manifest manifest = new StageJob.Manifest(stage);
    stage.sources().forEach(source -> manifest.sources.put(source, stages.get(source)));
    try (Job job = Job.getInstance(conf)) {
      job.setJobName(job.getJobName().isEmpty() ? stage.name : job.getJobName());
      URI bundle = uploadedBundle().toUri();
      job.addCacheArchive(URI.create(bundle + "#" + StageJob.BUNDLE_LINK));
      StageJob.submit(job, stage, manifest, folder);
      follow(job.getJobID(), stage, folder, watcher);
    }
    if (watcher.isStopped()) {
      return;
    }
    for (FileStatus file :
        files.listStatus(StageJob.blocks(folder), path -> !path.getName().startsWith("_"))) {
      int task = Integer.parseInt(file.getPath().getName());
      BlockFile.Summary summary = summarize(file);
      output.tables[task] = summary.table;
      watcher.report(task, summary.result);
    }
  }

  /** It stays for later jobs and sessions, and YARN keeps it unpacked on the nodes. */
  private Path uploadedBundle() throws IOException {
    Path bundle = files.makeQualified(new Path(staging, localBundle.getName()));
    if (!files.exists(bundle)) {
      Path partial = new Path(staging, "skep-partial-" + UUID.randomUUID());
      files.copyFromLocalFile(localBundle, partial);
      if (!files.rename(partial, bundle)) {
        files.delete(partial, false); // Another session was first.
      }
    }
    return bundle;
  }

  private void follow(JobID job, Stage stage, Path folder, Watcher watcher) throws Exception {
    ApplicationId id =
        ApplicationId.newInstance(Long.parseLong(job.getJtIdentifier()), job.getId());
    FinalApplicationStatus status = FinalApplicationStatus.UNDEFINED;
    try {
      for (long since = System.nanoTime(); !watcher.isStopped(); Thread.sleep(LOOK_MILLIS)) {
        ApplicationReport report = yarn.getApplicationReport(id);
        status = report.getFinalApplicationStatus();
        if (status == FinalApplicationStatus.SUCCEEDED) {
          return;
        } else if (files.exists(StageJob.failure(folder))) {
          watcher.fail(summarize(files.getFileStatus(StageJob.failure(folder))).result);
        } else if (status != FinalApplicationStatus.UNDEFINED) {
          throw new IOException(id + " ended as " + status + ": " + report.getDiagnostics());
        } else if (report.getYarnApplicationState() == YarnApplicationState.RUNNING) {
          since = System.nanoTime();
          double share = (report.getProgress() - SETUP_SHARE) / TASKS_SHARE;
          double done = Math.max(0, Math.min(1, share));
          watcher.progress((int) Math.round(done * stage.tasks.size()));
        } else if (launch.isOverdue(since)) {
          throw new IOException(
              "YARN did not start " + id + " " + launch.withinTimeout() + ": "
                  + report.getDiagnostics());
        }
      }
    } finally {
      if (status == FinalApplicationStatus.UNDEFINED) {
        yarn.killApplication(id);
        files.delete(new Path(staging, job.toString()), true);
      }
    }
  }

  private BlockFile.Summary summarize(FileStatus file) throws IOException {
    try (FSDataInputStream in = files.open(file.getPath())) {
      return new BlockFile.Summary(in, file.getLen());
    }
  }

  @Override
  public void release(int stage) throws IOException {
    StageJob.Source source = stages.remove(stage);
    if (source != null) {
      files.delete(new Path(source.folder), true);
    }
  }

  @Override
  public void close() throws IOException {
    for (StageJob.Source source : stages.values()) {
      files.delete(new Path(source.folder), true);
    }
  }
}
