package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sclc/sclc/internal/base/code"
)

const mostWarnings = 100 // of one template

// Variables are the values that a template can see.
type Variables struct {
	Set   map[string]string // the container's environment and Kuscia's own
	Store map[string]string // the domain's config store, seen only where fetched
}

// Result is a rendered template, and the quirks that it ran into.
type Result struct {
	Text     string
	Warnings []Fault
}

// run is one rendering.
type run struct {
	*Template
	meter
	vars    Variables
	values  map[string]string
	root    map[string]any
	null    string // a variable that is the JSON text null
	answers map[string]string
	printed map[Reference]bool
}

// Render returns what Kuscia would write, or why the container would not start.
func (t *Template) Render(vars Variables) (Result, *Fault) {
	r := &run{Template: t, vars: vars, values: map[string]string{}, answers: map[string]string{}, printed: map[Reference]bool{}}
	for key := range t.fetched {
		r.values[key] = vars.Store[key]
	}
	maps.Copy(r.values, vars.Set)
	r.root, r.longest = queryRoot(r.values), len(t.text)
	escaped := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(r.values)) {
		escaped[name] = escape(r.values[name])
		r.longest = max(r.longest, len(escaped[name]))
		if r.root[name] == nil {
			r.null = name
		}
	}
	funcs := r.textFuncs()
	funcs[queryFunc], funcs[visitFunc] = r.query, r.visit
	tree, err := t.tree.Clone()
	if err == nil {
		err = tree.Option("missingkey=zero").Funcs(funcs).Execute(&r.meter, escaped)
	}
	switch {
	case r.stopped != nil:
		return Result{}, &Fault{
			Code: code.Limit, Offset: r.offset, End: r.offset, Message: "the config template " + r.stopped.Error(),
			Help: "look for a range, a template call or a printf that does not end",
		}
	case err != nil:
		return Result{}, t.executionFault(err)
	}
	return Result{Text: r.out.String(), Warnings: r.warnings()}, nil
}

// escape gives the value of {{.NAME}}. Trimming also takes the quote from a final \".
func escape(value string) string { return strings.Trim(strconv.Quote(value), `"`) }

func (r *run) visit(id int) (string, error) {
	s := r.sites[id]
	if s.kind == printing {
		r.printed[s.reference] = true
		return "", nil
	}
	return "", r.pass(s)
}

func (r *run) query(path string) (string, error) {
	if r.null != "" {
		return "", fmt.Errorf("%s is the JSON text null, which makes every query fail in Kuscia", r.null)
	}
	if answer, ok := r.answers[path]; ok {
		return answer, nil
	}
	value, _ := follow(r.root, path)
	answer := show(value)
	r.answers[path] = answer
	return r.keep(answer)
}

func (r *run) warnings() (found []Fault) {
	for _, ref := range r.references {
		f := r.unfetched(ref)
		if f.Code == "" && r.printed[ref] {
			f = cmp.Or(r.empty(ref), r.misquoted(ref), unordered(ref, r.root))
		}
		if f.Code != "" {
			f.Offset, f.End = ref.Offset, ref.End
			if len(found) == mostWarnings {
				f.Message, f.Help = fmt.Sprintf("the config template has more than %d warnings; those from here on are left out", mostWarnings), "correct the earlier ones first"
				return append(found, f)
			}
			found = append(found, f)
		}
	}
	return found
}
