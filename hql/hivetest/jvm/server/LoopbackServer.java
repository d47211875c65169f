import java.net.*;
import java.sql.*;
import java.util.*;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.server.HiveServer2;

/** A real HiveServer2 that listens on the loopback address alone, and one JDBC session with it. */
public final class LoopbackServer extends Server {
  private static final String HOST = "127.0.0.1";
  private static final String[] SETTINGS = {
    "hive.server2.thrift.bind.host=" + HOST,
    "hive.server2.transport.mode=binary",
    "hive.server2.webui.port=0", // It would listen on every interface.
    "hive.server2.enable.doAs=false",
    "hive.server2.tez.initialize.default.sessions=false",
    "hive.server2.logging.operation.enabled=false",
    "hive.server2.in.place.progress=false",
    "hive.server2.materializedviews.registry.impl=DUMMY",
    "hive.server2.max.start.attempts=1",
    "hive.security.authorization.enabled=true",
    "hive.security.authorization.manager=org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdHiveAuthorizerFactory",
    "hive.security.authenticator.manager=org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator",
  };

  private String url;
  private Connection connection;

  public static void main(String[] args) throws Exception {
    new LoopbackServer().serve(args[0]);
  }

  @Override
  void start() throws Exception {
    for (String name : new String[] {"java.io.tmpdir", "user.home", "hivetest.dir"}) {
      System.setProperty(name, dir.toString());
    }
    System.setProperty("derby.stream.error.file", dir.resolve("derby.log").toString());
    for (String setting : SETTINGS) {
      System.getProperties().putIfAbsent(setting.split("=")[0], setting.split("=")[1]);
    }
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
      port = free.getLocalPort();
    }
    System.setProperty("hive.server2.thrift.port", Integer.toString(port));
    HiveConf conf = new HiveConf();
    if (!conf.get("hive.server2.transport.mode").equals("binary")) {
      throw new IllegalArgumentException("over HTTP, Hive ignores the bind host and listens on every interface");
    }
    if (Boolean.getBoolean("hive.strict.managed.tables")) {
      // Hive 4 would turn each refused table into an external one, which HDP 3 does not.
      for (String name : new String[] {"metastore.metadata.transformer.class", "hive.metastore.metadata.transformer.class"}) {
        System.setProperty(name, " ");
        conf.set(name, " ");
      }
    }
    HiveServer2 server = new HiveServer2();
    server.init(conf);
    server.start();
    url = "jdbc:hive2://" + HOST + ":" + port + "/default;user=etl" + System.getProperty("hivetest.url.options");
    connect();
  }

  /** The server opens its port in a thread of its own. */
  private void connect() throws Exception {
    for (int attempt = 0; connection == null; attempt++) {
      try {
        connection = new org.apache.hive.jdbc.HiveDriver().connect(url, new Properties());
      } catch (SQLException e) {
        if (attempt == 100) {
          throw e;
        }
        Thread.sleep(200);
      }
    }
  }

  @Override
  void handle(String request, List<String> fields) throws Exception {
    switch (request) {
      case "url":
        send("row", url);
        break;
      case "exec":
        execute(fields.get(0));
        break;
      default:
        throw new IllegalArgumentException("unknown request " + request);
    }
  }

  private void execute(String text) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (!statement.execute(text)) {
        return;
      }
      ResultSet rows = statement.getResultSet();
      Object[] fields = new Object[rows.getMetaData().getColumnCount()];
      while (rows.next()) {
        for (int i = 0; i < fields.length; i++) {
          Object value = rows.getObject(i + 1);
          fields[i] = value instanceof Timestamp ? value.toString().replaceFirst("\\.0$", "") : value;
        }
        send("row", fields);
      }
    }
  }
}
