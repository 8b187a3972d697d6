// Package testenv gives tests what they need from the machine: outside programs, outside data and this
// module's own commands.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Skip ends a test that this machine cannot run. In CI, which must run every test, it fails.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...) //nolint:forbidigo // the one place that may
}

// Program returns the path of a program on PATH, and calls Skip if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, "%s is not on PATH: `.ci/run install` installs the programs that tests use, and prints the folder to add", name)
	}
	return path
}

// Data returns the folder of real-world manifests, and calls Skip if there is none.
func Data(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("SCLC_TESTDATA")
	if dir == "" {
		Skip(t, "set SCLC_TESTDATA to a folder of real-world manifests to run this test")
	}
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("SCLC_TESTDATA: %v", err)
	}
	return dir
}

// process is what the tests of one package share.
var process struct {
	sync.Mutex
	running  bool
	cleanups []func()
}

// Run runs a package's tests and then releases what they shared. A package that uses Commands or a cluster needs
//
//	func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }
func Run(m *testing.M) int {
	process.running = true
	defer func() {
		for _, cleanup := range process.cleanups {
			cleanup()
		}
	}()
	return m.Run()
}

// SharedDir returns a new folder that lasts until the package's last test has ended. Then stop is
// called and the folder is removed.
func SharedDir(t testing.TB, stop func()) string {
	t.Helper()
	process.Lock()
	defer process.Unlock()
	if !process.running {
		t.Fatal("this package needs: func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }")
	}
	dir, err := os.MkdirTemp("", "sclc-test-")
	if err != nil {
		t.Fatal(err)
	}
	process.cleanups = append(process.cleanups, func() {
		stop()
		_ = os.RemoveAll(dir) // nobody is left to tell
	})
	return dir
}

func Root(t testing.TB) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatalf("go env GOMOD: %v", err)
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
}

var commands struct {
	sync.Mutex
	dir string
}

// Commands builds ./cmd/... once, and returns the folder that holds the programs.
func Commands(t testing.TB) string {
	t.Helper()
	commands.Lock()
	defer commands.Unlock()
	if commands.dir == "" {
		dir := SharedDir(t, func() {})
		build := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "./cmd/...")
		build.Dir = Root(t)
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("go build: %v\n%s", err, out)
		}
		watchSources(t, build.Dir)
		commands.dir = dir
	}
	return commands.dir
}

// watchSources makes the test cache depend on the module's Go files, which only a child process has read.
func watchSources(t testing.TB, root string) {
	t.Helper()
	err := filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return err // listing a folder records the size and time of each file in it
	})
	if err != nil {
		t.Fatal(err)
	}
}

func Command(t testing.TB, name string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(Commands(t), name)
}
