package fieldlint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// level is a mapping that the walk is in, and the key that led to it.
type level struct {
	name  string
	shape *shape
}

// field walks a field's value, and reports whether every key in it is right.
func (l *linter) field(value tree.Node, f *field) bool {
	if f.shape == nil {
		return true
	}
	if value.Kind() == tree.Map {
		return l.walk(value, f.name, f.shape)
	}
	sound := true
	for _, item := range value.Items() {
		if !l.stale(item) {
			outer := l.written
			l.written = outer || l.marked[item] != nil
			sound = l.walk(item, f.name, f.shape) && sound
			l.written = outer
		}
	}
	return sound
}

// walk checks the values of a mapping only if its keys are right, since a wrong key also leaves a field missing.
func (l *linter) walk(n tree.Node, name string, s *shape) bool {
	l.trail = append(l.trail, level{name, s})
	sound := l.distinct(n)
	var told []string
	for key, value := range n.Entries() {
		if f := s.field(key.Text()); f != nil {
			sound = l.field(value, f) && sound
		} else if s.fields != nil && !l.directive(key) {
			sound = false
			if fault := l.stray(key, s); !slices.Contains(told, fault.Help) {
				told = append(told, fault.Help)
				l.found.Add(fault)
			}
		}
	}
	if sound && s.check != nil {
		s.check(l, n)
	}
	l.trail = l.trail[:len(l.trail)-1]
	return sound
}

func (l *linter) distinct(n tree.Node) bool {
	seen := make(map[string]bool, 8)
	for key := range n.Written() {
		if seen[key.Text()] {
			if fault, twice := n.Duplicate(key.Text()); twice && !key.IsMerge() {
				l.found.Add(fault)
				return false
			}
		}
		seen[key.Text()] = true
	}
	return true
}

// partial reports whether the template is a patch, which may leave out what its base has.
func (l *linter) partial() bool { return l.template != nil && l.template.IsPatch }

// directive reports whether a key is an instruction to a strategic merge, such as $patch.
func (l *linter) directive(key tree.Node) bool {
	return l.partial() && strings.HasPrefix(key.Text(), "$")
}

// stray explains a key that the mapping at hand does not have.
func (l *linter) stray(key tree.Node, s *shape) diag.Diagnostic {
	name := key.Text()
	misplaced := code.MisplacedField.Error(key.Span(), "%s does not belong directly in %s", name, s.name)
	for up := len(l.trail) - 2; up >= 0; up-- {
		if l.trail[up].shape.field(name) != nil {
			return misplaced.WithHelp("move %s out to %s, beside %s", name, l.trail[up].shape.name, l.trail[up+1].name)
		}
	}
	if homes := s.homes(name); homes != nil {
		return misplaced.WithHelp("%s", under(homes))
	}
	switch {
	case l.inside(required) && slices.Contains([]string{"weight", "podAffinityTerm", "preference"}, name):
		return code.MisplacedField.Error(key.Span(), "%s belongs to a preferred term, and this one is required", name).
			WithHelp("move the term to %s, or write it with no weight and nothing around it", preferred)
	case s == &weightedNodeTerm && name == "nodeSelectorTerms":
		return misplaced.WithHelp("a preferred term has a weight and one preference, which holds the matchExpressions")
	case name == "requiredDuringSchedulingRequiredDuringExecution" && s.field(required) != nil:
		return code.UnknownField.Error(key.Span(), "Kubernetes has no %s: it never evicts a pod for its affinity", name).WithHelp("use %s", required)
	case s == &labelSelector:
		if _, near := spell.Nearest(name, s.names()...); !near {
			return tree.UnknownField(key, s.name, nil).WithHelp("labels go under matchLabels, and expressions under matchExpressions")
		}
	}
	return tree.UnknownField(key, s.name, s.names())
}

func under(homes [][]string) string {
	paths := make([]string, len(homes))
	for i, home := range homes {
		paths[i] = strings.Join(home, ".")
	}
	return "put it, and what goes with it, under " + spell.List(paths, "or")
}
