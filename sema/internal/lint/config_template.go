package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
	"github.com/sclc/sclc/internal/kuscia/config"
)

var configTemplateCheck = Check{
	Codes:  []code.Code{code.ConfigTemplate, code.EmptyValue, code.ConfigQuirk},
	Kuscia: checkConfigTexts, Application: checkVariables, Run: checkRunVariables,
}

func checkConfigTexts(o *kusciaObject) {
	for _, c := range o.configs {
		if fault := cmp.Or(c.fault, fieldOfString(c)); fault != nil {
			o.found.Add(fault.At(diag.Error, c.places.Span(fault.Offset, fault.End)))
		}
		for _, ref := range c.references {
			if fault := ref.UnknownField(); fault != nil {
				o.found.Add(fault.At(diag.Warning, c.places.Span(ref.Offset, ref.End)))
			}
		}
	}
}

// fieldOfString finds {{.A.b}}, which parses and then fails whatever A holds.
func fieldOfString(c configTemplate) *config.Fault {
	dotted := xslices.Filter(c.references, func(r config.Reference) bool { return !r.Query && r.Path != r.Key })
	if len(dotted) == 0 {
		return nil
	}
	_, fault := c.parsed.Render(config.Variables{})
	if fault != nil && slices.ContainsFunc(dotted, func(r config.Reference) bool { return r.Offset == fault.Offset }) {
		return fault
	}
	return nil
}

// checkVariables reports those that neither Kuscia nor a deploy template defines, and that are likely to stay empty.
func checkVariables(a *application) {
	for _, c := range a.configs {
		for _, ref := range c.references {
			if slices.Contains(config.Builtins(), ref.Key) || isPortVariable(ref.Key) || a.env[ref.Key] {
				continue
			}
			at := c.places.Span(ref.Offset, ref.End)
			if meant, near := nearBuiltin(ref.Key); near {
				a.found.Add(code.EmptyValue.Warning(at, "Kuscia has no variable %s, so it is empty unless the domain's config store has it", ref.Key).
					WithHelp("did you mean %s?", meant))
			} else if !c.parsed.Fetches(ref.Key) {
				a.found.Add(config.Unfetched(ref.Key).At(diag.Warning, at))
			}
		}
	}
}

// checkRunVariables reports those that a party's files print, and that its kind of run lacks.
func checkRunVariables(r *run) {
	for _, p := range r.known {
		for _, m := range p.app.mounted(p.pod.Template) {
			vars := p.pod.Variables(m.container)
			lacking := xslices.Filter(m.references, func(ref config.Reference) bool {
				_, set := vars.Set[ref.Key]
				return !set && config.OnlyFor(ref.Key) != ""
			})
			if len(lacking) == 0 {
				continue
			}
			result, _ := m.parsed.Render(vars) // which tells a reference that is printed from one in a branch for the other kind
			lacking = xslices.Filter(lacking, func(ref config.Reference) bool {
				return slices.ContainsFunc(result.Warnings, func(w config.Fault) bool { return w.Offset == ref.Offset })
			})
			for _, ref := range xslices.UniqueBy(lacking, func(ref config.Reference) string { return ref.Key }) {
				r.found.Add(code.EmptyValue.Warning(m.places.Span(ref.Offset, ref.End), "%s has no variable %s, so this is empty", r, ref.Key).
					WithRelated(r.nameAt, "it mounts this template").WithHelp("%s", config.OnlyFor(ref.Key)))
			}
		}
	}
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
