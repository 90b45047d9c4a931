package skep.bridge;

import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Runs users' classes for Skep. A request's first field holds an operation, the handle of a {@link
 * Service} and parameters; its other fields are columns. A reply's first field is empty, or else
 * describes a failure. The other end is src/jvm.
 */
public final class Bridge {
  private static final Map<Long, Service> SERVICES = new ConcurrentHashMap<>();

  /** Given up when memory runs out, so that there is room to say so. */
  private static volatile byte[] reserve = new byte[1 << 20];

  private Bridge() {}

  /** Serves each pair of pipes, requests then replies, until standard input ends. */
  public static void main(String[] pipes) throws IOException {
    InputStream lifeline = System.in;
    System.setIn(new ByteArrayInputStream(new byte[0]));
    for (int i = 0; i < pipes.length; i += 2) {
      Channel channel =
          new Channel(new FileInputStream(pipes[i]), new FileOutputStream(pipes[i + 1]));
      new Thread(() -> serve(channel), "skep-" + i / 2).start();
    }
    try {
      lifeline.read();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private static void serve(Channel channel) {
    try {
      while (channel.receive()) {
        try {
          answer(channel);
        } catch (Throwable fault) {
          boolean fatal = Failures.rootCause(fault) instanceof OutOfMemoryError;
          if (fatal) {
            reserve = null;
            SERVICES.clear();
          }
          channel.fail(Failures.describe(fault), fatal);
        }
        channel.send();
      }
    } catch (Throwable fault) {
      reserve = null;
      fault.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void answer(Channel channel) throws Exception {
    Input head = channel.field(0);
    String operation = head.readString();
    Long handle = head.readLong();
    if (operation.equals("session")) {
      Session.enter(head);
      return;
    }
    Thread.currentThread().setContextClassLoader(Session.loader());
    Service service = operation.equals("release") ? SERVICES.remove(handle) : SERVICES.get(handle);
    if (operation.equals("release")) {
      if (service != null) {
        service.close();
      }
    } else if (service != null) {
      service.answer(operation, channel);
    } else {
      service = Services.open(operation, head, channel);
      if (service != null) {
        SERVICES.put(handle, service);
      }
    }
  }
}
