import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs the statements on its input in one session of Hive, and prints the rows of each. */
public final class HiveShell {
  private HiveShell() {}

  /** Ends at the first error. */
  public static void main(String[] arguments) {
    PrintStream out = System.out;
    System.setOut(System.err); // Hive logs there.
    int status = 0;
    try (Scanner statements = new Scanner(System.in).useDelimiter(";\n")) {
      HiveConf settings = new HiveConf();
      SessionState.start(settings);
      while (statements.hasNext()) {
        try (IDriver driver = DriverFactory.newDriver(settings)) {
          driver.run(statements.next());
          for (List<String> rows = new ArrayList<>(); driver.getResults(rows); rows.clear()) {
            rows.forEach(out::println);
          }
        }
        out.println("end of rows");
      }
    } catch (Throwable error) {
      error.printStackTrace();
      status = 1;
    }
    System.exit(status); // Tez leaves threads running.
  }
}
