import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hive.jdbc.HiveStatement;

/** Checks a server through Hive's JDBC driver. Arguments: the admin's password, then URLs. */
public final class JdbcCheck {
  private static final String NUMBERS =
      "(SELECT pos FROM (SELECT posexplode(split(space(24999), ' '))) s)";
  private static final String ENDLESS = String.format(
      "SELECT count(*) FROM %1$s a, %1$s b, %1$s c WHERE hash(a.pos, b.pos, c.pos) = 7", NUMBERS);

  private JdbcCheck() {}

  /** Throws at the first difference. */
  public static void main(String[] arguments) throws Exception {
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    for (int i = 1; i < arguments.length; i++) {
      String url = arguments[i] + "?hive.local.time.zone=Asia/Tokyo#greeting=hello";
      failure(() -> DriverManager.getConnection(url, "admin", "wrong"));
      try (Connection connection = DriverManager.getConnection(url, "admin", arguments[0]);
          Statement statement = connection.createStatement()) {
        expect("[hello admin]",
            rows(statement.executeQuery("SELECT '${greeting}', current_user()")));
        expect("[hive.local.time.zone=Asia/Tokyo]",
            rows(statement.executeQuery("SET hive.local.time.zone")));
        statement.setFetchSize(100); // Few rows, since Hive 2.3's driver makes a call for each.
        expect(250,
            rows(statement.executeQuery("SELECT * FROM " + NUMBERS + " n LIMIT 250")).size());
        if (i == 1) {
          checkValues(connection, statement);
          checkMetadata(connection.getMetaData(), statement);
          checkControl(connection, (HiveStatement) statement);
        }
      }
    }
    System.out.println("checked");
    System.exit(0); // Hive 4's driver leaves a thread running.
  }

  private static void checkValues(Connection connection, Statement statement) throws Exception {
    expect(false, statement.execute("CREATE TABLE every (b BOOLEAN, y TINYINT, s SMALLINT, i INT, "
        + "l BIGINT, f FLOAT, d DOUBLE, m DECIMAL(7,2) COMMENT 'money', t STRING, v VARCHAR(9), "
        + "c CHAR(3), e DATE, w TIMESTAMP, a ARRAY<INT>, x BINARY) STORED AS ORC"));
    statement.executeUpdate("INSERT INTO every SELECT true, 1, 2, 3, 4, 0.1, 2.5, 12.5, 'né', "
        + "'v', 'c', DATE '2020-01-02', TIMESTAMP '2020-01-02 03:04:05.123456789', array(1, 2), "
        + "unhex('00FF')");
    statement.executeUpdate("INSERT INTO every (i) VALUES (9)");

    ResultSet result = statement.executeQuery("SELECT * FROM every ORDER BY i");
    ResultSetMetaData columns = result.getMetaData();
    expect("every.m decimal 7 2", columns.getColumnLabel(8) + " " + columns.getColumnTypeName(8)
        + " " + columns.getPrecision(8) + " " + columns.getScale(8));
    expect(9, columns.getPrecision(10));
    result.next();
    List<Object> cells = new ArrayList<>();
    for (int column = 1; column < columns.getColumnCount(); column++) {
      cells.add(result.getObject(column));
    }
    expect("[true, 1, 2, 3, 4, 0.1, 2.5, 12.50, né, v, c  , 2020-01-02, "
        + "2020-01-02 03:04:05.123456789, [1,2]]", cells);
    expect(-1, ((byte[]) result.getObject("x"))[1]);
    expect("[null null null 9" + " null".repeat(11) + "]", rows(result));

    try (PreparedStatement query = connection.prepareStatement("SELECT i FROM every WHERE t = ?")) {
      query.setString(1, "né");
      expect("[3]", rows(query.executeQuery()));
    }
    try (Statement scrolling = connection.createStatement(
        ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)) {
      result = scrolling.executeQuery("SELECT i FROM every ORDER BY i");
      expect("[3, 9]", rows(result));
      result.beforeFirst();
      expect("[3, 9]", rows(result));
    }
  }

