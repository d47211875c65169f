<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>scd2hive</groupId>
  <artifactId>h2</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>com.h2database</groupId><artifactId>h2</artifactId><version>2.3.232</version>
    </dependency>
  </dependencies>
</project>
