import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

/**
 * Times queries over JDBC. Arguments: a URL, then for each query a number of runs and its text.
 * After as many runs to warm up, prints the median seconds, the rows and a checksum. A statement
 * with 0 runs is only executed.
 */
public final class JdbcTiming {
  private static final int FETCH_SIZE = 10000;

  private JdbcTiming() {}

  private record Outcome(long rows, long checksum) {}

  /** See the class. */
  public static void main(String[] arguments) throws Exception {
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    try (Connection connection = DriverManager.getConnection(arguments[0], "bench", "bench")) {
      for (int i = 1; i < arguments.length; i += 2) {
        int runs = Integer.parseInt(arguments[i]);
        if (runs == 0) {
          connection.createStatement().execute(arguments[i + 1]);
          continue;
        }
        double[] seconds = new double[2 * runs];
        Outcome outcome = null;
        for (int run = 0; run < seconds.length; run++) {
          long start = System.nanoTime();
          outcome = fetch(connection, arguments[i + 1]);
          seconds[run] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds, runs, seconds.length);
        System.out.println(
            seconds[runs + runs / 2] + " " + outcome.rows() + " " + outcome.checksum());
      }
    }
    System.exit(0); // The driver leaves a thread running.
  }

  /** Reads every cell. The checksum does not depend on the order of rows. */
  private static Outcome fetch(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(FETCH_SIZE);
      ResultSet result = statement.executeQuery(query);
      int columns = result.getMetaData().getColumnCount();
      long rows = 0;
      long checksum = 0;
      for (; result.next(); rows++) {
        for (int column = 1; column <= columns; column++) {
          checksum += (long) column * result.getObject(column).hashCode();
        }
      }
      return new Outcome(rows, checksum);
    }
  }
}
