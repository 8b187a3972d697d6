package lint

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/driver"
	"github.com/sclc/sclc/internal/yaml/tree"
)

// LintFields runs the Fields hook of every check.
func LintFields(d *driver.Document) diag.List {
	templates := walkTemplates(d)
	for _, check := range Checks() {
		check.Fields.call(templates...)
	}
	return d.Found
}

// LintAffinity judges a lone affinity as one of Kuscia's is judged: by a strict decoding, and then by its values.
func LintAffinity(n tree.Node) (found diag.List) {
	d := tree.Decoder{Strict: true}
	if !tree.Decode(&d, n, "affinity", &corev1.Affinity{}) {
		return d.Faults.Diagnostics()
	}
	validator{walkAffinity(n), func(at diag.Span, refused, _ string) { found.Add(code.Refused.Error(at, "%s", refused)) }}.validate()
	return found
}
