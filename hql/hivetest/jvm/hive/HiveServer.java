import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.nio.file.*;
import java.sql.Timestamp;
import java.util.*;
import org.apache.hadoop.hive.cli.CliSessionState;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.QueryPlan;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.hooks.*;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.processors.*;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.tez.common.counters.*;

/** Hive's own compiler, metastore and execution engine in one process. */
public final class HiveServer extends Server {
  private HiveConf conf;
  private CliSessionState session;
  private final Map<String, String> initialSettings = new HashMap<>();

  /** Keeps the plan, which holds the counters, since the driver lets go of it. */
  public static final class LastPlan implements ExecuteWithHookContext {
    static QueryPlan plan;

    @Override
    public void run(HookContext context) {
      plan = context.getQueryPlan();
    }
  }

  public static void main(String[] args) throws Exception {
    new HiveServer().serve(args[0]);
  }

  @Override
  void start() throws Exception {
    for (String name : new String[] {"java.io.tmpdir", "user.home", "hivetest.dir"}) {
      System.setProperty(name, dir.toString());
    }
    System.setProperty("derby.stream.error.file", dir.resolve("derby.log").toString());
    conf = new HiveConf(SessionState.class);
    // Rows as values, the way HiveServer2 asks for them, not as tab-separated text.
    conf.set("list.sink.output.formatter", "org.apache.hadoop.hive.serde2.thrift.ThriftFormatter");
    conf.setInt("list.sink.output.protocol", 7);
    conf.set("hive.exec.post.hooks", LastPlan.class.getName());
    session = new CliSessionState(conf);
    Release.discardOutput(session);
    session.setIsSilent(true);
    SessionState.start(session);
    execute("show databases", false);
    conf.forEach(setting -> initialSettings.put(setting.getKey(), setting.getValue()));
  }

  @Override
  void handle(String request, List<String> fields) throws Exception {
    switch (request) {
      case "reset":
        newSession(Collections.emptyList());
        dropEverything();
        break;
      case "session":
        newSession(fields);
        break;
      case "exec":
        execute(fields.get(0), true);
        break;
      case "split":
        split(fields.get(0), fields.get(1));
        break;
      case "location":
        send("row", Hive.get(conf).getTable(fields.get(0)).getPath().toUri().getPath());
        break;
      default:
        throw new IllegalArgumentException("unknown request " + request);
    }
  }

  /** Forgets what a script can leave in a session. A real new one would start a new Tez master. */
  private void newSession(List<String> variables) throws Exception {
    for (String name : session.getOverriddenConfigurations().keySet()) {
      if (initialSettings.containsKey(name)) {
        conf.set(name, initialSettings.get(name));
      } else {
        conf.unset(name);
      }
    }
    session.getOverriddenConfigurations().clear();
    List<String> temporary = new ArrayList<>();
    session.getTempTables().values().forEach(tables -> tables.values().forEach(
        table -> temporary.add("`" + table.getDbName() + "`.`" + table.getTableName() + "`")));
    for (String table : temporary) {
      execute("drop table " + table, false);
    }
    session.setCurrentDatabase("default");
    session.getHiveVariables().clear();
    for (int i = 0; i < variables.size(); i += 2) {
      session.getHiveVariables().put(variables.get(i), variables.get(i + 1));
    }
  }

  private void dropEverything() throws Exception {
    Hive hive = Hive.get(conf);
    for (String database : hive.getAllDatabases()) {
      for (String table : hive.getAllTables(database)) {
        hive.dropTable(database, table, true, true, true);
      }
      if (!database.equals("default")) {
        hive.dropDatabase(database, true, true, true);
      }
    }
    // Dropping an external table leaves its files.
    delete(dir.resolve("warehouse"));
    Files.createDirectories(dir.resolve("warehouse"));
  }

  private void split(String client, String script) throws Exception {
    String file = Files.write(dir.resolve("script.hql"), script.getBytes(UTF_8)).toString();
    for (String statement : client.equals("cli") ? Release.splitAsCli(file) : BeelineSplitter.split(file)) {
      send("row", statement);
    }
  }

  private void execute(String statement, boolean reply) throws Exception {
    String command = Release.withoutComments(statement).trim();
    String[] words = command.split("\\s+");
    CommandProcessor processor = CommandProcessorFactory.getForHiveCommand(words, conf);
    if (processor != null) {
      Release.run(processor, command.substring(words[0].length()).trim());
      return;
    }
    List<Object> rows = Release.query(conf, statement);
    if (reply) {
      sendColumns(LastPlan.plan);
      rows.forEach(this::sendRow);
      sendCounters(LastPlan.plan);
    }
  }

  private void sendColumns(QueryPlan plan) {
    if (plan.getResultSchema() != null && plan.getResultSchema().isSetFieldSchemas()) {
      send("columns", plan.getResultSchema().getFieldSchemas().stream().map(FieldSchema::getName).toArray());
    }
  }

  private void sendRow(Object row) {
    Object[] fields = row instanceof Object[] ? (Object[]) row : new Object[] {row};
    for (int i = 0; i < fields.length; i++) {
      if (fields[i] instanceof byte[]) {
        fields[i] = new String((byte[]) fields[i], UTF_8);
      } else if (fields[i] instanceof Timestamp) {
        fields[i] = fields[i].toString().replaceFirst("\\.0$", "");
      }
    }
    send("row", fields);
  }

  private void sendCounters(QueryPlan plan) {
    for (TezTask task : Utilities.getTezTasks(plan.getRootTasks())) {
      if (task.getTezCounters() == null) {
        continue;
      }
      for (CounterGroup group : task.getTezCounters()) {
        for (TezCounter counter : group) {
          send("counter", group.getName(), counter.getName(), counter.getValue());
        }
      }
    }
  }
}
