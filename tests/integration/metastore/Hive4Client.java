import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.LockComponentBuilder;
import org.apache.hadoop.hive.metastore.LockRequestBuilder;
import org.apache.hadoop.hive.metastore.api.AllTableConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.DataOperationType;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;

/** Uses Hive's metastore client, and prints what it gets as `name=value`. */
public final class Hive4Client {
  private static final short ALL = -1;

  private Hive4Client() {}

  /** Takes the URI of the metastore. */
  public static void main(String[] arguments) throws Exception {
    Configuration settings = MetastoreConf.newMetastoreConf();
    settings.set("hive.metastore.uris", arguments[0]);
    try (IMetaStoreClient client = new HiveMetaStoreClient(settings)) {
      useObjects(client);
      useTransactions(client);
    }
  }

  private static void show(String name, Object value) {
    System.out.println(name + "=" + value);
  }

  private static void useObjects(IMetaStoreClient client) throws Exception {
    client.createDatabase(new Database("four", "made by Hive 4", null, Map.of()));
    show("databases", client.getDatabases("def*|f*"));
    final Table table = client.getTable(new GetTableRequest("default", "sales"));
    show("columns", client.getSchema("default", "sales").size());
    show(
        "key",
        client
            .getAllTableConstraints(new AllTableConstraintsRequest("default", "sales", "hive"))
            .getPrimaryKeys()
            .get(0)
            .getColumn_name());
    show(
        "highest",
        client
            .getPartitionColumnStatistics("default", "sales", List.of("n=1"), List.of("a"), "hive")
            .get("n=1")
            .get(0)
            .getStatsData()
            .getLongStats()
            .getHighValue());

    table.setDbName("four");
    table.getSd().setLocation(null);
    client.createTable(table);
    List<Partition> partitions = new ArrayList<>();
    for (String value : List.of("8", "9", "10")) {
      partitions.add(new Partition(List.of(value), "four", "sales", 0, 0, table.getSd(), Map.of()));
    }
    client.add_partitions(partitions);
    client.appendPartition("four", "sales", "n=11");
    client.dropPartition("four", "sales", List.of("8"), true);
    Partition renamed = client.getPartition("four", "sales", List.of("11"));
    renamed.setValues(List.of("12"));
    client.renamePartition("four", "sales", List.of("11"), renamed);
    table.setTableName("copy");
    client.alter_table("four", "sales", table);
    show("tables", client.getTables("four", "co*"));
    show("names", client.listPartitionNames("four", "copy", ALL));
    show("filtered", client.listPartitionsByFilter("four", "copy", "n > 9", ALL).size());
    client.dropDatabase("four", true, false, true);
    try {
      client.getDatabase("four");
    } catch (NoSuchObjectException e) {
      show("dropped", e.getMessage());
    }
  }

  private static void useTransactions(IMetaStoreClient client) throws Exception {
    long transaction = client.openTxn("ada");
    LockComponent read =
        new LockComponentBuilder()
            .setDbName("default")
            .setTableName("acid")
            .setSharedRead()
            .setOperationType(DataOperationType.SELECT)
            .build();
    LockRequest request =
        new LockRequestBuilder("test")
            .setUser("ada")
            .setTransactionId(transaction)
            .addLockComponent(read)
            .build();
    show("lock", client.lock(request).getState());
    String visible = client.getValidTxns(transaction).writeToString();
    show(
        "written",
        client.getValidWriteIds(List.of("default.acid"), visible).get(0).getWriteIdHighWaterMark());
    client.commitTxn(transaction);
  }
}
