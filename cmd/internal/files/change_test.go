package files

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noWarning(t *testing.T) func(string) { return func(line string) { t.Error(line) } }

// twoFiles makes a and b in a new current folder, and returns a change for each.
func twoFiles(t *testing.T) (changes []Change) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a", "b"} {
		must(t, os.WriteFile(name, []byte("old"), 0o644))
		changes = append(changes, Change{name, []byte("old"), []byte("new")})
	}
	return changes
}

// folder lists every file of the current folder with its content, so that a temporary file shows.
func folder(t *testing.T) string {
	entries, err := os.ReadDir(".")
	must(t, err)
	var all []string
	for _, entry := range entries {
		data, err := os.ReadFile(entry.Name())
		must(t, err)
		all = append(all, entry.Name()+"="+string(data))
	}
	return strings.Join(all, " ")
}

func TestAFaultLeavesEachFileWhole(t *testing.T) {
	for _, tc := range []struct {
		name, files, says string
		second            func(f *os.File, cancel func()) error // while b is being staged
		before            func() error
		renameFails       string
	}{
		{name: "full disk", files: "a=old b=old", says: "cannot write b: " + syscall.ENOSPC.Error() + "\nno file was changed",
			second: func(f *os.File, _ func()) error { return errors.Join(f.Truncate(1), syscall.ENOSPC) }},
		{name: "interrupt", files: "a=old b=old", says: "interrupted\nno file was changed",
			second: func(_ *os.File, cancel func()) error { cancel(); return nil }},
		{name: "edited meanwhile", files: "a=own b=old", says: "cannot write a: it has changed since it was read\nno file was changed",
			second: func(*os.File, func()) error { return os.WriteFile("a", []byte("own"), 0o644) }},
		{name: "deleted meanwhile", files: "a=old", says: "cannot write b: it has changed since it was read\nno file was changed",
			before: func() error { return os.Remove("b") }},
		{name: "read-only file", files: "a=old b=old", says: "cannot write b: it is read-only\nno file was changed",
			before: func() error { return os.Chmod("b", 0o444) }},
		{name: "first rename", files: "a=old b=old", says: "cannot write a: permission denied\nno file was changed", renameFails: "a"},
		{name: "second rename", files: "a=new b=old", says: "cannot write b: permission denied\nonly these were written: a", renameFails: "b"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			changes := twoFiles(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if tc.before != nil {
				must(t, tc.before())
			}
			filled := 0
			err := disk{
				attributes: systemAttributes,
				fill: func(f *os.File, data []byte) error {
					must(t, fill(f, data))
					if filled++; filled == 2 && tc.second != nil {
						return tc.second(f, cancel)
					}
					return nil
				},
				rename: func(from, to string) error {
					if filepath.Base(to) == tc.renameFails {
						return &os.LinkError{Op: "rename", Old: from, New: to, Err: os.ErrPermission}
					}
					return os.Rename(from, to)
				},
			}.write(ctx, changes)
			if err == nil || err.Error() != tc.says {
				t.Errorf("error %q, want %q", err, tc.says)
			}
			if got := folder(t); got != tc.files {
				t.Errorf("left %s, want %s", got, tc.files)
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("y", len(p))), nil }

func TestReadStopsAtTheLimit(t *testing.T) {
	const most = 1 << 20
	name := filepath.Join(t.TempDir(), "big")
	must(t, os.WriteFile(name, []byte(strings.Repeat("y", most)), 0o644))
	if data, err := Read(name, nil, most); err != nil || len(data) != most {
		t.Errorf("at the limit: %d bytes, %v", len(data), err)
	}
	must(t, os.Truncate(name, most+1))
	for _, path := range []string{name, Stdin} {
		_, err := Read(path, endless{}, most)
		if _, ok := errors.AsType[*TooLarge](err); !ok {
			t.Errorf("%s: %v, want TooLarge", path, err)
		}
	}
}
