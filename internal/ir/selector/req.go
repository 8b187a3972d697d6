package selector

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/sclc/sclc/internal/base/xslices"
)

// Req is a requirement on one key: the set of values that it may have, "absent" being one of them.
// Every Req that this package makes can be written as Kubernetes expressions on that key.
type Req struct {
	Key    string
	Values []string // sorted
	Except bool     // any value but Values, rather than only those
	Absent bool     // the key may be missing
	Range  *Range   // with Except: only whole numbers in this range
}

// Range is the whole numbers from Min to Max. No label value is negative.
type Range struct{ Min, Max int64 }

func In(key string, values ...string) Req { return Req{Key: key, Values: xslices.SortedUnique(values)} }

// NotIn requires none of the values, which holds where the key is missing too.
func NotIn(key string, values ...string) Req {
	return Req{Key: key, Values: xslices.SortedUnique(values), Except: true, Absent: true}
}

func Exists(key string) Req { return Req{Key: key, Except: true} }

func Missing(key string) Req { return Req{Key: key, Absent: true} }

func Greater(key string, n int64) Req {
	if n == math.MaxInt64 {
		return Req{Key: key}
	}
	return between(key, max(n+1, 0), math.MaxInt64)
}

func Less(key string, n int64) Req { return between(key, 0, max(n, 0)-1) }

func between(key string, low, high int64) Req {
	if low > high {
		return Req{Key: key}
	}
	return Req{Key: key, Except: true, Range: &Range{low, high}}
}

func (r Req) lacks(value string) bool { return !r.Allows(value) }
func (r Req) isNone() bool            { return !r.Except && !r.Absent && len(r.Values) == 0 }
func (r Req) isAll() bool             { return r.Except && r.Absent && len(r.Values) == 0 }

// IsIn reports whether r is an In: it allows only the values that it names.
func (r Req) IsIn() bool { return !r.Except && !r.Absent }

// SingleValue returns the one value that r allows, if it allows just one.
func (r Req) SingleValue() (string, bool) {
	if r.IsIn() && len(r.Values) == 1 {
		return r.Values[0], true
	}
	return "", false
}

func (r Req) Allows(value string) bool {
	if _, listed := slices.BinarySearch(r.Values, value); listed == r.Except {
		return false
	}
	if r.Range == nil {
		return true
	}
	n, err := strconv.ParseInt(value, 10, 64)
	return err == nil && r.Range.Min <= n && n <= r.Range.Max
}

// filter returns the values that pass the test. It copies only if some do not.
func filter(values []string, test func(string) bool) []string {
	if !slices.ContainsFunc(values, func(v string) bool { return !test(v) }) {
		return values
	}
	return xslices.Filter(values, test)
}

// SubsetOf reports whether other allows all that r does.
func (r Req) SubsetOf(other Req) bool {
	switch {
	case r.Absent && !other.Absent:
		return false
	case !r.Except:
		return !slices.ContainsFunc(r.Values, other.lacks)
	case !other.Except:
		return false
	case other.Range != nil && (r.Range == nil || r.Range.Min < other.Range.Min || r.Range.Max > other.Range.Max):
		return false
	}
	return !slices.ContainsFunc(other.Values, r.Allows)
}

// Intersects reports whether some value is allowed by both.
func (r Req) Intersects(other Req) bool {
	switch {
	case r.Absent && other.Absent:
		return true
	case !r.Except && (other.Except || len(r.Values) <= len(other.Values)):
		return slices.ContainsFunc(r.Values, other.Allows)
	case !other.Except:
		return slices.ContainsFunc(other.Values, r.Allows)
	}
	return !r.and(other).isNone()
}

func (r Req) and(other Req) Req {
	absent := r.Absent && other.Absent
	switch {
	case !r.Except:
		return Req{Key: r.Key, Values: filter(r.Values, other.Allows), Absent: absent}
	case !other.Except:
		return Req{Key: r.Key, Values: filter(other.Values, r.Allows), Absent: absent}
	}
	both := Req{Key: r.Key, Except: true, Absent: absent, Range: cmp.Or(r.Range, other.Range)}
	if r.Range != nil && other.Range != nil {
		both = between(r.Key, max(r.Range.Min, other.Range.Min), min(r.Range.Max, other.Range.Max))
	}
	both.Values = filter(xslices.SortedUnique(slices.Concat(r.Values, other.Values)), both.Allows)
	return both
}

// or returns the union, if one Req can express it.
func (r Req) or(other Req) (Req, bool) {
	switch {
	case r.SubsetOf(other):
		return other, true
	case other.SubsetOf(r):
		return r, true
	case r.Range != nil || other.Range != nil:
		return r.orRange(other)
	}
	all := xslices.SortedUnique(slices.Concat(r.Values, other.Values))
	either := Req{Key: r.Key, Values: all, Except: r.Except || other.Except, Absent: r.Absent || other.Absent}
	if either.Except {
		either.Values = filter(all, func(v string) bool { return r.lacks(v) && other.lacks(v) })
	}
	return either, either.Except || !either.Absent
}

func (r Req) orRange(other Req) (Req, bool) {
	a, b := r.Range, other.Range
	if a == nil || b == nil || len(r.Values)+len(other.Values) > 0 || a.Min-1 > b.Max || b.Min-1 > a.Max {
		return Req{}, false
	}
	low, high := min(a.Min, b.Min), max(a.Max, b.Max)
	return between(r.Key, low, high), low > 0 || high < math.MaxInt64 // "any number" has no bound to write
}

// minus returns disjoint requirements that allow what r does and other does not. It fails where that would need
// "is not a number", which Kubernetes cannot express.
func (r Req) minus(other Req) ([]Req, bool) {
	var outside []Req
	switch {
	case !r.Except:
		outside = []Req{{Key: r.Key, Values: filter(r.Values, other.lacks), Absent: !other.Absent}}
	case !other.Except:
		outside = []Req{{Key: r.Key, Values: other.Values, Except: true, Absent: !other.Absent}}
	case other.Range == nil:
		outside = []Req{In(r.Key, other.Values...), {Key: r.Key, Absent: !other.Absent}}
	case r.Range == nil:
		return nil, false
	default:
		outside = []Req{In(r.Key, other.Values...), Less(r.Key, other.Range.Min), Greater(r.Key, other.Range.Max)}
	}
	for i := range outside {
		outside[i] = r.and(outside[i])
	}
	return slices.DeleteFunc(outside, Req.isNone), true
}

// appendID writes a text that only equal requirements share.
func (r Req) appendID(id []byte) []byte {
	flags := byte('0')
	if r.Except {
		flags++
	}
	if r.Absent {
		flags += 2
	}
	id = append(append(id, r.Key...), 1, flags)
	for _, v := range r.Values {
		id = append(append(id, v...), 2)
	}
	if r.Range != nil {
		id = strconv.AppendInt(append(id, 3), r.Range.Min, 10)
		id = strconv.AppendInt(append(id, 3), r.Range.Max, 10)
	}
	return append(id, 4)
}
