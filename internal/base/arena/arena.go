// Package arena allocates values that all die together, so that their memory can be used again.
package arena

// Of allocates values of one type. The zero Of is empty, and the nil one leaves each value to the collector.
type Of[T any] struct {
	values []*T
	used   int
}

// New returns a zero value that lives until the next Reset.
func (a *Of[T]) New() *T {
	if a == nil {
		return new(T)
	}
	if a.used == len(a.values) {
		a.values = append(a.values, new(T))
	}
	a.used++
	return a.values[a.used-1]
}

// Reset ends the life of every value. It zeroes them at once, so that a test fails on one that is kept by mistake.
func (a *Of[T]) Reset() {
	var zero T
	for _, value := range a.values[:a.used] {
		*value = zero
	}
	a.used = 0
}
