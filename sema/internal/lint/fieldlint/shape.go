package fieldlint

import (
	"slices"

	"github.com/sclc/sclc/internal/ir"
	"github.com/sclc/sclc/internal/yaml/tree"
)

const (
	required  = ir.RequiredKey
	preferred = ir.PreferredKey
)

// shape is one type of mapping in the placement fields. One without fields is a mapping of labels.
type shape struct {
	name   string
	fields []field
	check  func(*linter, tree.Node) // of its values, once its keys are known to be right
}

// field is a key, with the shape of its value or of each of its items. Scalars and lists of them have none.
type field struct {
	name  string
	shape *shape
}

var (
	podSpec = shape{"the pod spec", []field{
		{"affinity", &affinity}, {"nodeSelector", &nodeSelector}, {"tolerations", &toleration}, {"topologySpreadConstraints", &spread},
	}, nil}
	affinity = shape{"affinity", []field{{"nodeAffinity", &nodeAffinity}, {"podAffinity", &podAffinity}, {"podAntiAffinity", &podAntiAffinity}}, nil}

	nodeAffinity    = shape{"nodeAffinity", []field{{required, &nodeTerms}, {preferred, &weightedNodeTerm}}, nil}
	podAffinity     = shape{"podAffinity", []field{{required, &podTerm}, {preferred, &weightedPodTerm}}, nil}
	podAntiAffinity = shape{"podAntiAffinity", []field{{required, &podTerm}, {preferred, &weightedPodTerm}}, nil}

	nodeTerms        = shape{"required node affinity", []field{{"nodeSelectorTerms", &nodeTerm}}, (*linter).nodeTerms}
	weightedNodeTerm = shape{"a preferred node term", []field{{"weight", nil}, {"preference", &nodeTerm}}, (*linter).weight}
	nodeTerm         = shape{"a node term", []field{{"matchExpressions", &nodeExpression}, {"matchFields", &fieldExpression}}, nil}
	weightedPodTerm  = shape{"a preferred pod term", []field{{"weight", nil}, {"podAffinityTerm", &podTerm}}, (*linter).weightedPodTerm}
	podTerm          = shape{"a pod term", []field{
		{"labelSelector", &labelSelector}, {"namespaces", nil}, {"topologyKey", nil}, {"namespaceSelector", &labelSelector},
		{"matchLabelKeys", nil}, {"mismatchLabelKeys", nil},
	}, (*linter).podTerm}
	spread = shape{"a spread constraint", []field{
		{"maxSkew", nil}, {"topologyKey", nil}, {"whenUnsatisfiable", nil}, {"labelSelector", &labelSelector},
		{"minDomains", nil}, {"nodeAffinityPolicy", nil}, {"nodeTaintsPolicy", nil}, {"matchLabelKeys", nil},
	}, (*linter).spread}
	toleration = shape{"a toleration", []field{
		{"key", nil}, {"operator", nil}, {"value", nil}, {"effect", nil}, {"tolerationSeconds", nil},
	}, (*linter).toleration}

	labelSelector    = shape{"a label selector", []field{{"matchLabels", &matchLabels}, {"matchExpressions", &labelExpression}}, nil}
	matchLabels      = shape{"matchLabels", nil, (*linter).labels}
	nodeSelector     = shape{"nodeSelector", nil, (*linter).nodeSelector}
	labelExpression  = shape{"an expression", expressionFields, (*linter).labelExpression}
	nodeExpression   = shape{"an expression", expressionFields, (*linter).nodeExpression}
	fieldExpression  = shape{"an expression", expressionFields, (*linter).fieldExpression}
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
func (s *shape) homes(name string) (paths [][]string) {
	if s.field(name) != nil {
		return [][]string{nil}
	}
	for _, f := range s.fields {
		if f.shape == nil {
			continue
		}
		for _, rest := range f.shape.homes(name) {
			if len(paths) > 0 && len(rest)+1 < len(paths[0]) {
				paths = nil
			}
			if len(paths) == 0 || len(rest)+1 == len(paths[0]) {
				paths = append(paths, append([]string{f.name}, rest...))
			}
		}
	}
	return paths
}
