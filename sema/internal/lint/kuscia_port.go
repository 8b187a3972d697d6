package lint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const kusciaPort code.Code = "kuscia-port"

var kusciaPortCheck = Check{Codes: []code.Code{kusciaPort}, Kuscia: checkTemplatePorts, Application: checkConfigPorts}

func checkTemplatePorts(o *kusciaObject) {
	for _, t := range o.templates {
		for _, container := range t.Get("spec", "containers").Items() {
			checkProbes(t, container, o.found)
		}
	}
}

// expectPort reports a name that is none of the template's ports.
func (t deployTemplate) expectPort(port tree.Node, finding func(diag.Span, string, ...any) diag.Diagnostic, user, fix string) diag.List {
	if port.Kind() != tree.String || slices.Contains(t.portNames, port.Text()) {
		return nil
	}
	d := finding(port.Span(), "%s names the port %s, which this template lacks", user, spell.Quote(port.Text()))
	return diag.List{suggest(d, port.Text(), t.portNames, "ports", fix)}
}

func checkProbes(t deployTemplate, container tree.Node, found *diag.List) {
	for _, probe := range kuscia.ProbeKeys {
		for action, settings := range container.Get(probe).Entries() {
			port := settings.Get("port")
			fix := "a grpc probe takes only a number, so use tcpSocket with the port's name"
			if action.Text() != "grpc" {
				fix = "write the port's name"
				found.Add(t.expectPort(port, kusciaPort.Warning, probe, "declare it under ports")...)
			}
			if number, ok := port.Int(); ok {
				found.Add(kusciaPort.Warning(port.Span(), "%s asks port %d, but Kuscia gives each declared port a number of its own choosing", probe, number).WithHelp("%s", fix))
			}
		}
	}
}

// checkConfigPorts reports the ports that config templates ask for and the deploy templates do not declare.
func checkConfigPorts(a *application) {
	names := portNames(a.deploy...)
	variables := xslices.Map(names, config.PortVariable)
	for _, c := range a.configs {
		for _, ref := range c.references {
			port, asks := portOf(ref)
			known, what := names, "ports"
			if isPortVariable(port) {
				known, what = variables, "ports' variables"
			}
			if asks && len(a.deploy) > 0 && !slices.Contains(known, port) && !a.env[port] {
				d := kusciaPort.Warning(c.places.Span(ref.Offset, ref.End), "no deploy template declares a port for %s, so this is empty", spell.Quote(port))
				a.found.Add(suggest(d, port, known, what, "declare it under ports"))
			}
		}
	}
}

func isPortVariable(name string) bool { return strings.HasPrefix(name, config.PortPrefix) }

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
