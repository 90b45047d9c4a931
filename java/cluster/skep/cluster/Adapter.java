package skep.cluster;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Answers the requests of cluster/launch/adapter.cpp. A reply starts with what went wrong, or an
 * empty field. Work that may block on the cluster runs on a thread of its own, in order.
 */
final class Adapter {
  private static final long EXIT_MILLIS = 20_000;
  /** Lets a backend that is waiting for room on the cluster be the one to say so. */
  private static final long START_GRACE_MILLIS = 10_000;

  private final ExecutorService worker = Executors.newSingleThreadExecutor();
  private final Backend.Factory factory;
  private volatile Backend backend;
  private volatile Watcher watcher = new Watcher();

  private Adapter(Backend.Factory factory) {
    this.factory = factory;
  }

  /** The arguments are the pipes of requests and of replies. Never returns. */
  static void serve(String[] arguments, Backend.Factory factory) {
    Adapter adapter = new Adapter(factory);
    new Thread(adapter::exitWithDriver).start();
    try (DataInputStream requests =
            new DataInputStream(new BufferedInputStream(new FileInputStream(arguments[0])));
        DataOutputStream replies =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(arguments[1])))) {
      while (true) {
        adapter.answer(Message.read(requests)).write(replies);
      }
    } catch (IOException | OutOfMemoryError e) {
      e.printStackTrace();
      adapter.exit();
    }
  }

  private Message answer(Message request) {
    try {
      Message reply = new Message().add("");
      dispatch(request, reply);
      return reply;
    } catch (Exception e) {
      return new Message().add(describe(e));
    }
  }

  private void dispatch(Message request, Message reply) throws Exception {
    String verb = request.text();
    switch (verb) {
      case "start":
        start(new Launch(request));
        break;
      case "slots":
        reply.add(backend.isAlive() ? Math.max(backend.slots(), 1) : 0);
        break;
      case "run":
        run(new Stage(request));
        break;
      case "poll":
        watcher.poll(reply);
        break;
      case "cancel":
        watcher.fail(Frame.failure("Cancelled"));
        break;
      case "release":
        release(request.integer());
        break;
      case "exit":
        exit();
        break;
      default:
        throw new IllegalArgumentException("Unknown request " + verb);
    }
  }

  private void start(Launch launch) throws Exception {
    try {
      worker
          .submit(() -> backend = factory.start(launch))
          .get(launch.timeoutMillis + START_GRACE_MILLIS, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      worker.shutdownNow();
      throw new IOException("the application did not start " + launch.withinTimeout(), e);
    }
  }

  private void run(Stage stage) {
    Watcher own = new Watcher();
    watcher = own;
    worker.execute(
        () -> {
          try {
            backend.run(stage, own);
          } catch (Throwable e) {
            own.fail(Frame.failure(stage.name + " failed on the cluster: " + describe(e)));
          } finally {
            own.end();
          }
        });
  }

  private void release(int stage) {
    worker.execute(
        () -> {
          try {
            backend.release(stage);
          } catch (Exception e) {
            e.printStackTrace();
          }
        });
  }

  /** Nothing is ever written to standard input, which ends with the driver. */
  private void exitWithDriver() {
    try {
      System.in.read();
    } catch (IOException e) {
      e.printStackTrace();
    }
    exit();
  }

  private synchronized void exit() {
    TimerTask halt =
        new TimerTask() {
          @Override
          public void run() {
            Runtime.getRuntime().halt(1);
          }
        };
    new Timer(true).schedule(halt, EXIT_MILLIS);
    try {
      if (backend != null) {
        watcher.fail(Frame.failure("The driver has gone"));
        worker.shutdown();
        worker.awaitTermination(EXIT_MILLIS / 2, TimeUnit.MILLISECONDS);
        backend.close();
      }
    } catch (Exception e) {
      e.printStackTrace();
    }
    System.exit(0);
  }

  /** Logs it in full, and returns its message up to any stack trace in that. */
  private static String describe(Throwable error) {
    error.printStackTrace();
    Throwable cause = error instanceof ExecutionException ? error.getCause() : error;
    boolean speaks = cause instanceof Exception && cause.getMessage() != null;
    String text = speaks ? cause.getMessage() : cause.toString();
    return text.split("\\R\\s+at ", 2)[0].trim().replaceAll("\\s*\\R\\s*", " ");
  }
}
