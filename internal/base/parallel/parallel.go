// Package parallel spreads independent work over every core.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do(0) to do(n-1), in any order, and returns when all are done.
// A panic in one of them is raised again on the caller's goroutine, where it can be recovered.
func Each(n int, do func(i int)) {
	if n == 1 {
		do(0)
		return
	}
	var next atomic.Int64
	var group sync.WaitGroup
	workers := min(n, runtime.GOMAXPROCS(0))
	panics := make(chan any, workers)
	for range workers {
		group.Go(func() {
			defer func() {
				if p := recover(); p != nil {
					panics <- p
				}
			}()
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	group.Wait()
	if len(panics) > 0 {
		panic(<-panics)
	}
}

// Do is Each for steps that differ.
func Do(steps ...func()) { Each(len(steps), func(i int) { steps[i]() }) }

// Chunks cuts so many bytes into ranges that are each worth a goroutine, and returns what a function makes of each, in order.
func Chunks[T any](size int, do func(from, to int) T) []T {
	const chunk = 1 << 20
	if size <= chunk {
		return []T{do(0, size)}
	}
	results := make([]T, (size+chunk-1)/chunk)
	Each(len(results), func(i int) { results[i] = do(i*chunk, min((i+1)*chunk, size)) })
	return results
}
