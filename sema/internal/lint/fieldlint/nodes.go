package fieldlint

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/kube"
	"github.com/sclc/sclc/internal/yaml/tree"
)

func (l *linter) nodeSelector(n tree.Node) {
	l.labels(n)
	for key := range n.Entries() {
		l.use(key, label)
	}
}

func (l *linter) nodeTerms(n tree.Node) {
	if n.Get("nodeSelectorTerms").Len() == 0 && !l.partial() {
		l.refuse(n.Key("nodeSelectorTerms"), "add a term, or remove "+required, "required node affinity with no nodeSelectorTerms")
	}
}

func (l *linter) nodeExpression(n tree.Node) {
	l.expression(n, "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
	l.use(n.Get("key"), label)
	if l.inside(required) { // the API server lets any value pass in a preferred term
		for _, value := range n.Get("values").Items() {
			l.labelValue(value)
		}
	}
}

func (l *linter) fieldExpression(n tree.Node) {
	if key := n.Get("key").Str(); key != "metadata.name" {
		l.refuse(at(n, "key"), "matchFields knows only metadata.name; labels go under matchExpressions", "the field %s", spell.Quote(key))
		return
	}
	values := n.Get("values")
	if l.oneOf(n, "operator", "In", "NotIn") && values.Len() != 1 {
		l.refuse(n.Key("values"), "give one name, or list several under matchExpressions with the key kubernetes.io/hostname",
			"matchFields with %s", spell.Count(values.Len(), "value"))
	}
	for _, name := range values.Items() {
		if len(validation.IsDNS1123Subdomain(name.Str())) > 0 {
			l.refuse(name, `a node's name has lower-case letters, digits, "-" and "."`, "the node name %s", spell.Quote(name.Str()))
		}
	}
}

func (l *linter) toleration(n tree.Node) {
	key, operator, effect := n.Get("key"), n.Get("operator").Str(), n.Get("effect").Str()
	if key.Str() != "" {
		l.labelKey(key)
	}
	l.use(key, taint)
	switch {
	case operator != "" && !l.oneOf(n, "operator", "Equal", "Exists"):
	case operator == "Exists":
		if n.Get("value").Str() != "" {
			l.refuse(n.Key("value"), "remove the value, or use the operator Equal", "a toleration with both Exists and a value")
		}
	case key.Str() == "":
		l.refuse(at(n, "operator"), `add the taint's key, or write "operator: Exists" to tolerate every taint`, "a toleration with neither a key nor Exists")
	default:
		l.labelValue(n.Get("value"))
	}
	if effect != "" && !l.oneOf(n, "effect", kube.TaintEffects()...) {
		return
	}
	if n.Get("tolerationSeconds").Kind() != tree.Null && effect != "NoExecute" {
		l.refuse(n.Key("tolerationSeconds"), `remove it, or write "effect: NoExecute"`, "tolerationSeconds with any effect but NoExecute")
	}
}
