package code

// Objects that a rule may be meant for, and cannot reach.
const (
	SuspectWorkload Code = "suspect-workload"
	UnknownKind     Code = "unknown-kind"
)
