package code

// Rules on Kuscia's templates.
const (
	KusciaUnsupported Code = "kuscia-unsupported"
	KusciaRewrites    Code = "kuscia-rewrites-selector"
	KusciaAffinity    Code = "kuscia-affinity"
	KusciaDropped     Code = "kuscia-dropped-field"
	KusciaDisplaced   Code = "kuscia-displaced-affinity"
)
