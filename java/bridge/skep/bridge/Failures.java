package skep.bridge;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;

/** Words exceptions for users. */
final class Failures {
  private static final int MOST_CAUSES = 4;
  private static final int MOST_FRAMES = 5;

  private Failures() {}

  /** The class, message and top frames of the exception and of each cause. */
  static String describe(Throwable fault) {
    if (fault instanceof Refusal) {
      return fault.getMessage();
    }
    StringBuilder text = new StringBuilder();
    for (Throwable cause : causes(fault)) {
      text.append(text.length() == 0 ? "" : "\nCaused by: ").append(cause);
      int shown = 0;
      for (StackTraceElement frame : cause.getStackTrace()) {
        String owner = frame.getClassName();
        if (owner.startsWith("skep.bridge.") || shown == MOST_FRAMES) {
          break;
        }
        if (!owner.startsWith("jdk.internal.") && !owner.contains(".reflect.")) {
          text.append("\n    at ").append(frame);
          shown++;
        }
      }
    }
    Throwable root = rootCause(fault);
    if (root instanceof OutOfMemoryError) {
      text.append("\nTo give Java more memory: SET skep.java.options=-Xmx4g");
    } else if (root instanceof ClassNotFoundException || root instanceof NoClassDefFoundError) {
      text.append("\nADD JAR the jar that holds it; Hive's and Hadoop's own dependencies belong in")
          .append(" HIVE_HOME/lib, HADOOP_HOME or HIVE_AUX_JARS_PATH");
    }
    return text.toString();
  }

  static Throwable rootCause(Throwable fault) {
    List<Throwable> causes = causes(fault);
    return causes.get(causes.size() - 1);
  }

  /** Causes can form a circle, so they are counted. */
  private static List<Throwable> causes(Throwable fault) {
    List<Throwable> causes = new ArrayList<>();
    for (; fault != null && causes.size() < MOST_CAUSES; fault = fault.getCause()) {
      if (!(fault instanceof InvocationTargetException) || fault.getCause() == null) {
        causes.add(fault);
      }
    }
    return causes;
  }
}
