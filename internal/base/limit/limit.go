// Package limit holds the bounds on input. docs/limits.md states them, and a test keeps the two alike.
package limit

// Each is far above what real files need, and low enough that reaching it is quick.
const (
	ManifestBytes   = 256 << 20
	DumpBytes       = 4000 << 20 // of a manifest that is named; offsets in a file have 32 bits
	FullYAMLBytes   = 8 << 20    // of one document that is neither plain block YAML nor JSON
	RulesBytes      = 8 << 20
	RuleLines       = 200_000
	RuleTokens      = 1_000_000 // words and signs in one SCFile
	BadLines        = 500       // that are reported in one SCFile
	FixedBytes      = 64 << 10  // of the mapping that one fix changes, which it parses again
	FixRounds       = 50        // of check --fix
	RuleLineBytes   = 256 << 10
	Includes        = 1000 // in an SCFile and all that it includes
	IncludeNesting  = 32
	IncludedBytes   = 1 << 20 // of all the files that one SCFile includes
	SelectorNesting = 100     // parentheses and "not" in one selector
	VariableNesting = 1000
	Terms           = 1024       // in a normal form
	TermKeys        = 100        // that one alternative asks about
	SelectorSteps   = 5_000_000  // of selector algebra, for one SCFile
	ListItems       = 2048       // that alternatives may bring one list of a workload to
	WorkloadRules   = 10_000     // that apply to one workload
	ProofSteps      = 10_000_000 // of the search for conflicts
	QuestionSteps   = 2_000_000  // of that search, for one pod
	PodConflicts    = 16         // that are reported for one pod
	NearestSteps    = 500_000    // comparisons of a selector that matches nothing with a workload
	ExclusionTerms  = 64         // of one workload that are compared with each other
	YAMLNesting     = 200
	AliasNodes      = 1_000_000 // that the aliases of one document stand for
	Kustomizations  = 10_000    // that one build includes, each as often as it does
	Declarations    = 1000
	Heirs           = 100
	Replicas        = 200_000   // pods in one plan
	ReplicaCuts     = 4000      // groups that one plan adds to tell replicas apart; their memory can grow by the square
	Nodes           = 50_000    // in a made-up cluster
	AddedNodes      = 5000      // that --grow tries
	GrowthTrials    = 2000      // plans with which it proves a count the fewest
	RenderedBytes   = 16 << 20  // of one config template
	RenderSteps     = 1_000_000 // loop turns and template calls in one config template
)
