package lsp

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sclc/sclc/internal/test/testenv"
)

// TestNeovim runs testdata/edit.lua in Neovim, set up by the very lines that the manual gives.
func TestNeovim(t *testing.T) {
	nvim, dir := testenv.Program(t, "nvim"), t.TempDir()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "editors.md"))
	must(t, err)
	_, setup, _ := strings.Cut(string(page), "```lua\n")
	setup, _, _ = strings.Cut(setup, "```")
	script, err := os.ReadFile("testdata/edit.lua")
	must(t, err)
	for name, text := range map[string]string{"init.lua": setup, "edit.lua": string(script), "SCFile": "let $db=db # 😀\r\nrequired：web＾＄dp\r\n"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	path := testenv.Commands(t) + string(os.PathListSeparator) + os.Getenv("PATH")
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, nvim, "--headless", "-n", "-i", "NONE", "-u", "init.lua", "SCFile", "-c", "luafile edit.lua", "-c", "cquit")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+path)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"} {
		cmd.Env = append(cmd.Env, name+"="+dir)
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	saved, err := os.ReadFile(filepath.Join(dir, "SCFile"))
	must(t, err)
	if want := "let $db = db # 😀\r\nrequired: web ^ $db\r\n"; string(saved) != want {
		t.Errorf("saved %q, want %q", saved, want)
	}
}
