import java.io.*;
import java.lang.reflect.*;
import java.sql.*;
import java.util.*;
import org.apache.hive.beeline.BeeLine;

/** Runs the real Beeline on a file, against a JDBC driver that only records what it is sent. */
final class BeelineSplitter {
  private static final String URL = "jdbc:record:";
  private static final List<String> statements = new ArrayList<>();

  static List<String> split(String file) throws Exception {
    statements.clear();
    Driver driver = recorder(Driver.class);
    DriverManager.registerDriver(driver);
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    try (BeeLine beeline = new BeeLine()) {
      beeline.setOutputStream(new PrintStream(printed));
      beeline.setErrorStream(new PrintStream(printed));
      String[] args = {"-u", URL, "-n", "test", "-p", "test", "--silent=true", "-f", file};
      if (beeline.begin(args, null) != 0) {
        throw new IOException("Beeline failed: " + printed);
      }
    } finally {
      DriverManager.deregisterDriver(driver);
    }
    return statements;
  }

  private static <T> T recorder(Class<T> type) {
    ClassLoader loader = BeelineSplitter.class.getClassLoader();
    return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, BeelineSplitter::answer));
  }

  private static Object answer(Object self, Method method, Object[] args) {
    switch (method.getName()) {
      case "acceptsURL":
        return URL.equals(args[0]);
      case "execute":
        statements.add((String) args[0]);
        return false;
      case "getUpdateCount":
        return -1;
      case "equals":
        return self == args[0];
      default:
        return emptyValue(method.getReturnType());
    }
  }

  private static Object emptyValue(Class<?> type) {
    if (type == boolean.class) {
      return false;
    } else if (type == int.class) {
      return 0;
    } else if (type == String.class) {
      return "";
    }
    return type.isInterface() ? recorder(type) : null;
  }
}
