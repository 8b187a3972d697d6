// Package printer writes a syntax tree in its one canonical form.
package printer

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/ir/relation"
)

// Format returns the canonical text of a file. Within a block of lines, the primary selectors start in one column
// and so do the trailing comments; one blank line separates the blocks. A line that did not parse stays as it is.
func Format(file *ast.File) []byte {
	var blocks []string
	for rest := file.Lines; len(rest) > 0; {
		end := slices.Index(rest, ast.Line{})
		if end < 0 {
			end = len(rest)
		}
		if end > 0 {
			blocks = append(blocks, block(rest[:end]))
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return []byte(strings.Join(blocks, "\n"))
}

func block(lines []ast.Line) string {
	headWidth, codeWidth := 0, 0
	for _, line := range lines {
		if rule, ok := line.Stmt.(*ast.Rule); ok {
			headWidth = max(headWidth, len(head(rule)))
		}
	}
	code := make([]string, len(lines))
	for i, line := range lines {
		code[i] = statement(line.Stmt, headWidth)
		if line.Comment != "" {
			codeWidth = max(codeWidth, textfile.Width(code[i]))
		}
	}
	for i, line := range lines {
		if code[i] != "" && line.Comment != "" {
			code[i] = pad(code[i], codeWidth)
		}
		code[i] += line.Comment + "\n"
	}
	return strings.Join(code, "")
}

// pad fills text out to the width, and adds the space that separates it from the next column.
func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(width-textfile.Width(text), 0)+1)
}

func statement(stmt ast.Stmt, headWidth int) string {
	switch s := stmt.(type) {
	case *ast.Bad:
		return s.Span.Text()
	case *ast.Include:
		return "include " + word(s.Path)
	case *ast.Target:
		return "target " + s.Setting + " " + word(s.Value)
	case *ast.Default:
		return "default " + s.Setting + " " + word(s.Key)
	case *ast.Let:
		return "let $" + s.Name.Name + " = " + selector(s.Value)
	case *ast.Rule:
		return pad(head(s), headWidth) + selector(s.Primary) + " " + constraint(s)
	}
	return ""
}

func head(r *ast.Rule) string {
	if r.Preferred {
		return "preferred:" + optional("", r.Weight)
	}
	return "required:" + optional("", r.Weight)
}

// constraint returns all that follows the primary selector.
func constraint(r *ast.Rule) string {
	text := string(r.Op) + optional(" ", r.Count)
	if r.Target != nil {
		kind, known := relation.Named(string(r.Op))
		if operand := kind.Row().Operand; known && (operand == relation.Count || operand == relation.OptionalCount) {
			text += " of"
		}
		text += " " + selector(r.Target)
	}
	if len(r.Taints) > 0 {
		text += " " + join(r.Taints, ", ", taint)
	}
	if len(r.Clauses) > 0 {
		text += " " + join(r.Clauses, " ", clause)
	}
	return text
}

func clause(c ast.Clause) string {
	switch c.Kind {
	case ast.In:
		return "in " + selector(c.Namespaces)
	case ast.WithTainted:
		return string(c.Kind)
	default:
		return string(c.Kind) + " " + word(c.Key)
	}
}

func taint(t ast.Taint) string {
	return orStar(t.Key) + optional("=", t.Value) + optional(":", t.Effect) + optional(" for ", t.Seconds)
}

func selector(node ast.Selector) string {
	switch s := node.(type) {
	case *ast.Or:
		var text strings.Builder
		for i, operand := range s.Operands {
			if i > 0 && s.Spelled[i-1] {
				text.WriteString(" or ")
			} else if i > 0 {
				text.WriteString(", ")
			}
			text.WriteString(selector(operand))
		}
		return text.String()
	case *ast.And:
		return join(s.Operands, " and ", selector)
	case *ast.Not:
		return "not " + selector(s.X)
	case *ast.Paren:
		return "(" + selector(s.X) + ")"
	case *ast.Variable:
		return "$" + s.Name
	case *ast.Self:
		return "self"
	case *ast.Pick:
		return s.Field + "(" + join(s.Values, ", ", word) + ")"
	case *ast.Name:
		return word(s.Word)
	case *ast.Label:
		return word(s.Key) + ":" + orStar(s.Value)
	case *ast.Compare:
		if s.Less {
			return word(s.Key) + " < " + word(s.Bound)
		}
		return word(s.Key) + " > " + word(s.Bound)
	}
	return "*"
}

// word keeps quotes, which matter: "zone" is a label of that name, and zone is not.
func word(w ast.Word) string {
	if w.Quoted {
		return `"` + w.Text + `"`
	}
	return w.Text
}

func optional(prefix string, w *ast.Word) string {
	if w == nil {
		return ""
	}
	return prefix + word(*w)
}

func orStar(w *ast.Word) string {
	if w == nil {
		return "*"
	}
	return word(*w)
}

func join[T any](items []T, separator string, text func(T) string) string {
	return strings.Join(xslices.Map(items, text), separator)
}
