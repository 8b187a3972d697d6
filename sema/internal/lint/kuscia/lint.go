// Package lint finds the faults in Kuscia's objects, and in the two halves of an AppImage that image labels hold.
package lint

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// linter holds what was found in one object.
type linter struct {
	tree.Decoder
	kuscia.Outline
}

// Document lints the Kuscia objects of a document, or the bare templates that it is. A map of config templates has no
// mark of its own, so it is looked for only in a file that was named. The outlines are for Across.
func Document(root tree.Node, objects []*manifest.Object, named bool) (outlines []kuscia.Outline, found diag.List) {
	run := func(lint func(*linter, tree.Node), n tree.Node) {
		l := linter{Decoder: tree.Decoder{Strict: true, Required: true}}
		lint(&l, n)
		outlines, found = append(outlines, l.Outline), append(found, l.Faults.Diagnostics()...)
	}
	switch {
	case kuscia.IsTemplateList(root):
		run((*linter).bareList, root)
	case named && len(objects) == 0 && isConfigMap(root):
		run((*linter).configs, root)
	default:
		for _, o := range objects {
			if lint := linterOf(o); lint != nil {
				run(lint, o.Node)
			}
		}
	}
	return outlines, found
}

func linterOf(o *manifest.Object) func(*linter, tree.Node) {
	if o.Group() != kuscia.Group {
		return nil
	}
	switch o.Kind {
	case "AppImage":
		return (*linter).appImage
	case "KusciaDeployment":
		return (*linter).deployment
	case "KusciaTask":
		return (*linter).task
	case "KusciaJob":
		return (*linter).job
	}
	return nil
}

func mention(n tree.Node) kuscia.Mention { return kuscia.Mention{Name: n.Str(), At: n.Span()} }

func (l *linter) appImage(n tree.Node) {
	var image object[kuscia.AppImageSpec]
	tree.Decode(&l.Decoder, n, "an AppImage", &image)
	l.schema(n, image.Metadata)
	spec := n.Get("spec")
	l.Templates = image.Spec.DeployTemplates
	l.registry(spec.Get("image", "name"))
	list := spec.Get("deployTemplates")
	if list.Kind() == tree.List && list.Len() == 0 {
		l.Faults.Add(code.KusciaBroken.Error(list.Span(), "deployTemplates is empty, so no party can run this AppImage").
			WithHelp("add a template with a name, replicas and a spec"))
	}
	l.templates(list)
	l.configs(spec.Get("configTemplates"))
	l.Faults.Add(unknownKeys(l.Mounts, l.Keys)...)
	l.Faults.Add(undefined(l.Outline)...)
	l.Outline = kuscia.Outline{} // the rest was settled here
	if name := n.Get("metadata", "name"); name.Str() != "" {
		l.Image, l.Templates = mention(name), image.Spec.DeployTemplates
	}
}

func (l *linter) bareList(n tree.Node) {
	tree.Decode(&l.Decoder, n, "deployTemplates", &l.Templates)
	for i, f := range l.Faults {
		if f.Cause == tree.MissingKey && f.Key == "workingDir" {
			l.Faults[i].Severity, l.Faults[i].Help = diag.Warning, "add workingDir: an AppImage with this template is refused without it"
		}
	}
	l.nullItems(n)
	l.templates(n)
}

func (l *linter) registry(name tree.Node) {
	host, _, nested := strings.Cut(name.Str(), "/")
	if name.Str() != "" && (!nested || !strings.ContainsAny(host, ".:") && host != "localhost") {
		l.Faults.Add(code.KusciaRegistry.Note(name.Span(), "the image %s names no registry host, so each party's own settings decide where it comes from", spell.Quote(name.Str())).
			WithHelp("put the host in front, or have every party import the image"))
	}
}

func (l *linter) deployment(n tree.Node) {
	var deployment deploymentObject
	tree.Decode(&l.Decoder, n, "a KusciaDeployment", &deployment)
	l.schema(n, deployment.Metadata)
	for _, party := range n.Get("spec", "parties").Items() {
		l.party(party, party.Get("appImageRef"))
		l.podSchema(party.Get("template", "spec"))
		l.affinity(party.Get("template", "spec", "affinity"))
	}
}

func (l *linter) task(n tree.Node) {
	l.Strict = false // only the required fields are modelled
	tree.Decode(&l.Decoder, n, "a KusciaTask", &object[taskSpec]{})
	for _, party := range n.Get("spec", "parties").Items() {
		l.party(party, party.Get("appImageRef"))
	}
}

func (l *linter) job(n tree.Node) {
	for _, task := range n.Get("spec", "tasks").Items() {
		for _, party := range task.Get("parties").Items() {
			l.party(party, task.Get("appImage"))
		}
	}
}

func (l *linter) party(party, image tree.Node) {
	role := kuscia.Mention{At: party.Span()}
	if n := party.Get("role"); n.Str() != "" {
		role = mention(n)
		l.straySpaces(n, n.Str())
	}
	if image.Str() != "" {
		l.Parties = append(l.Parties, kuscia.Party{Image: mention(image), Role: role})
	}
}

// suggest gives a finding the name that was meant, or else those that there are.
func suggest(d diag.Diagnostic, name string, known []string, what, otherwise string) diag.Diagnostic {
	if meant, ok := spell.Nearest(name, known...); ok {
		return d.WithHelp("did you mean %s?", spell.Quote(meant))
	}
	if len(known) == 0 {
		return d.WithHelp("%s", otherwise)
	}
	return d.WithHelp("%s; the %s are %s", otherwise, what, spell.List(known, "and"))
}
