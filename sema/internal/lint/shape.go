package lint

import (
	"slices"
	"strings"

	"github.com/sclc/sclc/internal/ir"
)

const (
	required  = ir.RequiredKey
	preferred = ir.PreferredKey
)

// shape is one type of mapping in the placement fields. One without fields is a mapping of labels.
type shape struct {
	name   string
	fields []field
}

// field is a key, with the shape of its value or of each of its items. Scalars and lists of them have none.
type field struct {
	name  string
	shape *shape
}

var (
	podSpec = shape{"the pod spec", []field{
		{"affinity", &affinity}, {"nodeSelector", &nodeSelector}, {"tolerations", &toleration}, {"topologySpreadConstraints", &spread},
	}}
	affinity = shape{"affinity", []field{{"nodeAffinity", &nodeAffinity}, {"podAffinity", &podAffinity}, {"podAntiAffinity", &podAntiAffinity}}}

	nodeAffinity    = shape{"nodeAffinity", []field{{required, &nodeTerms}, {preferred, &weightedNodeTerm}}}
	podAffinity     = shape{"podAffinity", []field{{required, &podTerm}, {preferred, &weightedPodTerm}}}
	podAntiAffinity = shape{"podAntiAffinity", []field{{required, &podTerm}, {preferred, &weightedPodTerm}}}

	nodeTerms        = shape{"required node affinity", []field{{"nodeSelectorTerms", &nodeTerm}}}
	weightedNodeTerm = shape{"a preferred node term", []field{{"weight", nil}, {"preference", &nodeTerm}}}
	nodeTerm         = shape{"a node term", []field{{"matchExpressions", &nodeExpression}, {"matchFields", &fieldExpression}}}
	weightedPodTerm  = shape{"a preferred pod term", []field{{"weight", nil}, {"podAffinityTerm", &podTerm}}}
	podTerm          = shape{"a pod term", []field{
		{"labelSelector", &labelSelector}, {"namespaces", nil}, {"topologyKey", nil}, {"namespaceSelector", &labelSelector},
		{"matchLabelKeys", nil}, {"mismatchLabelKeys", nil},
	}}
	spread = shape{"a spread constraint", []field{
		{"maxSkew", nil}, {"topologyKey", nil}, {"whenUnsatisfiable", nil}, {"labelSelector", &labelSelector},
		{"minDomains", nil}, {"nodeAffinityPolicy", nil}, {"nodeTaintsPolicy", nil}, {"matchLabelKeys", nil},
	}}
	toleration = shape{"a toleration", []field{
		{"key", nil}, {"operator", nil}, {"value", nil}, {"effect", nil}, {"tolerationSeconds", nil},
	}}

	labelSelector    = shape{"a label selector", []field{{"matchLabels", &matchLabels}, {"matchExpressions", &labelExpression}}}
	matchLabels      = shape{"matchLabels", nil}
	nodeSelector     = shape{"nodeSelector", nil}
	labelExpression  = shape{"an expression", expressionFields}
	nodeExpression   = shape{"an expression", expressionFields}
	fieldExpression  = shape{"an expression", expressionFields}
	expressionFields = []field{{"key", nil}, {"operator", nil}, {"values", nil}}
)

func (s *shape) field(name string) *field {
	if i := slices.IndexFunc(s.fields, func(f field) bool { return f.name == name }); i >= 0 {
		return &s.fields[i]
	}
	return nil
}

func (s *shape) names() []string {
	names := make([]string, len(s.fields))
	for i, f := range s.fields {
		names[i] = f.name
	}
	return names
}

// homes returns the shortest paths from s to the mappings under it that have a field.
func (s *shape) homes(name string) []string {
	var paths []string
	for _, f := range s.fields {
		if f.shape != nil && f.shape.field(name) != nil {
			paths = append(paths, f.name)
		} else if f.shape != nil {
			for _, rest := range f.shape.homes(name) {
				paths = append(paths, f.name+"."+rest)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(paths, func(other string) bool { return strings.Count(other, ".") < strings.Count(path, ".") })
	})
}
