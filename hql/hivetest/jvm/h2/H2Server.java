import java.math.BigDecimal;
import java.sql.*;
import java.util.List;

/** H2 in Oracle mode, in memory. */
public final class H2Server extends Server {
  private Connection connection;

  public static void main(String[] args) throws Exception {
    new H2Server().serve(args[0]);
  }

  @Override
  void start() throws SQLException {
    connection = DriverManager.getConnection("jdbc:h2:mem:;MODE=Oracle;DEFAULT_NULL_ORDERING=HIGH");
  }

  @Override
  void handle(String request, List<String> fields) throws SQLException {
    switch (request) {
      case "reset":
        connection.close();
        start();
        break;
      case "exec":
        try (Statement statement = connection.createStatement()) {
          if (statement.execute(fields.get(0))) {
            sendRows(statement.getResultSet());
          }
        }
        break;
      default:
        throw new IllegalArgumentException("unknown request " + request);
    }
  }

  private void sendRows(ResultSet rows) throws SQLException {
    Object[] fields = new Object[rows.getMetaData().getColumnCount()];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = rows.getMetaData().getColumnLabel(i + 1).toLowerCase();
    }
    send("columns", fields);
    while (rows.next()) {
      for (int i = 0; i < fields.length; i++) {
        Object value = rows.getObject(i + 1);
        fields[i] =
            value instanceof BigDecimal
                ? ((BigDecimal) value).stripTrailingZeros().toPlainString()
                : rows.getString(i + 1);
      }
      send("row", fields);
    }
  }
}
