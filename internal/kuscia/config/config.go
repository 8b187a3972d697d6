// Package config is Kuscia's engine for config templates, quirks included: Go's text/template over a map of
// escaped strings, and {{{.queries}}} into JSON values.
package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
)

const (
	templateName = "config-template" // Kuscia's, which a template can define or call
	queryFunc    = "kuscia"
	visitFunc    = "visit" // added after parsing, so no template can call it
	mostWarnings = 100     // of one template
	mostText     = 1 << 20 // bytes: a template is stored in a ConfigMap, which holds no more
)

// Builtins returns the variables that Kuscia sets, apart from one for each port.
func Builtins() []string {
	return []string{
		"TASK_ID", "TASK_INPUT_CONFIG", "TASK_CLUSTER_DEFINE", "SERVING_ID", "INPUT_CONFIG", "CLUSTER_DEFINE",
		"KUSCIA_DOMAIN_ID", "ALLOCATED_PORTS", "CONTAINER_CPU_LIMIT", "CONTAINER_MEM_LIMIT",
		"SERVER_CERT_FILE", "SERVER_PRIVATE_KEY_FILE", "CLIENT_CERT_FILE", "CLIENT_PRIVATE_KEY_FILE", "TRUSTED_CA_FILE",
		"KUSCIA_API_PROTOCOL", "KUSCIA_API_TOKEN", "KUSCIA_DOMAIN_KEY_DATA",
	}
}

// OnlyFor says which runs have a variable, or nothing if it is not one that depends on the kind of run.
func OnlyFor(variable string) string {
	switch variable {
	case "TASK_ID":
		return "only a task has it, and a serving KusciaDeployment has SERVING_ID"
	case "TASK_INPUT_CONFIG", "TASK_CLUSTER_DEFINE":
		return "only a task has it, and a KusciaDeployment has " + strings.TrimPrefix(variable, "TASK_")
	case "SERVING_ID":
		return "only a KusciaDeployment with the label kuscia.secretflow/app-type: serving has it, and a task has TASK_ID"
	case "INPUT_CONFIG", "CLUSTER_DEFINE":
		return "only a KusciaDeployment has it, and a task has TASK_" + variable
	}
	return ""
}

// PortPrefix starts the name of each port's variable.
const PortPrefix = "KUSCIA_PORT_"

func PortVariable(port string) string {
	return PortPrefix + strings.ToUpper(strings.ReplaceAll(port, "-", "_")) + "_NUMBER"
}

// Fault is an error or a warning about the bytes of a template's text from Offset up to End.
type Fault struct {
	Code          code.Code
	Offset, End   int
	Message, Help string
	OverLimit     bool   // the template passed a limit on size or work
	Variable      string // whose value, or lack of one, keeps a result from being JSON
}

// At returns the fault as a finding at a place in a file.
func (f Fault) At(severity diag.Severity, at diag.Span) diag.Diagnostic {
	return f.Code.At(severity, at, "%s", f.Message).WithHelp("%s", f.Help)
}

func limitFault(offset int, cause limitError, help string) *Fault {
	return &Fault{Code: code.Limit, Offset: offset, End: offset, Message: cause.Error(), Help: help, OverLimit: true}
}

// Template is a parsed config template. It is safe for concurrent use.
type Template struct {
	text, rewritten string
	queries         []match
	fetched         map[string]bool // the keys that Kuscia asks its config store for
	references      []Reference
	probes          []probe
	traced          bool // with a probe before all that prints
	tree            *template.Template
}

// Parse reads a template, or says why Kuscia could not.
func Parse(text string) (*Template, *Fault) { return parseTemplate(text, false) }

func parseTemplate(text string, traced bool) (*Template, *Fault) {
	if len(text) > mostText {
		return nil, limitFault(0, "is larger than the 1 MiB that a ConfigMap holds", "put the data in the image")
	}
	t := &Template{text: text, traced: traced, fetched: map[string]bool{}}
	t.rewrite()
	tree, err := template.New(templateName).Funcs(template.FuncMap{queryFunc: func(string) string { return "" }}).Parse(t.rewritten)
	if err != nil {
		return nil, t.parseFault(err)
	}
	t.tree = tree
	for _, defined := range tree.Templates() {
		t.instrument(defined.Root)
	}
	slices.SortFunc(t.references, func(a, b Reference) int { return cmp.Compare(a.Offset, b.Offset) })
	return t, nil
}

