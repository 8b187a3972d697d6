package ir

import "github.com/sclc/sclc/internal/ir/selector"

// IndexPods files the workloads that are wanted under the labels and the namespace of their pods.
func IndexPods(all []*Workload, wanted func(*Workload) bool) *selector.LazyIndex {
	return index(all, wanted, func(w *Workload, to selector.Labels) selector.Labels {
		return append(append(to, w.Labels...), selector.Label{Key: selector.NamespaceField, Value: w.Namespace})
	})
}

// IndexIdentities files them under what a primary is matched against.
func IndexIdentities(all []*Workload, wanted func(*Workload) bool) *selector.LazyIndex {
	return index(all, wanted, (*Workload).appendIdentity)
}

func index(all []*Workload, wanted func(*Workload) bool, appendLabels func(*Workload, selector.Labels) selector.Labels) *selector.LazyIndex {
	ids := make([]int, 0, len(all))
	for i, w := range all {
		if wanted(w) {
			ids = append(ids, i)
		}
	}
	return selector.NewLazyIndex(ids, func(to selector.Labels, i int) selector.Labels { return appendLabels(all[i], to) })
}
