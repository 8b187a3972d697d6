package xslices_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/sclc/sclc/internal/base/xslices"
)

func TestOrderAndArgumentAreKept(t *testing.T) {
	const text = "web db api db cache mq"
	words := strings.Fields(text)
	length := func(word string) int { return len(word) }
	short, long := xslices.Partition(words, func(word string) bool { return len(word) < 3 })
	for name, c := range map[string]struct{ got, want any }{
		"Map":          {xslices.Map(words, length), []int{3, 2, 3, 2, 5, 2}},
		"Map of none":  {xslices.Map(nil, length), []int{}},
		"Partition":    {[][]string{short, long}, [][]string{{"db", "db", "mq"}, {"web", "api", "cache"}}},
		"GroupBy":      {xslices.GroupBy(words, length), [][]string{{"web", "api"}, {"db", "db", "mq"}, {"cache"}}},
		"UniqueBy":     {xslices.UniqueBy(words, length), []string{"web", "db", "cache"}},
		"Unique":       {xslices.Unique(words), []string{"web", "db", "api", "cache", "mq"}},
		"SortedUnique": {xslices.SortedUnique(words), []string{"api", "cache", "db", "mq", "web"}},
		"argument":     {strings.Join(words, " "), text},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
}
