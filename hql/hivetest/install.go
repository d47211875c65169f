package hivetest

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"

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
	jarsDir, err := buildOnce(e.id+"-jars", []string{e.id + "/pom.xml"}, resolveJars)
	if err != nil {
		return "", err
	}
	list, err := os.ReadFile(filepath.Join(jarsDir, classPathFile))
	if err != nil {
		return "", err
	}
	jars := string(list)
	classes, err := buildOnce(e.id+"-classes", e.files, func(dir string) error {
		return e.compile(dir, jars)
	})
	return classes + string(os.PathListSeparator) + jars, err
}

func resolveJars(dir string) error {
	maven, err := exec.LookPath("mvn")
	if err != nil {
		return fmt.Errorf("%w: install Maven (%w)", errMissingTool, err)
	}
	return runIn(dir, maven, "--batch-mode", "--quiet", "-Dmdep.outputFile="+classPathFile,
		"org.apache.maven.plugins:maven-dependency-plugin:3.6.1:build-classpath")
}

func (e *engine) compile(dir, jars string) error {
	javac, err := e.jdk.tool("javac")
	if err != nil {
		return err
	}
	args := []string{"-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-d", ".", "-cp", jars}
	sources, err := fs.Glob(os.DirFS(dir), "*.java")
	if err != nil {
		return err
	}
	return runIn(dir, javac, append(args, sources...)...)
}

func runIn(dir, program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// buildOnce returns a cache folder in which build has run on copies of the matching files. The folder
// is named by their contents, and one lock for all keeps two Mavens from writing to the same repository.
func buildOnce(name string, patterns []string, build func(dir string) error) (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	contents, digest, err := readJVMFiles(patterns)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, name+"-"+digest)
	done := filepath.Join(dir, "done")
	if exists(done) {
		return dir, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(cache, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(done) {
		return dir, nil
	}
	for file, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, file), content, 0o644); err != nil {
			return "", err
		}
	}
	if err := build(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(done, nil, 0o644)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// readJVMFiles returns the matching files by base name, and a short hash of them all.
func readJVMFiles(patterns []string) (contents map[string][]byte, digest string, err error) {
	contents = map[string][]byte{}
	hash := sha256.New()
	for _, pattern := range patterns {
		files, err := fs.Glob(jvmFiles, path.Join("jvm", pattern))
		if err != nil {
			return nil, "", err
		}
		for _, file := range files {
			content, err := jvmFiles.ReadFile(file)
			if err != nil {
				return nil, "", err
			}
			hash.Write(content)
			contents[path.Base(file)] = content
		}
	}
	return contents, fmt.Sprintf("%.6x", hash.Sum(nil)), nil
}
