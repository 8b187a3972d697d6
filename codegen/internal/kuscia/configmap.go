package kuscia

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia"
	"github.com/sclc/sclc/internal/kuscia/config"
	"github.com/sclc/sclc/internal/manifest"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// findConfigMap returns the one that a reference names, or nil if the workload's namespace has none among the inputs.
func (c *converter) findConfigMap(ref tree.Node) *manifest.Object {
	named := c.configMaps[ref.Get("name").Str()]
	found := xslices.Filter(named, func(o *manifest.Object) bool { return c.namespaceOf(o) == c.Namespace })
	if len(found) == 0 {
		found = xslices.Filter(named, func(o *manifest.Object) bool { return mayShare(c.namespaceOf(o), c.Namespace) })
	}
	if len(found) == 0 {
		return nil
	}
	for _, other := range found[1:] {
		differs := func(key string) bool { return !other.Node.Get(key).Value().Equal(found[0].Node.Get(key).Value()) }
		if differs("data") || differs("binaryData") {
			c.report(code.CannotConvert.Error(other.NameSpan(), "the inputs hold two ConfigMaps named %s, with different data", spell.Quote(other.Name)).
				WithRelated(found[0].NameSpan(), "the other one").WithHelp("give only the one to package"))
		}
	}
	return found[0]
}

// withNamesakes has a finding about a missing ConfigMap show those of its name in other namespaces.
func (c *converter) withNamesakes(d diag.Diagnostic, ref tree.Node) diag.Diagnostic {
	for _, o := range c.configMaps[ref.Get("name").Str()] {
		d = d.WithRelated(o.NameSpan(), "this one is in the namespace %s, and %s in %s", c.namespaceOf(o), c.Workload, c.Namespace)
	}
	return d
}

// entry is one key of a ConfigMap.
type entry struct {
	configMap  string
	key, value tree.Node
	binary     bool
}

func (v *conversion) entries(configMap *manifest.Object) (all []entry) {
	for _, field := range []string{"data", "binaryData"} {
		data := v.Child(configMap.Node, field, tree.Map)
		for key, value := range data.Entries() {
			v.ExpectOnce(data, key.Text())
			v.Expect(value, key.Text(), tree.String)
			all = append(all, entry{configMap.Name, key, value, field == "binaryData"})
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return strings.Compare(a.key.Text(), b.key.Text()) })
	return all
}

// findEntry returns the entry with a key. It reports one that is missing, unless the reference to the ConfigMap allows that.
func (v *conversion) findEntry(entries []entry, ref, key tree.Node) (entry, bool) {
	keys := xslices.Map(entries, func(e entry) string { return e.key.Text() })
	if i := slices.Index(keys, key.Str()); i >= 0 {
		return entries[i], true
	}
	if !ref.Get("optional").True() {
		fault := code.CannotConvert.Error(ref.Key("name").Span(), "the ConfigMap %s has no key %s", spell.Quote(ref.Get("name").Str()), spell.Quote(key.Str())).WithHelp("add it")
		if key.Exists() {
			fault.Span = key.Span()
		}
		if meant, ok := spell.Nearest(key.Str(), keys...); ok {
			fault = fault.WithHelp("did you mean %s?", spell.Quote(meant))
		}
		v.report(fault)
	}
	return entry{}, false
}

// configTemplate is a file of the AppImage.
type configTemplate struct {
	entry
	name, text string
}

// addConfig returns the name of the config template that renders as an entry, or "" if there can be none.
// That is the entry's key, unless another text has taken it.
func (v *conversion) addConfig(e entry) string {
	key, text := e.key.Text(), e.value.Str()
	if len(validation.IsConfigMapKey(key)) > 0 {
		v.report(code.CannotConvert.Error(e.key.Span(), "Kubernetes refuses %s as a key of a ConfigMap", spell.Quote(key)).WithHelp(`use letters, digits and "-_."`))
		return ""
	}
	if e.binary {
		data, err := base64.StdEncoding.DecodeString(text)
		if text = string(data); err != nil {
			v.report(code.WrongType.Error(e.value.Span(), "%s is not in base64, as binaryData must be", key).WithHelp("encode it, or move it to data"))
			return ""
		} else if !utf8.ValidString(text) {
			v.report(code.KusciaChanged.Warning(e.key.Span(), "the file %s is left out, since it is not text, as a config template must be", key).WithHelp("put it into the image"))
			return ""
		}
	}
	for n := 1; ; n++ {
		name := key
		if n > 1 { // the key's ending stays, since it tells the file's format
			name = fmt.Sprint(n, "-", key[max(0, len(key)-validation.DNS1123SubdomainMaxLength+10):])
		}
		switch i := slices.IndexFunc(v.configs, func(t *configTemplate) bool { return t.name == name }); {
		case i < 0:
			v.configs = append(v.configs, &configTemplate{e, name, text})
			v.warnOfVariables(e)
			return name
		case v.configs[i].text == text:
			return name
		}
	}
}

// warnOfVariables reports a ConfigMap that seems to have been written as a config template.
func (v *conversion) warnOfVariables(e entry) {
	for _, name := range append(config.Builtins(), config.PortPrefix) {
		if at := strings.Index(e.value.Str(), "{{."+name); at >= 0 {
			v.report(code.KusciaChanged.Warning(kuscia.PlacesOf(e.value).Span(at, at+len("{{."+name)), "Kuscia will not fill this in: the application gets a ConfigMap's text as it stands, braces and all").
				WithHelp("write Kuscia's variables into the AppImage's configTemplates"))
			return
		}
	}
}

// configTemplates returns those that are mounted.
func (v *conversion) configTemplates() tree.Value {
	templates, size := map[string]string{}, 0
	for _, t := range v.configs {
		templates[t.name] = config.Literal(t.text)
		if size += len(templates[t.name]); size > corev1.MaxSecretSize {
			v.report(code.CannotConvert.Error(t.key.Span(), "with this file the config templates pass 1 MiB, and Kuscia keeps them all in one ConfigMap").
				WithHelp("put the large files into the image"))
			break
		}
	}
	return tree.ValueOf(templates)
}
