package skep.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The session that this process is serving. It serves one at a time. */
final class Session {
  private static final int KEPT_LOADERS = 16;

  /** By session, the least recently served first. */
  private static final Map<Long, Loader> LOADERS = new LinkedHashMap<>();

  private static volatile Loader loader;
  private static volatile Map<String, String> settings;
  private static volatile List<String> unloadedJars;

  private Session() {}

  private static final class Loader extends URLClassLoader {
    private final List<String> versions = new ArrayList<>();

    Loader() {
      super(new URL[0], Session.class.getClassLoader());
    }

    void add(String path, String version) throws IOException {
      addURL(new File(path).toURI().toURL());
      versions.add(version);
    }
  }

  /** The session keeps its classes while jars are only added, and none is changed. */
  static synchronized void enter(Input request) throws IOException {
    require(
        "org.apache.hadoop.hive.ql.udf.generic.GenericUDF",
        "Hive's classes were not found: install Apache Hive 2.3 to 4.1 and set HIVE_HOME, or name"
            + " hive-exec's jar in HIVE_AUX_JARS_PATH");
    require(
        "org.apache.hadoop.io.Text",
        "Hadoop's classes were not found: install Apache Hadoop and set HADOOP_HOME, or name the"
            + " jars hadoop-client-api and hadoop-client-runtime in HIVE_AUX_JARS_PATH");
    Long id = request.readLong();
    List<String> paths = request.readStrings();
    List<String> versions = request.readStrings();
    Loader own = LOADERS.remove(id);
    if (own != null && !startsWith(versions, own.versions)) {
      own.close();
      own = null;
    }
    loader = own == null ? new Loader() : own;
    for (int i = loader.versions.size(); i < paths.size(); i++) {
      loader.add(paths.get(i), versions.get(i));
    }
    LOADERS.put(id, loader);
    if (LOADERS.size() > KEPT_LOADERS) {
      LOADERS.remove(LOADERS.keySet().iterator().next()).close();
    }
    unloadedJars = request.readStrings();
    settings = request.readProperties();
  }

  static ClassLoader loader() {
    return loader;
  }

  static Map<String, String> settings() {
    return settings;
  }

  static Class<?> load(String name) {
    try {
      return Class.forName(name, true, loader);
    } catch (ClassNotFoundException missing) {
      String message = name + " was not found; ADD JAR the jar that holds the class";
      throw new Refusal(
          unloadedJars.isEmpty() ? message : message + ". " + String.join(". ", unloadedJars));
    }
  }

  /** As Hive does, it uses a constructor that is not public too. */
  static <T> T create(Class<T> type) throws ReflectiveOperationException {
    Constructor<T> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }

  private static void require(String className, String advice) {
    if (ClassLoader.getSystemResource(className.replace('.', '/') + ".class") == null) {
      throw new Refusal(advice);
    }
  }

  private static boolean startsWith(List<String> list, List<String> start) {
    return list.size() >= start.size() && list.subList(0, start.size()).equals(start);
  }
}
