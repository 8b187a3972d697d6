// Package labels turns an AppImage into the two image labels of Kuscia's application access spec, and back.
package labels

import (
	"strings"
	"unicode/utf8"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const (
	configKey = kuscia.Group + ".config-templates"
	deployKey = kuscia.Group + ".deploy-templates"

	foldBytes = 65_000 // Docker refuses a line of more than 65,535 bytes
)

// Write returns the LABEL instructions for the one AppImage in a file, or for the one with the name.
func Write(src *diag.Source, name string) (string, diag.List) {
	app, found := findAppImage(src, name)
	if found.HasErrors() {
		return "", found
	}
	spec := app.Get("spec")
	found = checkShape[kuscia.AppImageSpec](spec, "spec").Diagnostics()
	if !found.HasErrors() && spec.Get("deployTemplates").Len() == 0 {
		found.Add(code.KusciaLabel.Error(spec.Key("deployTemplates").Span(), "the AppImage has no deploy template").WithHelp("add one under spec.deployTemplates"))
	}
	if found.HasErrors() {
		return "", found
	}
	config := tree.MapOf()
	if n := spec.Get("configTemplates"); n.Len() > 0 {
		config = n.Value()
	}
	found.Add(code.KusciaLabel.Note(spec.Key("image").Span(), "labels hold the templates alone, not metadata or spec.image").
		WithHelp("--from takes the name and the image from the image's tag, or from --name and --image"))
	return formatLabel(configKey, config) + formatLabel(deployKey, spec.Get("deployTemplates").Value()), found
}

func findAppImage(src *diag.Source, name string) (app tree.Node, found diag.List) {
	roots, faults := tree.Roots(src)
	found = faults.Diagnostics()
	for _, root := range roots {
		for _, object := range append(root.Get("items").List(), root) { // kubectl get prints a List
			switch {
			case object.Get("kind").Str() != "AppImage", name != "" && object.Get("metadata", "name").Str() != name:
			case app.Exists():
				found.Add(code.KusciaLabel.Error(object.Key("kind").Span(), "an image's labels hold one AppImage, and this is another").
					WithRelated(app.Key("kind").Span(), "the first is here").WithHelp("choose one with --name"))
			default:
				app = object
			}
		}
	}
	switch {
	case app.Exists() || len(found) > 0:
	case name != "":
		found.Add(code.KusciaLabel.Error(src.Line(1), "the file holds no AppImage named %q", name).WithHelp("give --name the metadata.name of one"))
	default:
		found.Add(code.KusciaLabel.Error(src.Line(1), "the file holds no AppImage").WithHelp("to read a Dockerfile or the output of docker inspect, use --from"))
	}
	return app, found
}

// checkShape reports what keeps n from being a T. An unknown field is carried along, so it is only a warning.
func checkShape[T any](n tree.Node, name string) tree.Faults {
	d := tree.Decoder{Strict: true}
	tree.Decode(&d, n, name, new(T))
	for i := range d.Faults {
		if d.Faults[i].Cause == tree.UnknownKey {
			d.Faults[i].Severity = diag.Warning
		}
	}
	return d.Faults
}

// formatLabel writes the value as YAML on one line, since a LABEL cannot hold a line break. Within single quotes
// Docker gives no character a meaning, whatever the escape directive. An apostrophe can only be in a double-quoted
// YAML string, so YAML's own escape hides it.
func formatLabel(key string, value tree.Value) string {
	text := strings.ReplaceAll(string(value.AppendFlow(nil)), "'", `\u0027`)
	var out strings.Builder
	out.WriteString("LABEL " + key + "='")
	for len(text) > foldBytes {
		cut := foldBytes
		for !utf8.RuneStart(text[cut]) {
			cut--
		}
		// With quotes on both sides of the break, no line starts as a comment or ends in two backslashes.
		out.WriteString(text[:cut] + "'\\\n'")
		text = text[cut:]
	}
	return out.String() + text + "'\n"
}
