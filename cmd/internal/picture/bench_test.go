package picture_test

import (
	"fmt"
	"testing"
)

// BenchmarkPicture plans about 30 pods to a node, of as many workloads as nodes. Text is the same plan with no picture.
func BenchmarkPicture(b *testing.B) {
	for _, nodes := range []int{60, 5000} {
		s := fleet(b, nodes, 30)
		for _, format := range []string{"text", "html"} {
			b.Run(fmt.Sprint(nodes, "-nodes/", format), func(b *testing.B) {
				var out string
				for b.Loop() {
					out, _ = s.plan(b, format)
				}
				b.ReportMetric(float64(len(out))/1000, "kB")
			})
		}
		const painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done, 0, document.querySelectorAll('*').length)))"
		page := s.page(b)
		b.Run(fmt.Sprint(nodes, "-nodes/open"), func(b *testing.B) {
			tab, elements := newTab(b), 0
			for b.Loop() {
				elements = eval[int](tab.load(page), painted)
			}
			b.ReportMetric(float64(elements), "elements")
		})
		for _, list := range []string{"workloads", "losses"} {
			b.Run(fmt.Sprint(nodes, "-nodes/choose-", list), func(b *testing.B) {
				tab := open(b, page)
				for i := 0; b.Loop(); i++ {
					eval[int](tab, fmt.Sprintf("document.querySelectorAll('#%s button')[%d].click(); %s", list, i%2, painted))
				}
			})
		}
	}
}
