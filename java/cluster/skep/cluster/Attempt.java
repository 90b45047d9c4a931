package skep.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * One attempt at a task, in a `skep task` process that is kept for the next. An IOException means
 * that another attempt may succeed.
 */
final class Attempt implements Closeable {
  private static final long WATCH_MILLIS = 100;
  private static final long EXIT_MILLIS = 2_000;
  private static final Deque<Process> IDLE = new ConcurrentLinkedDeque<>();
  private static final ScheduledThreadPoolExecutor WATCHES =
      new ScheduledThreadPoolExecutor(
          1,
          work -> {
            Thread thread = new Thread(work, "skep-watch");
            thread.setDaemon(true);
            return thread;
          });

  private final Process process;
  private final DataOutputStream toTask;
  private final DataInputStream fromTask;
  private final Future<?> watch;
  private volatile boolean isWriting = true;
  private boolean succeeded;

  /** `home` is an unpacked bundle. `isWanted` is asked often, on another thread. */
  Attempt(File home, File scratch, BooleanSupplier isWanted) throws IOException {
    Process idle = IDLE.poll();
    while (idle != null && !idle.isAlive()) {
      idle = IDLE.poll();
    }
    process = idle != null ? idle : start(home, scratch);
    toTask = new DataOutputStream(process.getOutputStream());
    fromTask = new DataInputStream(process.getInputStream());
    Runnable look =
        () -> {
          if (!isWanted.getAsBoolean()) {
            stop();
          }
        };
    watch = WATCHES.scheduleWithFixedDelay(look, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** The task reaches HDFS and users' classes with this container's Java, jars and user. */
  private static Process start(File home, File scratch) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(new File(home, Bundle.PROGRAM).getPath(), "task", scratch.getPath())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    Map<String, String> environment = builder.environment();
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("HADOOP_CLASSPATH", System.getProperty("java.class.path"));
    File hiveJars = new File(home, Bundle.HIVE_JARS);
    if (hiveJars.exists()) {
      environment.put("HIVE_AUX_JARS_PATH", hiveJars.getPath());
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      environment.put("HADOOP_USER_NAME", UserGroupInformation.getCurrentUser().getShortUserName());
    }
    return builder.start();
  }

  void begin(byte[][] shared, byte[] secrets, Task task) throws IOException {
    for (byte[] bytes : shared) {
      send(Frame.SHARED, 0, bytes);
    }
    if (secrets.length > 0) {
      send(Frame.SECRETS, 0, secrets);
    }
    send(Frame.TASK, 0, task.description);
  }

  void sendBlock(int read, byte[] block) throws IOException {
    send(Frame.BLOCK, read, block);
  }

  void go() throws IOException {
    send(Frame.GO, 0, new byte[0]);
    isWriting = false;
  }

  /** A block, or else the last frame: the result, or a failure that is final. */
  Frame next() throws IOException {
    Frame frame;
    try {
      frame = Frame.read(fromTask);
    } catch (IOException e) {
      throw ended(e);
    }
    if (frame.kind == Frame.FAILURE && frame.tag == Frame.TRANSIENT) {
      throw new IOException(new String(frame.bytes, UTF_8));
    }
    succeeded = frame.kind == Frame.RESULT;
    return frame;
  }

  @Override
  public void close() {
    watch.cancel(false);
    if (succeeded) {
      IDLE.push(process);
    } else {
      stop();
    }
  }

  /** A task whose input is closed removes its files and exits. Closing waits for a writer. */
  private void stop() {
    WATCHES.schedule(process::destroyForcibly, isWriting ? 0 : EXIT_MILLIS, TimeUnit.MILLISECONDS);
    try {
      if (!isWriting) {
        toTask.close();
      }
    } catch (IOException e) {
      process.destroyForcibly();
    }
  }

  private void send(char kind, int tag, byte[] bytes) throws IOException {
    try {
      new Frame(kind, tag, bytes).write(toTask);
      if (kind == Frame.GO) {
        toTask.flush();
      }
    } catch (IOException e) {
      throw ended(e);
    }
  }

  private IOException ended(IOException cause) {
    String status = "";
    try {
      if (process.waitFor(1, TimeUnit.SECONDS)) {
        status = " with status " + process.exitValue();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return new IOException(
        "skep task ended" + status + " and no result; see its container's standard error", cause);
  }
}
