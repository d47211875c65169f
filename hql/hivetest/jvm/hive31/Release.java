import java.io.PrintStream;
import java.util.*;
import org.apache.hadoop.hive.cli.CliDriver;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.*;
import org.apache.hadoop.hive.ql.processors.*;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.io.IOUtils;
import org.apache.hive.common.util.HiveStringUtils;

/** The calls that differ between Hive's releases, for 3.1. */
final class Release {
  static void discardOutput(SessionState session) {
    session.out = session.err = session.info = new PrintStream(new IOUtils.NullOutputStream());
  }

  static String withoutComments(String statement) {
    return HiveStringUtils.removeComments(statement);
  }

  static void run(CommandProcessor processor, String command) throws Exception {
    check(processor.run(command));
  }

  static List<Object> query(HiveConf conf, String statement) throws Exception {
    try (IDriver driver = DriverFactory.newDriver(conf)) {
      check(driver.run(statement));
      List<Object> rows = new ArrayList<>();
      for (List<Object> batch = new ArrayList<>(); driver.getResults(batch); batch.clear()) {
        rows.addAll(batch);
      }
      return rows;
    }
  }

  private static void check(CommandProcessorResponse response) throws Exception {
    if (response.getResponseCode() != 0) {
      throw new Exception(response.getErrorMessage(), response.getException());
    }
  }

  static List<String> splitAsCli(String file) throws Exception {
    List<String> statements = new ArrayList<>();
    new CliDriver() {
      @Override
      public int processCmd(String statement) {
        statements.add(statement);
        return 0;
      }
    }.processFile(file);
    return statements;
  }
}
