import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive 2.3's metastore on loopback; its own main class listens on every address. */
public final class Hive2Metastore {
  private Hive2Metastore() {}

  /** Takes the port. */
  public static void main(String[] arguments) throws Exception {
    TxnDbUtil.prepDb(new HiveConf());
    IHMSHandler handler =
        HiveMetaStore.newRetryingHMSHandler(
            new HiveMetaStore.HMSHandler("metastore", new HiveConf(), false), new HiveConf());
    InetSocketAddress address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(address))
                .transportFactory(new TUGIContainingTransport.Factory())
                .processor(new TUGIBasedProcessor<>(handler)))
        .serve();
  }
}
