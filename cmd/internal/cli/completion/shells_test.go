package completion_test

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

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

// Each line, and what its last word becomes at a Tab. The folder holds "pod.yaml" and "my rules".
var completions = [][2]string{
	{"sclc compi", "compile"},
	{"sclc help expl", "explain"},
	{"sclc kuscia ren", "render"},
	{"sclc kuscia render --json-names s", "snake"},
	{"sclc compile --stri", "--strict"},
	{"sclc compile pod.yaml --emit j", "jsonpatch"},
	{"sclc compile --emit=j", "--emit=jsonpatch"},
	{"sclc check --format s", "sarif"},
	{"sclc check --ignore unused-v", "unused-variable"},
	{"sclc explain unused-w", "unused-weight"},
	{"sclc completion z", "zsh"},
	{"sclc compile -w po", "pod.yaml"},
	{"sclc compile -o po", "pod.yaml"},
	{"sclc compile --output=po", "--output=pod.yaml"},
	{"sclc fmt my", "my rules"},
	{"sclc compile --owner po", "po"},
}

// typist types its second argument into the shell that its first names, on a terminal, once that shell is ready.
const typist = `zmodload zsh/zpty; zpty shell $1; zpty -w shell $2; zpty -r shell seen '*ready42*'; zpty -wn shell $3; zpty -r shell seen '*done42*'`

func TestCompletionInBashAndZsh(t *testing.T) {
	for shell, start := range map[string][2]string{
		"bash": {"bash --norc -i", `eval "$(sclc completion bash)"`},
		"zsh":  {"zsh -f -i", "bindkey -e; autoload compinit; compinit -u -D; source <(sclc completion zsh)"},
	} {
		t.Run(shell, func(t *testing.T) {
			testenv.Program(t, shell)
			dir, keys, want := completionFolder(t), "", ""
			for _, c := range completions {
				keys, want = keys+c[0]+"\t\x01last \n", want+c[1]+"\n" // Ctrl-A goes to the start of the line
			}
			setUp := start[1] + `; last() { echo "${@: -1}" >>got; }; echo ready$((6*7))`
			inShell(t, dir, "zsh", "-fc", typist, "typist", start[0], setUp, keys+"echo done$((6*7))\n")
			if got, _ := os.ReadFile(filepath.Join(dir, "got")); string(got) != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

func TestCompletionInFish(t *testing.T) {
	dir := completionFolder(t)
	for _, c := range completions {
		out := inShell(t, dir, "fish", "--no-config", "-c", "sclc completion fish | source; complete -C $argv[1]", c[0])
		got, _, _ := strings.Cut(strings.TrimSpace(out), "\t")
		if got == "" {
			got = c[0][strings.LastIndex(c[0], " ")+1:]
		}
		if got != c[1] || strings.Count(out, "\n") > 1 {
			t.Errorf("%s: got %q, want %q", c[0], out, c[1])
		}
	}
}

func completionFolder(t *testing.T) string {
	dir := t.TempDir()
	for _, name := range []string{"pod.yaml", "my rules"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func inShell(t *testing.T, dir, shell string, args ...string) string {
	env := []string{"PATH=" + testenv.Commands(t) + string(os.PathListSeparator) + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TERM=xterm", "HISTFILE="}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, testenv.Program(t, shell), args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", shell, err, out)
	}
	return string(out)
}
