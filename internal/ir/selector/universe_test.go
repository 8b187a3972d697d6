package selector_test

import (
	"slices"
	"strconv"
	"testing"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"pgregory.net/rapid"

	"github.com/sclc/sclc/internal/ir/selector"
	"github.com/sclc/sclc/internal/test/testenv"
)

// The universe has an object for each way in which the drawn requirements can tell objects apart. So "other",
// and the second spelling of each number, are values that no requirement names.
var (
	named    = map[string][]string{"a": {"x", "y", "z"}, "b": {"x", "y"}, "n": {"0", "1", "2", "x"}}
	universe = func() (all []labels.Set) {
		for _, a := range []string{"", "x", "y", "z", "other"} {
			for _, b := range []string{"", "x", "y", "other"} {
				for _, n := range []string{"", "0", "1", "2", "00", "01", "02", "9", "x", "other"} {
					object := labels.Set{}
					for key, value := range map[string]string{"a": a, "b": b, "n": n} {
						if value != "" {
							object[key] = value
						}
					}
					all = append(all, object)
				}
			}
		}
		return all
	}()
	objects = func() (all []selector.Labels) {
		for _, object := range universe {
			var list selector.Labels
			for key, value := range object {
				list = list.With(key, value)
			}
			all = append(all, list)
		}
		return all
	}()
)

// extent says, for each object of the universe, whether it is matched.
type extent []bool

func where(matches func(i int) bool) extent {
	e := make(extent, len(universe))
	for i := range e {
		e[i] = matches(i)
	}
	return e
}

func extentOf(s selector.Set) extent { return where(func(i int) bool { return s.Matches(objects[i]) }) }
func selectedBy(s labels.Selector) extent {
	return where(func(i int) bool { return s.Matches(universe[i]) })
}

func (e extent) and(other extent) extent  { return where(func(i int) bool { return e[i] && other[i] }) }
func (e extent) or(other extent) extent   { return where(func(i int) bool { return e[i] || other[i] }) }
func (e extent) not() extent              { return where(func(i int) bool { return !e[i] }) }
func (e extent) any() bool                { return slices.Contains(e, true) }
func (e extent) within(other extent) bool { return !e.and(other.not()).any() }

func expect(t *rapid.T, what string, got selector.Set, want extent) {
	for i, matched := range extentOf(got) {
		if matched != want[i] {
			t.Fatalf("%s is %s, which gives %t for {%v}", what, show(got), matched, universe[i])
		}
	}
}

func show(s selector.Set) string { return selector.Spelling{}.Set(s) }

func requirement(t *rapid.T, key string, op selection.Operator, values []string) labels.Requirement {
	r, err := labels.NewRequirement(key, op, slices.Clone(values))
	if err != nil {
		t.Fatal(err)
	}
	return *r
}

// drawReq returns one requirement in both forms.
func drawReq(t *rapid.T, comparisons bool) (selector.Req, labels.Requirement) {
	key := rapid.SampledFrom([]string{"a", "b", "n"}).Draw(t, "key")
	if key == "n" && comparisons && rapid.Bool().Draw(t, "compare") {
		n := rapid.Int64Range(0, 2).Draw(t, "bound")
		if rapid.Bool().Draw(t, "greater") {
			return selector.Greater(key, n), requirement(t, key, selection.GreaterThan, []string{strconv.FormatInt(n, 10)})
		}
		return selector.Less(key, n+1), requirement(t, key, selection.LessThan, []string{strconv.FormatInt(n+1, 10)})
	}
	values := rapid.SliceOfN(rapid.SampledFrom(named[key]), 1, 3).Draw(t, "values")
	switch rapid.IntRange(0, 5).Draw(t, "operator") {
	case 1, 2:
		return selector.NotIn(key, values...), requirement(t, key, selection.NotIn, values)
	case 3:
		return selector.Exists(key), requirement(t, key, selection.Exists, nil)
	case 4:
		return selector.Missing(key), requirement(t, key, selection.DoesNotExist, nil)
	}
	return selector.In(key, values...), requirement(t, key, selection.In, values)
}

// drawTerm returns a set of at most one term, and what Kubernetes selects with the same requirements.
func drawTerm(t *rapid.T, comparisons bool) (selector.Set, extent) {
	var reqs []selector.Req
	kube := labels.NewSelector()
	for range rapid.IntRange(1, 3).Draw(t, "requirements") {
		ours, theirs := drawReq(t, comparisons)
		reqs = append(reqs, ours)
		kube = kube.Add(theirs)
	}
	return selector.Of(reqs...), selectedBy(kube)
}

// drawSet returns a set that is not in normal form, and what Kubernetes selects with it.
func drawSet(t *rapid.T, comparisons bool) (selector.Set, extent) {
	var set selector.Set
	want := make(extent, len(universe))
	for range rapid.IntRange(1, 5).Draw(t, "terms") {
		term, selected := drawTerm(t, comparisons)
		set = append(set, term...)
		want = want.or(selected)
	}
	return set, want
}

// check tries a property on 1000 cases, with and without comparisons. The property names what each case showed,
// and each of the outcomes must come up at least 30 times.
func check(t *testing.T, property func(t *rapid.T, comparisons bool) string, outcomes ...string) {
	t.Helper()
	seen := map[string]int{}
	testenv.Check(t, func(t *rapid.T) {
		for i := range 10 {
			seen[property(t, i%2 == 1)]++
		}
	})
	for _, outcome := range outcomes {
		if seen[outcome] < 30 {
			t.Errorf("too few cases of %q: %v", outcome, seen)
		}
	}
}
