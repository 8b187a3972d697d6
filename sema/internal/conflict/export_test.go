package conflict

// ProveWithin is Prove with a budget of so many steps.
var ProveWithin = prove
