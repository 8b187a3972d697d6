package files_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/limit"
)

func TestReadUpToTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "dump")
	for _, size := range []int{100, 4096, 4097, 3<<20 + 7} {
		text := strings.Repeat("0123456789\n", size/11+1)[:size]
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{path, files.Stdin} {
			if data, err := files.Read(name, strings.NewReader(text), size); err != nil || string(data) != text {
				t.Errorf("%s: %d of %d bytes: %v", name, len(data), size, err)
			}
			if _, err := files.Read(name, strings.NewReader(text), size-1); !errors.As(err, new(*files.TooLarge)) {
				t.Errorf("%s: %d bytes pass a limit of one less: %v", name, size, err)
			}
		}
	}
}

func TestReadGoesOnWhereStdinStands(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "dump"), strings.Repeat("0123456789\n", 1000)
	err := os.WriteFile(path, []byte("read before\n"+text), 0o600)
	stdin, openErr := os.Open(path)
	_, seekErr := stdin.Seek(int64(len("read before\n")), io.SeekStart)
	data, readErr := files.Read(files.Stdin, stdin, limit.DumpBytes)
	if err := errors.Join(err, openErr, seekErr, readErr, stdin.Close()); err != nil || string(data) != text {
		t.Errorf("%d of %d bytes: %v", len(data), len(text), err)
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) {
	return copy(into, "not a list\n"+strings.Repeat(" ", 4000)), nil
}

func TestOnlyAListMayBeLongerInAPipe(t *testing.T) {
	_, err := files.Read(files.Stdin, endless{}, limit.DumpBytes)
	if large, ok := errors.AsType[*files.TooLarge](err); !ok || *large != (files.TooLarge{Name: files.StdinName, Most: limit.ManifestBytes}) {
		t.Errorf("an endless pipe gives %v", err)
	}
	list := io.MultiReader(strings.NewReader("items:\n"), io.LimitReader(endless{}, limit.ManifestBytes))
	if data, err := files.Read(files.Stdin, list, limit.DumpBytes); len(data) <= limit.ManifestBytes {
		t.Errorf("a List gives %d bytes: %v", len(data), err)
	}
}
