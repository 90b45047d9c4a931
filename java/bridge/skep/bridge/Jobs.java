package skep.bridge;

import java.lang.reflect.Method;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;

/** The session's settings, as a task of Hive's shows them to a class. */
final class Jobs {
  private static JobConf defaults;

  private Jobs() {}

  static JobConf newJob() {
    JobConf job = new JobConf(defaults());
    job.setClassLoader(Session.loader());
    Session.settings().forEach(job::set);
    return job;
  }

  /** Calls a function's {@code configure} if it has its own, since a context is slow to make. */
  static void configure(Object function, Class<?> base) throws ReflectiveOperationException {
    Method configure = function.getClass().getMethod("configure", MapredContext.class);
    if (configure.getDeclaringClass() != base) {
      JobConf job = newJob();
      job.set("hive.execution.engine", "mr"); // Any other context needs that engine's classes.
      MapredContext context = MapredContext.init(true, job);
      context.setReporter(Reporter.NULL);
      base.getMethod("configure", MapredContext.class).invoke(function, context);
    }
  }

  private static synchronized Configuration defaults() {
    if (defaults == null) {
      defaults = new JobConf();
      defaults.setClassLoader(Jobs.class.getClassLoader());
      defaults.size(); // Reads Hadoop's files now, so that copies need not.
    }
    return defaults;
  }
}
