package hivetest

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
)

// engine is the recipe for one kind of JVM, and the one that is running.
type engine struct {
	name string
	// id names the engine's folders in jvm/ and in the cache.
	id        string
	jdk       jdk
	mainClass string
	// files are patterns for its pom, Java sources and class path resources, in jvm/.
	files   []string
	options []string

	inUse    sync.Mutex
	process  *process
	startErr error
}

var hiveEngines = map[Version]*engine{
	Hive4:  hiveEngine("Hive 4", "hive4", jdk17),
	Hive31: hiveEngine("Hive 3.1", "hive31", jdk8),
	Hive23: hiveEngine("Hive 2.3", "hive23", jdk8),
}

var h2Engine = &engine{
	name: "H2", id: "h2", jdk: jdk17, mainClass: "H2Server",
	files: []string{"Server.java", "h2/*"},
}

func hiveEngine(name, id string, jdk jdk) *engine {
	return &engine{
		name: name, id: id, jdk: jdk, mainClass: "HiveServer",
		files:   []string{"Server.java", "hive/*", id + "/*"},
		options: []string{"-Djline.terminal=none"},
	}
}

// optionsVariable adds JVM options. A benchmark wants -XX:TieredStopAtLevel=4 and a larger heap.
const optionsVariable = "SCD2HIVE_TEST_JAVA_OPTS"

// commonOptions suit many small statements: the quick compiler alone, and the cheapest collector.
var commonOptions = []string{
	"-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m", "-XX:+UseSerialGC", "-XX:-UsePerfData",
	"-Xms1g", "-Xmn600m", "-Xmx4g", "-XX:MetaspaceSize=256m", "-XX:+DisableExplicitGC",
	"-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote", "-XX:+DisplayVMOutputToStderr",
	"-Dfile.encoding=UTF-8", "-Duser.timezone=UTC", "-Duser.language=en", "-Duser.country=US",
}

func (e *engine) prepare() (java, classPath string, err error) {
	if java, err = e.jdk.java(); err == nil {
		classPath, err = e.install()
	}
	return java, classPath, err
}

func (e *engine) start() (*process, error) {
	java, classPath, err := e.prepare()
	if err != nil {
		return nil, err
	}
	args := slices.Concat(commonOptions, e.jdk.options, e.options, strings.Fields(os.Getenv(optionsVariable)),
		[]string{"-cp", classPath, e.mainClass, os.TempDir()})
	command := exec.Command(java, args...)
	command.Dir = os.TempDir()
	return startProcess(command)
}
