// Package xslices has what the standard package slices lacks. No function changes its argument.
package xslices

import (
	"cmp"
	"slices"
)

// Map returns what f makes of each item. The result is never nil, so JSON has [] for it.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Filter returns the items that pass a test.
func Filter[S ~[]T, T any](items S, keep func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Partition returns the items that pass a test and those that fail it, each in order.
func Partition[S ~[]T, T any](items S, test func(T) bool) (pass, fail S) {
	return Filter(items, test), slices.DeleteFunc(slices.Clone(items), test)
}

// GroupBy puts together the items with equal keys. The groups are in the order of their first items.
func GroupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

// UniqueBy returns the first item with each key.
func UniqueBy[T any, K comparable](items []T, key func(T) K) []T {
	unique, seen := []T{}, map[K]bool{}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k] = true
			unique = append(unique, item)
		}
	}
	return unique
}

// Unique returns the items without their repeats.
func Unique[T comparable](items []T) []T { return UniqueBy(items, func(item T) T { return item }) }

// SortedUnique returns the items in order, once each. Fewer than two come back as they are, not as a copy.
func SortedUnique[T cmp.Ordered](items []T) []T {
	if len(items) < 2 {
		return items
	}
	sorted := slices.Clone(items)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}
