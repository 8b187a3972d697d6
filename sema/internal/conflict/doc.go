// Package conflict decides whether pods can be placed at all: on some cluster, in some order of creation.
//
// # Why a chain is enough
//
// The scheduler wants one pod to match all of a pod's required affinity terms, so a pod needs a single partner,
// which needs a single partner, and so on down to a pod that needs none or that may start alone because it matches
// its own terms. Other pods can only be in the way. So a pod can be placed exactly if there is such a chain that
// can be created from its far end.
//
// The cluster is ours to choose, and spreading pods out never hurts. Two pods of a chain therefore share a domain
// only if every link between them forces it. The chain works if no anti-affinity, in either direction, holds
// between two pods that are forced together, and if the node rules of those pods agree.
//
// # Why the search ends
//
// The search is depth first. All that matters about the chain so far is which pods share which domains with its
// end, and which nodes are left. A pod that has been tried with no more neighbours and no fewer nodes need not be tried
// again, and there are only so many such states. The problem is NP-hard, so there is also a budget.
//
// # Why an error is never false
//
// Whatever is unknown counts in the pod's favour: a term attracts each pod that it may match, and repels only those
// that it surely matches. A pod with affinity over unrelated topology keys may use a partner for each, so the keys
// are tried one at a time. A Job's pod may be gone as soon as the pod that needed it is placed.
//
// A symbolic pod stands for any pod that matches a term, so the selector of its workload, which is what self means,
// is unknown too. Warnings take that selector to be the term. Errors are proved again for any selector.
package conflict
