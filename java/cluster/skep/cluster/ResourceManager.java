package skep.cluster;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** YARN's master. */
final class ResourceManager {
  private ResourceManager() {}

  static YarnClient connect(Configuration hadoop) {
    YarnClient client = YarnClient.createYarnClient();
    client.init(hadoop);
    client.start();
    return client;
  }

  /** Fails in seconds if it is out of reach, where Hadoop would try for a quarter of an hour. */
  static List<NodeReport> nodes(Configuration hadoop) throws IOException {
    Configuration impatient = new YarnConfiguration(hadoop);
    impatient.setInt("ipc.client.connect.max.retries", 0);
    impatient.setInt("ipc.client.connect.max.retries.on.timeouts", 0);
    impatient.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 1000);
    impatient.setInt(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 500);
    impatient.setInt(YarnConfiguration.CLIENT_FAILOVER_MAX_ATTEMPTS, 6);
    try (YarnClient client = connect(impatient)) {
      return client.getNodeReports(NodeState.RUNNING);
    } catch (IOException | YarnException e) {
      throw new IOException(
          "YARN's resource manager cannot be reached; check yarn-site.xml in HADOOP_CONF_DIR: "
              + e.getMessage(),
          e);
    }
  }
}
