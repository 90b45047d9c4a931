package skep.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** A zip file of the program, its modules and jars, and every library of theirs but glibc's. */
final class Bundle {
  static final String PROGRAM = "bin/skep";
  /** The folder of the jars that users' classes need, named so that they keep their order. */
  static final String HIVE_JARS = "hive";

  private static final int MOST_KEPT = 4;
  private static final Pattern LIBRARY = Pattern.compile("\\s*([^\\s/]+) => (/.*) \\(0x\\w+\\)");
  /** These must match the node's own loader. */
  private static final Pattern GLIBC =
      Pattern.compile("(ld-.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl))\\.so.*");

  private Bundle() {}

  /** Packs it, unless that has been done for the same files. */
  static Path of(Launch launch) throws IOException {
    Map<String, Path> files = contents(launch);
    StringBuilder versions = new StringBuilder();
    for (Path file : files.values()) {
      versions.append(file).append(Files.size(file)).append(Files.getLastModifiedTime(file));
    }
    UUID digest = UUID.nameUUIDFromBytes(versions.toString().getBytes(UTF_8));
    Path bundle = launch.bundleFolder.resolve("skep-" + digest + ".zip");
    try {
      if (Files.exists(bundle)) {
        Files.setLastModifiedTime(bundle, FileTime.fromMillis(System.currentTimeMillis()));
      } else {
        Files.createDirectories(launch.bundleFolder);
        pack(files, bundle);
        dropLeastRecent(launch.bundleFolder);
      }
    } catch (IOException e) {
      throw new IOException("cannot pack Skep for the nodes (skep.cluster.bundle.dir): " + e, e);
    }
    return bundle;
  }

  /** By their names in the bundle. */
  private static Map<String, Path> contents(Launch launch) throws IOException {
    Map<String, Path> files = new TreeMap<>();
    files.put(PROGRAM, launch.program);
    for (Path module : list(launch.jar.getParent(), "libskep_*.so")) {
      files.put("lib/" + module.getFileName(), module);
    }
    ProcessBuilder ldd = new ProcessBuilder("ldd").redirectError(ProcessBuilder.Redirect.INHERIT);
    files.values().forEach(binary -> ldd.command().add(binary.toString()));
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(ldd.start().getInputStream(), UTF_8))) {
      for (String line; (line = lines.readLine()) != null; ) {
        Matcher library = LIBRARY.matcher(line);
        if (library.matches() && !GLIBC.matcher(library.group(1)).matches()) {
          files.putIfAbsent("lib/" + library.group(1), Paths.get(library.group(2)));
        }
      }
    }
    for (Path jar : list(launch.jar.getParent(), "*.jar")) {
      files.put("lib/" + jar.getFileName(), jar);
    }
    for (int i = 0; i < launch.hiveJars.size(); i++) {
      files.put(String.format("%s/%04d.jar", HIVE_JARS, i), launch.hiveJars.get(i));
    }
    return files;
  }

  private static void pack(Map<String, Path> files, Path bundle) throws IOException {
    Path partial = Files.createTempFile(bundle.getParent(), "skep-", ".zip");
    try {
      try (ZipOutputStream zip =
          new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(partial)))) {
        zip.setLevel(Deflater.BEST_SPEED);
        for (Map.Entry<String, Path> file : files.entrySet()) {
          // The same bytes each time: this may replace a twin that Spark is fetching and comparing.
          ZipEntry entry = new ZipEntry(file.getKey());
          entry.setTime(Files.getLastModifiedTime(file.getValue()).toMillis());
          zip.putNextEntry(entry);
          Files.copy(file.getValue(), zip);
        }
      }
      Files.move(partial, bundle, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private static void dropLeastRecent(Path folder) throws IOException {
    List<Path> bundles = list(folder, "skep-[0-9a-f]*.zip");
    bundles.sort(Comparator.comparingLong(bundle -> -bundle.toFile().lastModified()));
    for (int i = MOST_KEPT; i < bundles.size(); i++) {
      Files.deleteIfExists(bundles.get(i));
    }
  }

  private static List<Path> list(Path folder, String glob) throws IOException {
    List<Path> paths = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
      entries.forEach(paths::add);
    }
    return paths;
  }
}
