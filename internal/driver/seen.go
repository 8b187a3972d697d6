package driver

// Seen is sema.Seen, which documents it. Its JSON is a contract.
type Seen struct {
	Files       int       `json:"files"`
	Overlays    int       `json:"overlays,omitempty"`
	Workloads   int       `json:"workloads"`
	Constraints int       `json:"constraints"`
	Blocks      int       `json:"blocks,omitempty"`
	Skipped     []Skipped `json:"skipped"`
}

type Skipped struct {
	File   string `json:"file"`
	Reason Reason `json:"reason"`
}

// Reason is sema.Reason, which documents each.
type Reason string

const (
	Unrendered     Reason = "template"
	NoManifest     Reason = "no manifest"
	TooLarge       Reason = "too large"
	Excluded       Reason = "excluded"
	KustomizeInput Reason = "kustomize input"
	Unparsable     Reason = "unparsable"
)

// Seen sums up what the project holds. Each input is either counted or skipped.
func (p *Project) Seen() Seen {
	seen := Seen{Files: len(p.Files), Overlays: p.Overlays.Count(), Workloads: len(p.Workloads), Blocks: len(p.Blocks), Skipped: append([]Skipped{}, p.Skipped...)}
	for _, f := range p.Files {
		if f.flaw() != "" {
			seen.Files--
		}
	}
	for _, w := range p.Workloads {
		seen.Constraints += len(w.Constraints)
	}
	if p.RulesOnly {
		seen.Constraints = len(p.Program.Rules())
	}
	return seen
}
