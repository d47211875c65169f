package hivetest

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

//go:embed jvm
var jvmFiles embed.FS

// classPathFile lists an engine's jars in Maven's order, which settles the classes they share.
const classPathFile = "classpath.txt"

func cacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "scd2hive"), err
}

// install resolves the engine's jars and compiles its sources, and returns the class path.
func (e *engine) install() (string, error) {
	pom := e.id + ".pom"
	jarsDir, err := buildOnce(e.id+"-jars", []string{pom}, func(dir string) error { return resolveJars(dir, pom) })
	if err != nil {
		return "", err
	}
	list, err := os.ReadFile(filepath.Join(jarsDir, classPathFile))
	if err != nil {
		return "", err
	}
	jars := string(list)
	classes, err := buildOnce(e.id+"-classes", append([]string{pom}, e.files...), func(dir string) error {
		return e.compile(dir, jars)
	})
	return classes + string(os.PathListSeparator) + jars, err
}

func resolveJars(dir, pom string) error {
	maven, err := exec.LookPath("mvn")
	if err != nil {
		return fmt.Errorf("%w: install Maven (%w)", errMissingTool, err)
	}
	return runIn(dir, maven, "--batch-mode", "--quiet", "--file", pom, "-Dmdep.outputFile="+classPathFile,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath")
}

func (e *engine) compile(dir, jars string) error {
	javac, err := e.jdk.tool("javac")
	if err != nil {
		return err
	}
	args := []string{"-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-cp", jars}
	for _, file := range e.files {
		if strings.HasSuffix(file, ".java") {
			args = append(args, path.Base(file))
		}
	}
	return runIn(dir, javac, args...)
}

func runIn(dir, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// buildOnce returns a cache folder in which build has run on copies of the given files. The folder
// is named by their contents, and a lock keeps test binaries from building it at the same time.
func buildOnce(name string, files []string, build func(dir string) error) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	contents, digest, err := readJVMFiles(files)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, name+"-"+digest)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	done := filepath.Join(dir, "done")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	for i, file := range files {
		if err := os.WriteFile(filepath.Join(dir, path.Base(file)), contents[i], 0o644); err != nil {
			return "", err
		}
	}
	if err := build(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(done, nil, 0o644)
}

func readJVMFiles(files []string) (contents [][]byte, digest string, err error) {
	hash := sha256.New()
	for _, file := range files {
		content, err := jvmFiles.ReadFile(path.Join("jvm", file))
		if err != nil {
			return nil, "", err
		}
		hash.Write(content)
		contents = append(contents, content)
	}
	return contents, fmt.Sprintf("%.6x", hash.Sum(nil)), nil
}
