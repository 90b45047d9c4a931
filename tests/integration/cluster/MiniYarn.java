import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** HDFS and YARN, as the site files on the class path say. It runs until its input ends. */
public final class MiniYarn {
  /** Takes the folder to keep HDFS in. Prints a line when it is ready. */
  public static void main(String[] arguments) throws Exception {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              error.printStackTrace();
              Runtime.getRuntime().halt(1);
            });
    Configuration settings = new YarnConfiguration();
    int port = java.net.URI.create(settings.get("fs.defaultFS")).getPort();
    new MiniDFSCluster.Builder(settings, new File(arguments[0])).nameNodePort(port).build();
    MiniYARNCluster yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(settings);
    yarn.start();
    System.out.println(yarn.waitForNodeManagersToConnect(60_000) ? "ready" : "no node");
    System.in.read();
    Runtime.getRuntime().halt(0);
  }
}
