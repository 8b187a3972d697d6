package cli

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
)

// budgetMemory has the collector rest until the process nears three times the size of its input. That is both faster and
// smaller than letting the heap double. Work that needs more than the budget lifts it, so it never thrashes.
func budgetMemory(inputBytes int) {
	const worthIt, base = 1 << 20, 17 << 20
	if inputBytes < worthIt || os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	budget := base + int64(inputBytes)*5/2
	debug.SetMemoryLimit(budget)
	debug.SetGCPercent(-1)
	watchBudget(budget)
}

// watchBudget looks at the heap after each collection, which it learns of by leaving some garbage.
func watchBudget(budget int64) {
	runtime.AddCleanup(new([32]byte), func(budget int64) {
		var stats runtime.MemStats // runtime/metrics would say it more exactly, but adds to every start
		if runtime.ReadMemStats(&stats); int64(stats.HeapAlloc) < budget*7/10 {
			watchBudget(budget)
			return
		}
		debug.SetGCPercent(25)
		debug.SetMemoryLimit(math.MaxInt64)
	}, budget)
}
