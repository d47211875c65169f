<!-- Shadows Hadoop's hundreds of defaults, keeping the one that its code lacks. -->
<configuration>
  <property><name>fs.AbstractFileSystem.file.impl</name><value>org.apache.hadoop.fs.local.LocalFs</value></property>
</configuration>
