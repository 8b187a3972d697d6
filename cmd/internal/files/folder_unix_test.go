//go:build unix

package files

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAReadOnlyFolderIsNamedAsTheCause(t *testing.T) {
	if os.Geteuid() == 0 { // root may write anywhere
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := syscall.Seteuid(0); err != nil {
				t.Fatal(err)
			}
		})
		t.Setenv("TMPDIR", "/tmp") // root's own may be closed to others
	}
	dir := t.TempDir()
	name := filepath.Join(dir, "a")
	if err := errors.Join(os.WriteFile(name, []byte("old"), 0o600), os.Chmod(dir, 0o500)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(dir, 0o700) })
	if err := Write(noWarning(t), Change{Name: name, New: []byte("new")}); !errors.Is(err, errFolder) || !hasContent(name, []byte("old")) {
		t.Fatalf("got %v, or the file has changed", err)
	}
}
