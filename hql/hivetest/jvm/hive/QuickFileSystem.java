import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;

/** Local files without permissions or checksums: Hadoop forks chmod or ls for each file otherwise. */
public final class QuickFileSystem extends LocalFileSystem {
  public QuickFileSystem() {
    super(new Raw());
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setWriteChecksum(false);
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return getRaw().open(path, bufferSize);
  }

  /** Refuses to replace a file, as HDFS does. Hive relies on that to number the files it appends. */
  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return !pathToFile(to).isFile() && super.rename(from, to);
  }

  private static final class Raw extends RawLocalFileSystem {
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    @Override
    public void setOwner(Path path, String user, String group) {}

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus file = super.getFileStatus(path);
      String user = System.getProperty("user.name");
      // Tez insists that its staging folder is private, and Hive that its scratch root is not.
      FsPermission mode = new FsPermission((short) (path.getName().equals("scratch") ? 0777 : 0700));
      return new FileStatus(file.getLen(), file.isDirectory(), 1, file.getBlockSize(),
          file.getModificationTime(), 0, mode, user, user, file.getPath());
    }
  }
}
