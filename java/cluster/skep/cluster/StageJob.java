package skep.cluster;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/**
 * A stage as a map-only job. Its folder holds `manifest`, a BlockFile for each task in `blocks`,
 * and `failure` if a task gave a final one. The output committer chooses among attempts.
 */
final class StageJob {
  static final String BUNDLE_LINK = "skep";
  private static final Text SECRETS = new Text("skep.secrets");

  /** The job that this thread is submitting asks for them. */
  private static final ThreadLocal<List<InputSplit>> SPLITS = new ThreadLocal<>();

  /** A finished stage. */
  static final class Source implements Serializable {
    private static final long serialVersionUID = 1;

    final String folder;
    /** Where each task's file has its table. */
    final long[] tables;

    Source(Path folder, int tasks) {
      this.folder = folder.toString();
      tables = new long[tasks];
    }
  }

  /** What the tasks share. */
  static final class Manifest implements Serializable {
    private static final long serialVersionUID = 1;

    final HashMap<Integer, Source> sources = new HashMap<>();
    private final byte[][] shared;
    private final int partitions;
    private final boolean hasSecrets;

    Manifest(Stage stage) {
      shared = stage.shared;
      partitions = stage.partitions;
      hasSecrets = stage.secrets.length > 0;
    }
  }

  private StageJob() {}

  static Path blocks(Path folder) {
    return new Path(folder, "blocks");
  }

  static Path failure(Path folder) {
    return new Path(folder, "failure");
  }

  static void submit(Job job, Stage stage, Manifest manifest, Path folder) throws Exception {
    FileSystem files = folder.getFileSystem(job.getConfiguration());
    try (OutputStream out = files.create(new Path(folder, "manifest"))) {
      writeObject(manifest, out);
    }
    // Credentials, unlike settings, are kept out of the job's files and its history.
    if (manifest.hasSecrets) {
      job.getCredentials().addSecretKey(SECRETS, stage.secrets);
    }
    job.setInputFormatClass(Tasks.class);
    job.setMapperClass(Runner.class);
    job.setNumReduceTasks(0);
    job.setOutputFormatClass(Output.class);
    FileOutputFormat.setOutputPath(job, blocks(folder));
    job.getConfiguration().setInt(FileOutputCommitter.FILEOUTPUTCOMMITTER_ALGORITHM_VERSION, 1);
    List<InputSplit> splits = new ArrayList<>();
    stage.tasks.forEach(task -> splits.add(new Split(task, task.hosts(job.getConfiguration()))));
    SPLITS.set(splits);
    try {
      job.submit();
    } finally {
      SPLITS.remove();
    }
  }

  private static void writeObject(Object value, OutputStream out) throws IOException {
    ObjectOutputStream objects = new ObjectOutputStream(out);
    objects.writeObject(value);
    objects.flush();
  }

  private static Object readObject(InputStream in) throws IOException {
    try {
      return new ObjectInputStream(in).readObject();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private static final class Runner extends Mapper<Void, Void, Void, Void> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Path folder = FileOutputFormat.getOutputPath(context).getParent();
      FileSystem files = folder.getFileSystem(context.getConfiguration());
      Task task = ((Split) context.getInputSplit()).task;
      Manifest manifest;
      try (InputStream in = files.open(new Path(folder, "manifest"))) {
        manifest = (Manifest) readObject(in);
      }
      byte[] secrets =
          manifest.hasSecrets ? context.getCredentials().getSecretKey(SECRETS) : new byte[0];
      Path own = new Path(FileOutputFormat.getWorkOutputPath(context), "" + task.number);
      Frame last;
      try (Attempt attempt = newAttempt(context);
          FSDataOutputStream out = files.create(own)) {
        attempt.begin(manifest.shared, secrets, task);
        for (int i = 0; i < task.reads.length; i++) {
          sendBlocks(files, manifest.sources.get(task.reads[i].stage), task, i, attempt);
        }
        attempt.go();
        last = BlockFile.write(attempt, manifest.partitions, out);
      }
      if (last.kind == Frame.FAILURE) {
        // The driver looks out for this file, and kills the job.
        files.rename(own, failure(folder));
        throw new IOException("The statement has failed; its client has the reason");
      }
    }

    /** A task that is not wanted is killed with its container. One that is must show life. */
    private static Attempt newAttempt(TaskAttemptContext context) throws IOException {
      return new Attempt(
          new File(BUNDLE_LINK).getAbsoluteFile(),
          new File(System.getProperty("java.io.tmpdir")),
          () -> {
            context.progress();
            return true;
          });
    }

    private static void sendBlocks(
        FileSystem files, Source source, Task task, int index, Attempt attempt) throws IOException {
      Task.Read read = task.reads[index];
      int producers = read.tasksEnd - read.tasksBegin;
      for (int i = 0; i < producers; i++) {
        // Each task starts at another file, so that they do not queue at one node.
        int producer = read.tasksBegin + (i + task.number) % producers;
        Path path = new Path(blocks(new Path(source.folder)), "" + producer);
        try (FSDataInputStream file = files.open(path)) {
          BlockFile.send(file, source.tables[producer], task, index, attempt);
        }
      }
    }
  }

  private static final class Split extends InputSplit implements Writable {
    private final String[] hosts;
    private Task task;

    /** For Hadoop, which then reads the fields. */
    Split() {
      hosts = new String[0];
    }

    Split(Task task, String[] hosts) {
      this.task = task;
      this.hosts = hosts;
    }

    @Override
    public long getLength() {
      return task.length;
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      writeObject(task, bytes);
      new BytesWritable(bytes.toByteArray()).write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      BytesWritable bytes = new BytesWritable();
      bytes.readFields(in);
      task = (Task) readObject(new ByteArrayInputStream(bytes.copyBytes()));
    }

    @Override
    public String toString() {
      return "Skep task " + task.number;
    }
  }

  private static final class Tasks extends InputFormat<Void, Void> {
    @Override
    public List<InputSplit> getSplits(JobContext context) {
      return SPLITS.get();
    }

    @Override
    public RecordReader<Void, Void> createRecordReader(InputSplit split, TaskAttemptContext task) {
      return new NoRecords();
    }
  }

  private static final class NoRecords extends RecordReader<Void, Void> {
    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() {
      return false;
    }

    @Override
    public Void getCurrentKey() {
      return null;
    }

    @Override
    public Void getCurrentValue() {
      return null;
    }

    @Override
    public float getProgress() {
      return 0;
    }

    @Override
    public void close() {}
  }

  /** For its committer. */
  private static final class Output extends FileOutputFormat<Void, Void> {
    @Override
    public RecordWriter<Void, Void> getRecordWriter(TaskAttemptContext context) {
      return new NullOutputFormat<Void, Void>().getRecordWriter(context);
    }
  }
}
