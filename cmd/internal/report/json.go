package report

import "github.com/sclc/sclc/ast/diag"

// Diagnostic is a finding as --format json gives it. Its fields are a contract.
type Diagnostic struct {
	Code     string        `json:"code"`
	Severity diag.Severity `json:"severity"`
	Message  string        `json:"message"`
	Place
	Related []Related `json:"related"`
	Help    string    `json:"help"`
}

// Related is a further place that a finding involves.
type Related struct {
	Place
	Message string `json:"message"`
}

// Place counts lines and characters from 1, and ends just after its last character. It is zero for no place.
type Place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

func place(at diag.Span) Place {
	return Place{at.File(), at.Line(), at.Column(), end(at).Line(), end(at).Column()}
}

// Diagnostics returns the findings in their JSON form. No list in it is null.
func Diagnostics(found diag.List) []Diagnostic {
	all := make([]Diagnostic, len(found))
	for i, d := range found {
		all[i] = Diagnostic{d.Code, d.Severity, d.Message, place(d.Span), make([]Related, len(d.Related)), d.Help}
		for j, r := range d.Related {
			all[i].Related[j] = Related{place(r.Span), r.Message}
		}
	}
	return all
}
