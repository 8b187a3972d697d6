// Package docs holds the pages of the manual that sclc itself prints.
package docs

import (
	_ "embed"
	"strings"
)

//go:embed diagnostics.md
var diagnostics string

// Section is what the manual says about one diagnostic code.
type Section struct {
	Code string
	Text string // Markdown, without the heading
}

// Diagnostics returns the sections of diagnostics.md, in their order.
func Diagnostics() []Section {
	var sections []Section
	inside, fenced := false, false
	for line := range strings.Lines(diagnostics) {
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		switch {
		case !fenced && strings.HasPrefix(line, "## "):
			name := strings.Trim(line[3:], "` \r\n")
			if inside = strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == ""; inside {
				sections = append(sections, Section{Code: name})
			}
		case !fenced && strings.HasPrefix(line, "# "):
			inside = false
		case inside:
			sections[len(sections)-1].Text += line
		}
	}
	for i := range sections {
		sections[i].Text = strings.TrimSpace(sections[i].Text)
	}
	return sections
}
