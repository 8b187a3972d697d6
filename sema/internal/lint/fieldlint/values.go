package fieldlint

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// refuse reports something that the API server does not accept.
func (l *linter) refuse(at tree.Node, fix, format string, args ...any) {
	l.found.Add(code.Refused.Error(at.Span(), "the API server refuses "+format, args...).WithHelp("%s", fix))
}

// at returns a field's value to point at, or the mapping that lacks it.
func at(n tree.Node, name string) tree.Node {
	if value := n.Get(name); value.Kind() != tree.Null {
		return value
	}
	return n.Key(name)
}

// oneOf reports whether a field has one of the allowed values, and refuses it if not.
func (l *linter) oneOf(n tree.Node, name string, allowed ...string) bool {
	value := n.Get(name).Str()
	if slices.Contains(allowed, value) {
		return true
	}
	if meant, near := spell.Nearest(value, allowed...); near {
		l.refuse(at(n, name), "did you mean "+meant+"?", "the %s %s", name, spell.Quote(value))
	} else if value == "" {
		l.refuse(at(n, name), "set "+name+" to "+spell.List(slices.Clone(allowed), "or"), "this without its %s", name)
	} else {
		l.refuse(at(n, name), "use "+spell.List(slices.Clone(allowed), "or"), "the %s %s here", name, spell.Quote(value))
	}
	return false
}

func (l *linter) labelKey(key tree.Node) { l.keyText(key, key.Str()) }

func (l *linter) keyText(at tree.Node, key string) {
	if len(validation.IsQualifiedName(key)) > 0 {
		l.refuse(at, `write up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end, after an optional prefix such as example.com/`,
			"the key %s", spell.Quote(key))
	}
}

func (l *linter) labelValue(value tree.Node) {
	if len(validation.IsValidLabelValue(value.Str())) > 0 {
		l.refuse(value, `write one value of up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end; there are no wildcards`,
			"the value %s", spell.Quote(value.Str()))
	}
}

func (l *linter) labels(n tree.Node) {
	for key, value := range n.Entries() {
		l.keyText(key, key.Text())
		l.labelValue(value)
	}
}

func (l *linter) weight(n tree.Node) {
	if weight, _ := n.Get("weight").Int(); weight < 1 || weight > 100 {
		l.refuse(at(n, "weight"), "give it a weight from 1 to 100", "a preferred term whose weight is missing or out of range")
	}
}

// expression checks the key, and that the number of values suits the operator.
func (l *linter) expression(n tree.Node, operators ...string) {
	l.keyText(at(n, "key"), n.Get("key").Str())
	if !l.oneOf(n, "operator", operators...) {
		return
	}
	switch operator, count := n.Get("operator").Text(), n.Get("values").Len(); operator {
	case "In", "NotIn":
		if count == 0 {
			l.refuse(at(n, "operator"), "list the values, or use Exists or DoesNotExist", "%s with no values", operator)
		}
	case "Exists", "DoesNotExist":
		if count > 0 {
			l.refuse(n.Key("values"), "remove the values, or use In or NotIn", "%s with values", operator)
		}
	default:
		if count != 1 {
			l.refuse(n.Key("values"), `give one number in quotes, as in values: ["4"]`, "%s with %s", operator, spell.Count(count, "value"))
		}
	}
}

func (l *linter) labelExpression(n tree.Node) {
	l.expression(n, "In", "NotIn", "Exists", "DoesNotExist")
	for _, value := range n.Get("values").Items() {
		l.labelValue(value)
	}
}
