// Package check runs the prover and the lints over a project.
package check

import (
	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/load"
)

// Document lints what can be judged only while a document's tree is at hand.
func Document(d *load.Document) { d.Found.Add(d.Patch.Settle(d.Tree.Root())...) }

// All returns everything that "sclc check" reports.
func All(p *load.Project) diag.List { return p.Found }

// OfRules returns what "sclc compile" reports: all that a rule has a part in.
func OfRules(p *load.Project) diag.List { return p.Found }
