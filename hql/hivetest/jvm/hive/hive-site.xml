<configuration>
  <!-- Only places and latency are set here.
       What decides whether a statement compiles, or what it returns, keeps its default. -->
  <property><name>hive.metastore.warehouse.dir</name><value>file://${hivetest.dir}/warehouse</value></property>
  <property><name>hive.exec.scratchdir</name><value>${hivetest.dir}/scratch</value></property>
  <property><name>hive.exec.local.scratchdir</name><value>${hivetest.dir}/local</value></property>
  <property><name>hive.user.install.directory</name><value>${hivetest.dir}/user</value></property>
  <property><name>hive.query.results.cache.directory</name><value>${hivetest.dir}/results/scratch</value></property>
  <property><name>hive.jar.directory</name><value>${hivetest.dir}/jars</value></property>
  <!-- An embedded metastore in memory. -->
  <property><name>javax.jdo.option.ConnectionURL</name><value>jdbc:derby:memory:metastore;create=true</value></property>
  <property><name>datanucleus.schema.autoCreateAll</name><value>true</value></property>
  <property><name>hive.metastore.schema.verification</name><value>false</value></property>
  <property><name>hive.notification.event.poll.interval</name><value>0s</value></property>
  <property><name>hive.scheduled.queries.executor.enabled</name><value>false</value></property>
  <!-- Tez inside this process, with no listener. -->
  <property><name>hive.execution.engine</name><value>tez</value></property>
  <property><name>tez.local.mode</name><value>true</value></property>
  <property><name>tez.local.mode.without.network</name><value>true</value></property>
  <property><name>tez.am.tez-ui.webservice.enable</name><value>false</value></property>
  <property><name>tez.ignore.lib.uris</name><value>true</value></property>
  <property><name>tez.runtime.optimize.local.fetch</name><value>true</value></property>
  <property><name>tez.am.disable.client-version-check</name><value>true</value></property>
  <property><name>tez.dag.recovery.enabled</name><value>false</value></property>
  <property><name>tez.staging-dir</name><value>${hivetest.dir}/tez</value></property>
  <property><name>tez.session.am.dag.submit.timeout.secs</name><value>-1</value></property>
  <property><name>hive.rpc.query.plan</name><value>true</value></property>
  <property><name>hive.tez.container.size</name><value>512</value></property>
  <property><name>hive.tez.exec.inplace.progress</name><value>false</value></property>
  <!-- Small buffers, short waits, and no second try at a task that a guard has failed. -->
  <property><name>tez.runtime.io.sort.mb</name><value>8</value></property>
  <property><name>tez.runtime.unordered.output.buffer.size-mb</name><value>4</value></property>
  <property><name>tez.runtime.shuffle.fetch.buffer.percent</name><value>0.05</value></property>
  <property><name>tez.am.task.max.failed.attempts</name><value>1</value></property>
  <property><name>tez.task.am.heartbeat.interval-ms.max</name><value>5</value></property>
  <property><name>tez.task.get-task.sleep.interval-ms.max</name><value>5</value></property>
  <property><name>tez.generate.debug.artifacts</name><value>false</value></property>
  <property><name>tez.task.resource.calculator.process-tree.class</name><value>org.apache.tez.util.TezMxBeanResourceCalculator</value></property>
  <!-- MapReduce inside this process, for the sessions that choose it. -->
  <property><name>hive.exec.submit.local.task.via.child</name><value>false</value></property>
  <property><name>hive.exec.counters.pull.interval</name><value>10</value></property>
  <property><name>hive.exec.show.job.failure.debug.info</name><value>false</value></property>
  <property><name>mapreduce.framework.name</name><value>local</value></property>
  <property><name>mapreduce.cluster.local.dir</name><value>${hivetest.dir}/mapreduce</value></property>
  <property><name>mapreduce.jobtracker.staging.root.dir</name><value>${hivetest.dir}/staging</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>8</value></property>
</configuration>
