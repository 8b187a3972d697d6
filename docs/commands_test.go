package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestCommandsPageHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("commands.md")
	must(t, err)
	sclc := filepath.Join(testenv.Commands(t), "sclc")
	flagLine, commandLine := regexp.MustCompile(`(?m)^  (?:(-\w), )?(--[\w-]+)`), regexp.MustCompile(`(?m)^  (\w+)  `)
	flags := 0
	var visit func(words ...string)
	visit = func(words ...string) {
		help, err := exec.Command(sclc, append(words, "--help")...).Output()
		must(t, err)
		mentions := func(text string) {
			if text != "" && !regexp.MustCompile("[` ]"+text+"[` ]").Match(page) {
				t.Errorf("commands.md lacks %s, from the help of sclc %s", text, strings.Join(words, " "))
			}
		}
		mentions(strings.Join(append([]string{"sclc"}, words...), " "))
		for _, names := range flagLine.FindAllStringSubmatch(string(help), -1) {
			flags++
			mentions(names[1])
			mentions(names[2])
		}
		_, commands, _ := strings.Cut(string(help), "\nCommands:\n")
		for _, name := range commandLine.FindAllStringSubmatch(commands, -1) {
			visit(append(words, name[1])...)
		}
	}
	if visit(); flags < 50 {
		t.Errorf("found only %d flags: has the layout of the help changed?", flags)
	}
}

func TestLinks(t *testing.T) {
	pages, err := filepath.Glob("*.md")
	must(t, err)
	link := regexp.MustCompile(`\]\(([^):#\s]*)#?([^):\s]*)\)`)
	for _, page := range append(pages, "../README.md") {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, m := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil || m[2] != "" && !hasHeading(t, target, m[2]) {
				t.Errorf("%s: the link %s leads nowhere", page, m[0][1:])
			}
		}
	}
}

func hasHeading(t *testing.T, page, anchor string) bool {
	text, err := os.ReadFile(page)
	must(t, err)
	return regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(anchor), "-", "[- ]") + `\??\r?$`).Match(text)
}
