// Package docs_test runs the examples in README.md and docs/*.md.
//
// Each page gets a temporary folder with a copy of examples/ in it, and its fenced blocks are taken in order:
//
//   - A block whose info string has a title, such as "yaml title=web.yaml" or "sclang title=SCFile", is written
//     to that file.
//   - In a "console" block, each line that starts with "$ " is run by sh in that folder, with the module's commands
//     first on PATH. It goes on to the next line if it ends in a backslash. Files last for the whole page, and a cd
//     for the block. $? is the status of the command before.
//   - The lines under a command are what it prints, on both streams. A line of "..." alone stands for any number
//     of lines. Spaces at the end of a line, and blank lines at the end, are ignored.
//   - A command may fail only if the page shows output for it, or asks for $? next.
//   - A command that uses kubectl, kustomize, helm, yq or patch needs that program. There is no cluster.
//
// Other blocks, such as "sh", are not run.
package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

type block struct {
	line  int // of the opening fence
	info  []string
	lines []string
}

func blocks(page string) (all []block) {
	var open block
	fence, indent := "", ""
	for i, line := range strings.Split(page, "\n") {
		text := strings.TrimSpace(line)
		switch {
		case fence == "" && strings.HasPrefix(text, "```"):
			info := strings.TrimLeft(text, "`")
			fence, indent = strings.TrimSuffix(text, info), line[:strings.Index(line, "`")]
			open = block{line: i + 1, info: strings.Fields(info)}
		case fence != "" && text == fence:
			all, fence = append(all, open), ""
		case fence != "":
			open.lines = append(open.lines, strings.TrimPrefix(line, indent))
		}
	}
	return all
}

type command struct {
	line int
	text string
	want []string
}

func (b block) commands(t *testing.T) (all []*command) {
	var last *command
	for i, line := range b.lines {
		switch text, isCommand := strings.CutPrefix(line, "$ "); {
		case isCommand:
			last = &command{line: b.line + 1 + i, text: text}
			all = append(all, last)
		case last == nil:
			t.Fatalf("line %d: a console block must start with a command", b.line)
		case strings.HasSuffix(last.text, `\`):
			last.text += "\n" + line
		default:
			last.want = append(last.want, line)
		}
	}
	return all
}

func TestPages(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		testenv.Skip(t, "the examples need a POSIX shell")
	}
	pages, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) { runPage(t, page) })
	}
}

func runPage(t *testing.T, page string) {
	text, err := os.ReadFile(page)
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	for _, b := range blocks(string(text)) {
		for _, word := range b.info {
			if name, ok := strings.CutPrefix(word, "title="); ok {
				path := filepath.Join(dir, strings.Trim(name, `"`))
				must(t, os.MkdirAll(filepath.Dir(path), 0o700))
				must(t, os.WriteFile(path, []byte(strings.Join(b.lines, "\n")+"\n"), 0o600))
			}
		}
		if slices.Contains(b.info, "console") {
			t.Run(fmt.Sprint("line", b.line), func(t *testing.T) { runBlock(t, page, dir, b.commands(t)) })
		}
	}
}

func runBlock(t *testing.T, page, dir string, commands []*command) {
	const end = "\x1e" // after each command's output, and again after its status
	var script strings.Builder
	for _, c := range commands {
		for word := range strings.FieldsSeq(c.text) {
			if slices.Contains([]string{"kubectl", "kustomize", "helm", "yq", "patch"}, word) && !strings.Contains(c.text, "--emit "+word) {
				testenv.Program(t, word)
			}
		}
		fmt.Fprintf(&script, "%s\nlast=$?; printf '%s%%s%[2]s' $last; (exit $last)\n", c.text, end)
	}
	sh := exec.Command("sh", "-c", script.String()+"true")
	sh.Dir = dir
	sh.Env = append(os.Environ(), "LC_ALL=C", "KUBECONFIG="+os.DevNull,
		"PATH="+testenv.Commands(t)+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := sh.CombinedOutput()
	results := strings.Split(string(out), end)
	if err != nil || len(results) != 2*len(commands)+1 {
		t.Fatalf("%s: the shell stopped early: %v\n%s", page, err, out)
	}
	for i, c := range commands {
		got, status := results[2*i], results[2*i+1]
		mayFail := len(c.want) > 0 || i+1 < len(commands) && strings.Contains(commands[i+1].text, "$?")
		if status != "0" && !mayFail || !matches(trimmed(c.want), trimmed(strings.Split(got, "\n"))) {
			t.Errorf("%s:%d: $ %s\nexited with %s and printed:\n%s\nbut the page says:\n%s", page, c.line, c.text, status, got, strings.Join(c.want, "\n"))
		}
	}
}

func trimmed(lines []string) (out []string) {
	for _, line := range lines {
		out = append(out, strings.TrimRight(line, " \t\r"))
	}
	for len(out) > 0 && out[len(out)-1] == "" {
		out = out[:len(out)-1]
	}
	return out
}

func matches(want, got []string) bool {
	switch {
	case len(want) == 0:
		return len(got) == 0
	case strings.TrimSpace(want[0]) == "...":
		return matches(want[1:], got) || len(got) > 0 && matches(want, got[1:])
	}
	return len(got) > 0 && want[0] == got[0] && matches(want[1:], got[1:])
}

func TestElision(t *testing.T) {
	for want, ok := range map[string]bool{"a b c": true, "a ... c": true, "... a b ...": true, "a b": false, "... b": false, "a ... d ...": false} {
		if matches(strings.Fields(want), []string{"a", "b", "c"}) != ok {
			t.Errorf("%q against a b c: want %v", want, ok)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
