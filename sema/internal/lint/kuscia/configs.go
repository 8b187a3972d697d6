package lint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// isConfigMap reports whether a document maps file names to texts, of which some use a variable.
func isConfigMap(root tree.Node) (uses bool) {
	for _, value := range root.Entries() {
		if value.Kind() != tree.String || tree.LooksLikeHelm(value.Text()) {
			return false
		}
		uses = uses || strings.Contains(value.Text(), "{{.") || strings.Contains(value.Text(), "{{ .")
	}
	return uses
}

func (l *linter) configs(n tree.Node) {
	for key, value := range n.Entries() {
		if value.Kind() != tree.Null {
			l.Keys = append(l.Keys, key.Text())
		}
		if value.Kind() == tree.String {
			l.config(value)
		}
	}
}

func (l *linter) config(n tree.Node) {
	places := kuscia.PlacesOf(n)
	t, fault := config.Parse(n.Text())
	if fault == nil {
		fault = fieldOfString(t)
	}
	if fault != nil {
		l.Faults.Add(fault.At(diag.Error, places.Span(fault.Offset, fault.End)))
	}
	if t == nil {
		return
	}
	for _, ref := range t.References() {
		at := places.Span(ref.Offset, ref.End)
		if port, asks := portOf(ref); asks {
			l.Ports = append(l.Ports, kuscia.Mention{Name: port, At: at})
		}
		if slices.Contains(config.Builtins(), ref.Key) || isPortVariable(ref.Key) {
			continue
		}
		if meant, near := nearBuiltin(ref.Key); near {
			l.Doubts = append(l.Doubts, kuscia.Doubt{Variable: ref.Key, Finding: code.EmptyValue.Warning(at,
				"Kuscia has no variable %s, so it is empty unless the domain's config store has it", ref.Key).WithHelp("did you mean %s?", meant)})
		} else if !t.Fetches(ref.Key) {
			l.Doubts = append(l.Doubts, kuscia.Doubt{Variable: ref.Key, Finding: config.Unfetched(ref.Key).At(diag.Warning, at)})
		}
	}
}

// fieldOfString finds {{.A.b}}, which parses and then fails whatever A holds.
func fieldOfString(t *config.Template) *config.Fault {
	dotted := slices.DeleteFunc(t.References(), func(r config.Reference) bool { return r.Query || r.Path == r.Key })
	if len(dotted) == 0 {
		return nil
	}
	_, fault := t.Render(config.Variables{})
	if fault != nil && slices.ContainsFunc(dotted, func(r config.Reference) bool { return r.Offset == fault.Offset }) {
		return fault
	}
	return nil
}

// nearBuiltin allows few edits, since custom variables often share a prefix with Kuscia's.
func nearBuiltin(name string) (string, bool) {
	for _, builtin := range config.Builtins() {
		if rest, cut := strings.CutPrefix(builtin, name); cut && len(rest) <= len(name)/4 {
			return builtin, true
		}
	}
	return spell.Within(1+len(name)/12, name, config.Builtins()...)
}

func isPortVariable(name string) bool { return strings.HasPrefix(name, "KUSCIA_PORT_") }

// portOf returns the port that a reference asks for, by name or by variable.
func portOf(ref config.Reference) (string, bool) {
	var opening string
	switch {
	case isPortVariable(ref.Key):
		return ref.Key, true
	case ref.Query && ref.Key == "ALLOCATED_PORTS":
		opening = ".ports[name="
	case ref.Query && (ref.Key == "CLUSTER_DEFINE" || ref.Key == "TASK_CLUSTER_DEFINE"):
		opening = ".services[portName="
	default:
		return "", false
	}
	_, rest, _ := strings.Cut(ref.Path, opening)
	name, _, closed := strings.Cut(rest, "]")
	return name, closed
}

// undefined reports what config templates use and the deploy templates beside them do not define.
func undefined(o kuscia.Outline) (found diag.List) {
	env := map[string]bool{}
	for _, t := range o.Templates {
		for _, c := range t.Spec.Containers {
			for _, v := range c.Env {
				env[strings.ToUpper(v.Name)] = true
			}
		}
	}
	for _, doubt := range o.Doubts {
		if !env[doubt.Variable] {
			found.Add(doubt.Finding)
		}
	}
	names := portNames(o.Templates...)
	variables := make([]string, len(names))
	for i, name := range names {
		variables[i] = config.PortVariable(name)
	}
	for _, port := range o.Ports {
		known, what := names, "ports"
		if isPortVariable(port.Name) {
			known, what = variables, "ports' variables"
		}
		if len(o.Templates) > 0 && !slices.Contains(known, port.Name) && !env[port.Name] {
			found.Add(suggest(code.KusciaPort.Warning(port.At, "no deploy template declares a port for %s, so this is empty", spell.Quote(port.Name)),
				port.Name, known, what, "declare it under ports"))
		}
	}
	return found
}
