package code

// The planner.
const (
	NoFit            Code = "does-not-fit"
	DeadEnd          Code = "scheduler-dead-end"
	StuckRollout     Code = "stuck-rollout"
	LostReplicas     Code = "lost-replicas"
	UnknownNodeLabel Code = "unknown-node-label"
	IdleNodeRule     Code = "excludes-no-node"
	InvalidNodes     Code = "invalid-nodes"
	RepeatedWorkload Code = "repeated-workload"
	NothingToPlan    Code = "nothing-to-plan"
)
