<configuration>
  <!-- Local files, and no child processes. -->
  <property><name>fs.file.impl</name><value>QuickFileSystem</value></property>
  <property><name>hadoop.tmp.dir</name><value>${hivetest.dir}/hadoop</value></property>
  <property><name>hadoop.security.group.mapping</name><value>org.apache.hadoop.security.NullGroupsMapping</value></property>
</configuration>
