package conflict_test

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkRules parses, analyzes and checks 10,000 rules.
func BenchmarkRules(b *testing.B) {
	const n = 10_000
	var chain, groups strings.Builder
	for i := range n - 1 {
		fmt.Fprintf(&chain, "required: p%d & p%d\n", i, i+1)
	}
	for i := range n / 4 {
		avoided := "d"
		if i%10 == 0 {
			avoided = "c"
		}
		fmt.Fprintf(&groups, "required: a%d & b%[1]d\nrequired: b%[1]d & c%[1]d\nrequired: c%[1]d @ disk:ssd\nrequired: a%[1]d ^ %s%[1]d\n", i, avoided)
	}
	closed := func(format string, args ...any) string {
		return chain.String() + fmt.Sprintf("required: "+format+"\n", args...)
	}
	each := func(format string) string { // a chain of half the length, with a second rule for each link
		var text strings.Builder
		for i := range n / 2 {
			fmt.Fprintf(&text, format+"\n", i, i+1)
		}
		return text.String()
	}
	for _, shape := range []struct {
		name, text string
		conflicts  int
	}{
		{"chain", closed("p0 ^ other"), 0},
		{"chain-ends-clash", closed("p0 ^ p%d", n-1), 1},
		{"chain-tail-clash", closed("p%d ^ p%d", n-2, n-1), 1},
		{"cycle", closed("p%d & p0", n-1), 1},
		{"chain-one-to-a-node", each("required: p%d & p%d\nrequired: p%[1]d ^ self"), 0},
		{"chain-of-zones", each("required: p%d & p%d per zone\nrequired: p%[1]d ^ p%[2]d"), 0},
		{"chain-of-lists", each("required: p%d & p%d, q%[2]d\nrequired: p%[1]d ^ other"), 0},
		{"chain-all-clash", each("required: p%d & p%d\nrequired: p%[1]d ^ p%[2]d"), n / 2},
		{"chain-disks-clash", each("required: p%d & p%d\nrequired: p%[1]d @ disk:ssd") + fmt.Sprintf("required: p%d @ disk:hdd\n", n/2), 1},
		{"chain-of-wishes", each("required: p%d & p%d\npreferred:1 p%[1]d ^ other"), 0},
		{"groups", groups.String(), n / 40},
	} {
		b.Run(shape.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if found := check(b, shape.text, nil); len(found) != shape.conflicts {
					b.Fatalf("%d findings, want %d: %v", len(found), shape.conflicts, found[:min(len(found), 3)])
				}
			}
		})
	}
}
