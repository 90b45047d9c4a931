import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.apache.hive.hcatalog.api.HCatAddPartitionDesc;
import org.apache.hive.hcatalog.api.HCatClient;
import org.apache.hive.hcatalog.api.HCatCreateDBDesc;
import org.apache.hive.hcatalog.api.HCatCreateTableDesc;
import org.apache.hive.hcatalog.api.HCatPartition;
import org.apache.hive.hcatalog.api.HCatTable;
import org.apache.hive.hcatalog.data.schema.HCatFieldSchema;

/** Makes a partitioned table through HCatalog, and prints two counts of its partitions. */
public final class HcatalogClient {
  private HcatalogClient() {}

  /** Takes the URI of the metastore. */
  public static void main(String[] arguments) throws Exception {
    HiveConf settings = new HiveConf();
    settings.set("hive.metastore.uris", arguments[0]);
    settings.set("hcatalog.hive.client.cache.disabled", "true");
    HCatClient client = HCatClient.create(settings);
    client.createDatabase(HCatCreateDBDesc.create("hcat").build());
    HCatTable table =
        new HCatTable("hcat", "logs")
            .cols(List.of(new HCatFieldSchema("line", TypeInfoFactory.stringTypeInfo, "")))
            .partCol(new HCatFieldSchema("dt", TypeInfoFactory.stringTypeInfo, ""))
            .fileFormat("orcfile");
    client.createTable(HCatCreateTableDesc.create(table).build());
    table = client.getTable("hcat", "logs");
    List<HCatAddPartitionDesc> added = new ArrayList<>();
    for (String day : List.of("a", "b", "c")) {
      HCatPartition partition = new HCatPartition(table, Map.of("dt", day), null);
      added.add(HCatAddPartitionDesc.create(partition).build());
    }
    client.addPartitions(added);
    System.out.println(client.listPartitionsByFilter("hcat", "logs", "dt > \"a\"").size());
    System.out.println(client.getPartitionSpecs("hcat", "logs", -1).size());
    client.close();
  }
}
