import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import java.util.stream.Stream;

/**
 * Answers requests on stdin and stdout until stdin ends. A message is one line: a word, then base64
 * fields. A request gets any number of messages, of which the last is "ok" or "error".
 */
abstract class Server {
  private static final String NULL = "\\N";
  private static final String SHARED_MEMORY = "/dev/shm";

  private final PrintStream replies =
      new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));

  /** Holds every file that the engine writes. */
  protected Path dir;

  abstract void start() throws Exception;

  abstract void handle(String request, List<String> fields) throws Exception;

  final void serve(String tempFolder) throws IOException {
    System.setOut(System.err);
    boolean memoryIsRoomy = new File(SHARED_MEMORY).getUsableSpace() > 4L << 30;
    dir = Files.createTempDirectory(Paths.get(memoryIsRoomy ? SHARED_MEMORY : tempFolder), "hivetest-");
    try {
      start();
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line; (line = requests.readLine()) != null; ) {
        answer(line.split(" ", -1));
      }
    } catch (Throwable e) {
      e.printStackTrace();
    } finally {
      delete(dir);
      Runtime.getRuntime().halt(0); // Hive's own threads and shutdown hooks would linger.
    }
  }

  private void answer(String[] words) {
    List<String> fields = new ArrayList<>();
    for (int i = 1; i < words.length; i++) {
      fields.add(new String(Base64.getDecoder().decode(words[i]), UTF_8));
    }
    try {
      if (words[0].equals("dir")) {
        send("row", dir.toString());
      } else {
        long before = cpuNanoseconds();
        handle(words[0], fields);
        send("cpu", cpuNanoseconds() - before + "ns");
      }
      send("ok");
    } catch (Throwable e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      send("error", e.getMessage() == null ? e.toString() : e.getMessage(), trace.toString());
    }
    replies.flush();
  }

  private static long cpuNanoseconds() {
    return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
  }

  final void send(String word, Object... fields) {
    replies.print(word);
    for (Object field : fields) {
      String text = field == null ? NULL : field.toString();
      replies.print(" " + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)));
    }
    replies.print('\n');
  }

  static void delete(Path root) {
    try (Stream<Path> paths = Files.walk(root)) {
      paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
    } catch (IOException | UncheckedIOException e) {
      // Already gone.
    }
  }
}
