//go:build unix

package files

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestWriteKeepsModeOwnerAndLinks(t *testing.T) {
	changes := twoFiles(t)
	must(t, os.Chmod("a", 0o751))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 1234
		must(t, os.Chown("a", owner, owner))
	}
	must(t, os.Symlink("a", "link"))
	must(t, os.Symlink("c", "dangling"))
	changes[0].Name = "link"
	must(t, Write(noWarning(t), append(changes, Change{Name: "dangling", New: []byte("made")})...))
	if got, want := folder(t), "a=new b=new c=made dangling=made link=new"; got != want {
		t.Errorf("left %s, want %s", got, want)
	}
	info, err := os.Stat("a")
	must(t, err)
	if uid := int(info.Sys().(*syscall.Stat_t).Uid); info.Mode() != 0o751 || uid != owner {
		t.Errorf("mode %v and owner %d, want 0751 and %d", info.Mode(), uid, owner)
	}
}

func TestASignalChangesNothing(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		changes := twoFiles(t)
		ctx, stop := catchSignals()
		err := disk{attributes: systemAttributes, rename: os.Rename, fill: func(f *os.File, data []byte) error {
			must(t, syscall.Kill(os.Getpid(), signal))
			<-ctx.Done()
			return fill(f, data)
		}}.write(ctx, changes)
		stop()
		if got := folder(t); err == nil || got != "a=old b=old" {
			t.Errorf("%v: error %v, left %s", signal, err, got)
		}
	}
}

func TestAFolderThatTakesNoFile(t *testing.T) {
	changes := twoFiles(t)
	shut := filepath.Join(t.TempDir(), "shut")
	if os.Geteuid() != 0 { // root is stopped only by a folder that is not there
		must(t, os.Mkdir(shut, 0o555))
	}
	err := Write(noWarning(t), append(changes, Change{Name: shut + "/c", New: []byte("new")})...)
	if got := folder(t); err == nil || strings.Contains(err.Error(), ".tmp") || got != "a=old b=old" {
		t.Errorf("error %v, left %s", err, got)
	}
}

func TestPatchAppliesTheDiff(t *testing.T) {
	program := testenv.Program(t, "patch")
	var long, longer strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&long, "line %d\n", i)
		fmt.Fprintf(&longer, "line %d\n", i)
		if i%7 == 0 {
			long.WriteString("kind: Pod\n")
			longer.WriteString("kind: Pod\n")
		}
		if i%20 == 0 || i%50 == 3 {
			longer.WriteString("added\n")
		}
	}
	if diff := (Change{StdinName, []byte(long.String()), []byte(longer.String())}).Diff(); strings.Contains(diff, "\n-") {
		t.Error("the diff of a long stream that only gains lines shows some as removed")
	}
	texts := [][2]string{
		{"a\nb\n", "a\nx\nb\n"}, {"a\r\nb\r\n", "a\r\nx\r\nb\r\n"}, {"a\nb", "a\nb\nx"}, {"a\nb", "x\na\nb"}, {"a\nb", "a\nb\n"},
		{"a\rb\r", "a\rx\rb\r"}, {"\xff\xfea\x00\n\x00", "\xff\xfea\x00\n\x00x\x00\n\x00"}, {"\xd6\xd0\n", "\xd6\xd0\nx\n"},
		{long.String(), longer.String()}, {longer.String(), long.String()},
	}
	root := Resolve(t.TempDir())
	must(t, os.MkdirAll(root+"/in/sub", 0o755))
	t.Chdir(root + "/in")
	must(t, os.Symlink("sub/target", "link"))
	names := []string{"plain", "./sub//x", "sub/../y", root + "/in/abs", "link", "../outside", "two words ", `q"\`, "tab\tline\n", "中文", "-dash"}
	for i, name := range names {
		for _, text := range [][2]string{texts[i%len(texts)], texts[0]} {
			must(t, os.WriteFile(name, []byte(text[0]), 0o644))
			diff := Change{name, []byte(text[0]), []byte(text[1])}.Diff()
			patch := exec.CommandContext(t.Context(), program, "-p1", "--batch", "--fuzz=0")
			patch.Stdin = strings.NewReader(diff)
			if name == "../outside" {
				patch.Dir = "/" // from where the name leads back into the test's folder
			}
			out, err := patch.CombinedOutput()
			if err != nil || strings.Contains(string(out), "offset") || !hasContent(name, []byte(text[1])) {
				t.Errorf("%q: %v\n%.300s\n%.300q", name, err, out, diff)
			}
		}
	}
}
