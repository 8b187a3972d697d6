// Package release_test holds the promises made to users of the release: its Go API keeps working, what it wrote
// stays as it is, and the same rules compile to the same pod templates.
package release_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

const releasedCommit = "b3aadb6"

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkOutRelease returns a folder that holds the source of the released commit.
func checkOutRelease(t *testing.T) string {
	t.Helper()
	git := exec.Command(testenv.Program(t, "git"), "archive", releasedCommit)
	git.Dir = testenv.Root(t)
	archive, err := git.Output()
	if err != nil {
		testenv.Skip(t, "this needs a clone whose history has the released commit %s: %v", releasedCommit, err)
	}
	dir, entries := t.TempDir(), tar.NewReader(bytes.NewReader(archive))
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		must(t, err)
		if header.Typeflag != tar.TypeReg {
			continue
		}
		data, err := io.ReadAll(entries)
		must(t, err)
		path := filepath.Join(dir, header.Name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, data, 0o600))
	}
}