func (t *Template) References() []Reference { return slices.Clone(t.references) }

// Fetches reports whether any reference makes Kuscia ask the domain's config store for the key.
func (t *Template) Fetches(key string) bool { return t.fetched[key] }

// LooksInto reports whether a query reads a field or an item of the variable, which must then be JSON.
func (t *Template) LooksInto(key string) bool {
	return slices.ContainsFunc(t.references, func(r Reference) bool {
		path := strings.ReplaceAll("["+strings.Trim(r.Path, "."), "[.", "[") // an index is a path from the root too
		return r.Query && (strings.Contains(path, "["+key+".") || strings.Contains(path, "["+key+"["))
	})
}

// locate splits an error of text/template into its place in the original text and its cause.
func (t *Template) locate(err error) (offset int, cause string) {
	rest, _ := strings.CutPrefix(err.Error(), "template: "+templateName+":")
	place, cause, _ := strings.Cut(rest, ": ")
	lineText, columnText, _ := strings.Cut(place, ":")
	if _, opened, ok := strings.Cut(cause, " started at "+templateName+":"); ok {
		lineText = opened
		cause, _, _ = strings.Cut(cause, " started at ")
	}
	line, _ := strconv.Atoi(lineText) // without a number, the start is the best place
	column, _ := strconv.Atoi(columnText)
	for ; line > 1; line-- {
		offset += strings.IndexByte(t.rewritten[offset:], '\n') + 1
	}
	return t.original(min(offset+column, len(t.rewritten))), cause
}

func (t *Template) parseFault(err error) *Fault {
	offset, cause := t.locate(err)
	if offset == len(t.text) { // point at something that can be seen
		offset = strings.LastIndexByte(strings.TrimRight(t.text, "\n"), '\n') + 1
	}
	line, _, _ := strings.Cut(t.text[offset:], "\n")
	at, help := parseHelp(line, cause)
	return &Fault{
		Code: code.ConfigTemplate, Offset: offset + at, End: offset + len(line),
		Message: "the config template does not parse: " + cause, Help: help,
	}
}

// parseHelp looks in the faulty line for the usual mistakes.
func parseHelp(line, cause string) (at int, help string) {
	if at := strings.Index(line, "{{{{"); at >= 0 {
		return at, "put a space between a literal { and the query"
	}
	if at := strings.Index(line, "{{{ "); at >= 0 {
		return at, "write a query with no spaces, as {{{.NAME.field}}}"
	}
	for _, m := range scan(line) {
		switch {
		case m.query && strings.ContainsAny(m.path, `"\`):
			return m.start, "a query takes no quotes or backslashes: write [name=value]"
		case !m.query && strings.Contains(m.path, "-") && strings.Contains(cause, "'-'"):
			return m.start, "a name with a dash can only be read by a query: {{{." + m.path + "}}}"
		case !m.query && strings.Contains(m.path, "[") && strings.Contains(cause, "'['"):
			return m.start, "a query needs three braces: {{{." + m.path + "}}}"
		}
	}
	at = max(strings.Index(line, "{{"), 0)
	switch {
	case strings.HasSuffix(cause, "not defined"):
		return at, "a variable starts with a dot, as {{.NAME}}; Kuscia has Go's own template functions and no others"
	case strings.Contains(cause, "EOF"):
		return at, "close each if, range, with and define with {{end}}"
	}
	return at, `correct the action, or write {{"{{"}} for literal braces`
}

func (t *Template) executionFault(err error) *Fault {
	offset, cause := t.locate(err)
	if _, after, ok := strings.Cut(cause, ">: "); ok {
		cause = after
	}
	f := &Fault{Code: code.ConfigTemplate, Offset: offset, End: offset, Message: "the config template fails when it is rendered: " + cause}
	for _, r := range t.references {
		if r.Offset <= offset && offset < r.End {
			f.Offset, f.End = r.Offset, r.End
			if !r.Query && r.Path != r.Key {
				f.Help = "every variable is a string; to look inside its JSON, write {{{." + r.Path + "}}}"
			}
		}
	}
	return f
}
