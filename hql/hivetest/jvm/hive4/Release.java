import java.util.*;
import org.apache.hadoop.hive.cli.CliDriver;
import org.apache.hadoop.hive.common.io.SessionStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.*;
import org.apache.hadoop.hive.ql.processors.*;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.io.IOUtils;
import org.apache.hive.common.util.HiveStringUtils;

/** The calls that differ between Hive's releases, for 4.x. */
final class Release {
  static void discardOutput(SessionState session) {
    session.out = session.err = session.info = new SessionStream(new IOUtils.NullOutputStream());
  }

  static String withoutComments(String statement) {
    return HiveStringUtils.removeComments(statement);
  }

  static void run(CommandProcessor processor, String command) throws Exception {
    processor.run(command);
  }

  static List<Object> query(HiveConf conf, String statement) throws Exception {
    try (IDriver driver = DriverFactory.newDriver(conf)) {
      driver.run(statement);
      List<Object> rows = new ArrayList<>();
      for (List<Object> batch = new ArrayList<>(); driver.getResults(batch); batch.clear()) {
        rows.addAll(batch);
      }
      return rows;
    }
  }

  static List<String> splitAsCli(String file) throws Exception {
    List<String> statements = new ArrayList<>();
    new CliDriver() {
      @Override
      public CommandProcessorResponse processCmd(String statement) {
        statements.add(statement);
        return new CommandProcessorResponse();
      }
    }.processFile(file);
    return statements;
  }
}
