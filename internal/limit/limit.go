// Package limit holds the bounds on input. docs/limits.md states them, and a test keeps the two alike.
package limit

// Each is far above what real files need, and low enough that reaching it is quick.
const (
	ManifestBytes   = 256 << 20
	FullYAMLBytes   = 8 << 20 // of one document that is neither plain block YAML nor JSON
	RulesBytes      = 8 << 20
	RuleLineBytes   = 256 << 10
	SelectorNesting = 100 // parentheses and "not" in one selector
	VariableNesting = 1000
	Terms           = 1024 // in a normal form
	YAMLNesting     = 200
	AliasNodes      = 1_000_000 // that the aliases of one document stand for
	Replicas        = 200_000   // pods in one plan
	Nodes           = 50_000    // in a made-up cluster
	RenderedBytes   = 16 << 20  // of one config template
	RenderSteps     = 1_000_000 // loop turns and template calls in one config template
)
