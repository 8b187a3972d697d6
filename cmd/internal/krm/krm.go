// Package krm reads and answers a ResourceList, which is how kustomize and kpt call a function.
package krm

import (
	"cmp"
	"sort"
	"strconv"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/report"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/yaml/edit"
	"github.com/sclc/sclc/internal/yaml/tree"
)

type List struct {
	source   *diag.Source
	encoding textfile.Encoding
	doc      *tree.Doc
}

// Parse reads a text that holds one ResourceList. The list is nil if it holds anything else.
func Parse(name string, data []byte) (*List, diag.List) {
	source, encoding, found := textfile.Decode(name, string(data), limit.ManifestBytes)
	if found.HasErrors() {
		return nil, found
	}
	var list *List
	notOneList := func(at diag.Span) diag.List {
		return diag.List{code.WrongType.Error(at, "a function's input must be one ResourceList").WithHelp(`for plain manifests, use "sclc compile -"`)}
	}
	for _, span := range tree.Split(source) {
		doc := &tree.Doc{}
		if fault := doc.Parse(span); fault != nil {
			return nil, diag.List{fault.Diagnostic}
		}
		root := doc.Root()
		if root.Kind() == tree.Null {
			continue
		}
		if list != nil || root.Get("kind").Str() != "ResourceList" {
			return nil, notOneList(root.Span())
		}
		list = &List{source, encoding, doc}
	}
	if list == nil {
		return nil, notOneList(source.Span(0, 0))
	}
	var d tree.Decoder
	d.Child(list.doc.Root(), "items", tree.List)
	d.Child(list.doc.Root(), "results", tree.List)
	if len(d.Faults) > 0 {
		return nil, d.Faults.Diagnostics()
	}
	return list, nil
}

// Answer returns the compiled text of the list, with the findings after any results that it had.
func (l *List) Answer(compiled []byte, found diag.List) ([]byte, diag.List) {
	if len(found) == 0 {
		return compiled, nil
	}
	out, faults := Parse(l.source.Name, compiled)
	if out == nil {
		return nil, faults
	}
	items := l.doc.Root().Get("items").List()
	results := xslices.Map(found, func(d diag.Diagnostic) tree.Value { return tree.ValueOf(l.result(d, items)) })
	var patch edit.Patch
	patch.Key("results").Append(results...)
	if faults := patch.Resolve(out.doc.Root()); faults.HasErrors() {
		return nil, faults
	}
	whole := out.source.Span(0, len(out.source.Text))
	return []byte(out.encoding.Encode(edit.Edited(whole, patch.Splice(out.doc).Edits))), nil
}

// InlineName is what messages call rules that stand in the functionConfig.
const InlineName = "<functionConfig>"

// Config is what the functionConfig says.
type Config struct {
	Rules     *string `json:"rules"`
	SCFile    *string `json:"SCFile"` // the key that a ConfigMap made from ./SCFile has; Config moves it to Rules
	File      string  `json:"file"`
	Namespace string  `json:"namespace"`
	Owner     string  `json:"owner"`

	At diag.Span `json:"-"`
}

// Config reads the data of a ConfigMap, or the spec of any other kind.
func (l *List) Config() (Config, diag.List) {
	d := tree.Decoder{Strict: true}
	object := d.Child(l.doc.Root(), "functionConfig", tree.Map)
	key := "spec"
	if object.Get("kind").Str() == "ConfigMap" || !object.Get("spec").Exists() {
		key = "data"
	}
	c := Config{At: l.source.Span(0, 0)}
	if settings := d.Child(object, key, tree.Map); settings.Kind() == tree.Map {
		tree.Decode(&d, settings, "functionConfig."+key, &c)
		c.At = object.Key(key).Span()
	}
	inline := c.Rules != nil || c.SCFile != nil
	switch {
	case c.Rules != nil && c.SCFile != nil, inline && c.File != "":
		d.Faults.Add(code.InvalidOption.Error(c.At, "the functionConfig gives the rules twice").WithHelp("keep one of rules, SCFile and file"))
	case strings.TrimSpace(c.File) == "-":
		d.Faults.Add(code.InvalidOption.Error(c.At, "the rules cannot come from standard input, which holds the ResourceList").WithHelp("name a file"))
	case c.SCFile != nil:
		c.Rules, c.SCFile = c.SCFile, nil
	}
	return c, d.Faults.Diagnostics()
}

type result struct {
	Message     string            `json:"message"`
	Severity    string            `json:"severity"`
	ResourceRef *resourceRef      `json:"resourceRef,omitempty"`
	File        *file             `json:"file,omitempty"`
	Tags        map[string]string `json:"tags"`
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

// result puts a position in the rules into the message, having no field for it. One in the ResourceList would not help a user.
func (l *List) result(d diag.Diagnostic, items []tree.Node) result {
	r := result{Message: d.Message + report.Help("; ", d), Severity: string(d.Severity), Tags: map[string]string{"code": d.Code}}
	if d.Severity == diag.Note {
		r.Severity = "info"
	}
	if l.inRules(d.Span) {
		r.Message = report.Position(d.Span) + r.Message
		r.File = &file{Path: d.Span.File()}
	}
	if object := l.subject(d, items); object.Exists() {
		r.ResourceRef = reference(object)
		r.File = origin(object)
	}
	return r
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
		i := sort.Search(len(items), func(i int) bool { return items[i].Extent().End > at.Start })
		if i < len(items) && items[i].Extent().Start <= at.Start {
			return items[i]
		}
		if config.Exists() && config.Extent().Start <= at.Start && at.Start < config.Extent().End {
			return config
		}
	}
	if d.Span.File() == InlineName {
		return config
	}
	return tree.Node{}
}

func reference(object tree.Node) *resourceRef {
	if object.Get("kind").Str() == "" {
		return nil
	}
	meta := object.Get("metadata")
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
