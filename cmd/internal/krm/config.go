package krm

import (
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/yaml/tree"
)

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
	object, key := d.Child(l.doc.Root(), "functionConfig", tree.Map), "spec"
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
