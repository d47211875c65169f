package hivetest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var errMissingTool = errors.New("a tool is missing")

// jdk says where to find a Java release and how to start it.
type jdk struct {
	// release is how the version that "java -version" prints must begin.
	release string
	// homeVariable names the environment variable that holds its folder.
	homeVariable string
	// cacheFolder is where .ci/run installs it. Without one, PATH is searched.
	cacheFolder string
	options     []string
}

var (
	jdk8  = jdk{release: "1.8", homeVariable: "JAVA8_HOME", cacheFolder: "jdk8"}
	jdk17 = jdk{release: "17", homeVariable: "JAVA_HOME", options: opens(
		"java.io", "java.lang", "java.lang.reflect", "java.net", "java.nio", "java.text", "java.time", "java.util",
		"java.util.concurrent", "java.util.concurrent.atomic", "java.util.regex", "sun.nio.ch",
	)}
)

// opens lets Hive reflect on packages of the JDK, as Java 8 did.
func opens(packages ...string) []string {
	options := make([]string, len(packages))
	for i, name := range packages {
		options[i] = "--add-opens=java.base/" + name + "=ALL-UNNAMED"
	}
	return options
}

// java returns the launcher, if it is of the right release: Hadoop fails obscurely on later ones.
func (j jdk) java() (string, error) {
	java, err := j.tool("java")
	if err != nil {
		return "", err
	}
	version, err := exec.Command(java, "-version").CombinedOutput()
	if err != nil || !strings.Contains(string(version), `version "`+j.release) {
		return "", fmt.Errorf("%w: set %s to a JDK %s; %s is %s", errMissingTool, j.homeVariable, j.release, java, version)
	}
	return java, nil
}

func (j jdk) tool(name string) (string, error) {
	home := os.Getenv(j.homeVariable)
	if home == "" && j.cacheFolder != "" {
		cache, err := cacheDir()
		if err != nil {
			return "", err
		}
		home = filepath.Join(cache, j.cacheFolder)
	}
	if home != "" {
		name = filepath.Join(home, "bin", name)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%w: install JDK %s and set %s (%w)", errMissingTool, j.release, j.homeVariable, err)
	}
	return path, nil
}