  private static void checkMetadata(DatabaseMetaData server, Statement statement) throws Exception {
    statement.execute("CREATE DATABASE shop");
    statement.execute("CREATE TABLE shop.a_b (id INT, CONSTRAINT pk PRIMARY KEY (id) DISABLE) "
        + "COMMENT 'parents' PARTITIONED BY (day DATE)");
    statement.execute("CREATE TABLE shop.axb (parent INT, CONSTRAINT fk FOREIGN KEY (parent) "
        + "REFERENCES shop.a_b (id) DISABLE)");
    statement.execute("CREATE VIEW shop.v AS SELECT id FROM shop.a_b");

    expect("Apache Hive 4",
        server.getDatabaseProductName() + " " + server.getDatabaseMajorVersion());
    expect("[]", rows(server.getCatalogs()));
    expect("[default, shop]", rows(server.getSchemas(), "TABLE_SCHEM"));
    expect("[TABLE, VIEW, MATERIALIZED_VIEW]", rows(server.getTableTypes()));
    expect("[a_b TABLE parents, axb TABLE null, v VIEW null]",
        rows(server.getTables(null, "sh%", "%", null), "TABLE_NAME", "TABLE_TYPE", "REMARKS"));
    expect("[a_b]", rows(server.getTables(null, null, "A\\_B", null), "TABLE_NAME"));
    expect("[v]", rows(server.getTables(null, null, null, new String[] {"VIEW"}), "TABLE_NAME"));
    expect("[id 4 1 NO, day 91 2 YES]", rows(server.getColumns(null, "shop", "a\\_b", null),
        "COLUMN_NAME", "DATA_TYPE", "ORDINAL_POSITION", "IS_NULLABLE"));
    expect("[DECIMAL(7,2) 7 2 money 8]", rows(server.getColumns(null, "default", "every", "m"),
        "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "REMARKS", "ORDINAL_POSITION"));
    expect("[id 1 pk]",
        rows(server.getPrimaryKeys(null, "shop", "a_b"), "COLUMN_NAME", "KEY_SEQ", "PK_NAME"));
    expect("[id parent fk pk]", rows(server.getCrossReference(null, "shop", "a_b", null, "shop",
        "axb"), "PKCOLUMN_NAME", "FKCOLUMN_NAME", "FK_NAME", "PK_NAME"));
    expect("[explode 2]",
        rows(server.getFunctions(null, null, "explod_"), "FUNCTION_NAME", "FUNCTION_TYPE"));
    expect(true, rows(server.getTypeInfo(), "TYPE_NAME", "PRECISION").contains("DECIMAL 38"));
  }

  private static void checkControl(Connection connection, HiveStatement statement)
      throws Exception {
    SQLException missing = failure(() -> statement.execute("SELECT * FROM nowhere"));
    expect("42S02 10001", missing.getSQLState() + " " + missing.getErrorCode());

    expect(true, statement.executeAsync("SELECT 1"));
    expect("[1]", rows(statement.getResultSet()));
    expect(true, statement.getQueryLog().get(0).contains("Executing command"));

    HiveStatement endless = (HiveStatement) connection.createStatement();
    // For a query, executeAsync would wait for the columns.
    expect(false, endless.executeAsync("CREATE TABLE never AS " + ENDLESS));
    endless.cancel();
    expect("01000", failure(endless::getUpdateCount).getSQLState());
    statement.setQueryTimeout(1);
    expect(true, failure(() -> statement.execute(ENDLESS)) instanceof SQLTimeoutException);

    connection.setSchema("shop");
    expect("shop", connection.getSchema());
    expect(true, connection.isValid(5));
  }

  /** The rest of a result: the named columns, or all. */
  private static List<String> rows(ResultSet result, String... names) throws SQLException {
    int count = names.length > 0 ? names.length : result.getMetaData().getColumnCount();
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      List<String> cells = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        cells.add(names.length > 0 ? result.getString(names[i]) : result.getString(i + 1));
      }
      rows.add(String.join(" ", cells));
    }
    return rows;
  }

  private interface Action {
    void run() throws SQLException;
  }

  private static SQLException failure(Action action) {
    try {
      action.run();
    } catch (SQLException error) {
      return error;
    }
    throw new AssertionError("it did not fail");
  }

  private static void expect(Object expected, Object actual) {
    if (!Objects.toString(expected).equals(Objects.toString(actual))) {
      throw new AssertionError("expected " + expected + ", got " + actual);
    }
  }
}
