package report

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sclc/sclc/ast/diag"
)

// annotation returns a GitHub Actions workflow command, which is always one line.
func annotation(d diag.Diagnostic) string {
	level := string(d.Severity)
	if d.Severity == diag.Note {
		level = "notice"
	}
	properties := ""
	if at := place(d.Span); at.Line > 0 {
		file := strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(filepath.ToSlash(filepath.Clean(at.File))))
		properties = fmt.Sprintf("file=%s,line=%d,endLine=%d,", file, at.Line, at.EndLine)
		if at.Line == at.EndLine { // GitHub takes columns on one line only
			properties += fmt.Sprintf("col=%d,endColumn=%d,", at.Column, max(at.Column, at.EndColumn-1))
		}
	}
	message := d.Message
	for _, r := range d.Related {
		message += "\n" + position(r.Span) + r.Message
	}
	if d.Help != "" {
		message += "\nhelp: " + d.Help
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", level, properties, d.Code, escapeData(message))
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}
