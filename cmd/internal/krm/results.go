package krm

import (
	"cmp"
	"fmt"
	"sort"
	"strconv"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type result struct {
	Message     string       `json:"message"`
	Severity    string       `json:"severity"`
	ResourceRef *resourceRef `json:"resourceRef,omitempty"`
	File        *file        `json:"file,omitempty"`
	Tags        tags         `json:"tags"`
}

type resourceRef struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Namespace  string `json:"namespace,omitempty"`
}

type file struct {
	Path  string `json:"path"`
	Index int32  `json:"index,omitempty"`
}

type tags struct {
	Code string `json:"code"`
}

func (l *List) results(found diag.List) []tree.Value {
	var items []tree.Node
	for _, item := range l.doc.Root().Get("items").Items() {
		items = append(items, item)
	}
	values := make([]tree.Value, len(found))
	for i, d := range found {
		r := result{Message: l.message(d), Severity: string(d.Severity), Tags: tags{d.Code}}
		if d.Severity == diag.Note {
			r.Severity = "info"
		}
		if object := l.subject(d, items); object.Exists() {
			r.ResourceRef, r.File = reference(object), origin(object)
		} else if l.inRules(d.Span) {
			r.File = &file{Path: d.Span.File()}
		}
		values[i] = tree.ValueOf(r)
	}
	return values
}

// message gives the lines of rules, for which a result has no field. Lines of the ResourceList mean nothing to a user.
func (l *List) message(d diag.Diagnostic) string {
	text := d.Message
	if l.inRules(d.Span) {
		text = fmt.Sprintf("%s:%d:%d: %s", d.Span.File(), d.Span.Line(), d.Span.Column(), text)
	}
	if d.Help != "" {
		text += "; help: " + d.Help
	}
	return text
}

func (l *List) inRules(at diag.Span) bool { return at.Source != nil && at.File() != l.source.Name }

// subject returns the first object that a finding points into, if there is one.
func (l *List) subject(d diag.Diagnostic, items []tree.Node) tree.Node {
	config := l.doc.Root().Get("functionConfig")
	for _, place := range append([]diag.Related{{Span: d.Span}}, d.Related...) {
		at := place.Span
		if at.Source == nil || l.inRules(at) {
			continue
		}
		i := sort.Search(len(items), func(i int) bool { return l.extent(items[i]).End > at.Start })
		if i < len(items) && l.extent(items[i]).Start <= at.Start {
			return items[i]
		}
		if config.Exists() && l.extent(config).Start <= at.Start && at.Start < l.extent(config).End {
			return config
		}
	}
	if d.Span.Source != nil && d.Span.File() == InlineName {
		return config
	}
	return tree.Node{}
}

func (l *List) extent(n tree.Node) diag.Span { return l.doc.Span(n.Range()) }

func reference(object tree.Node) *resourceRef {
	meta := object.Get("metadata")
	if object.Get("kind").Str() == "" {
		return nil
	}
	return &resourceRef{object.Get("apiVersion").Str(), object.Get("kind").Str(), meta.Get("name").Str(), meta.Get("namespace").Str()}
}

// origin returns the file that the caller read an object from, if it says so.
func origin(object tree.Node) *file {
	annotation := func(name string) string {
		all := object.Get("metadata", "annotations")
		return cmp.Or(all.Get("internal.config.kubernetes.io/"+name).Str(), all.Get("config.kubernetes.io/"+name).Str())
	}
	if annotation("path") == "" {
		return nil
	}
	index, _ := strconv.ParseInt(annotation("index"), 10, 32) // without one it is the first
	return &file{annotation("path"), int32(index)}
}
