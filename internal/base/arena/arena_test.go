package arena_test

import (
	"testing"

	"github.com/sclc/sclc/internal/base/arena"
)

func TestValuesAreDistinctUntilReset(t *testing.T) {
	var numbers arena.Of[int]
	first, second := numbers.New(), numbers.New()
	if *first, *second = 1, 2; *first != 1 {
		t.Error("two values share their memory")
	}
	if numbers.Reset(); *first != 0 || *second != 0 {
		t.Errorf("after Reset they are %d and %d", *first, *second)
	}
	if numbers.New() != first || numbers.New() != second {
		t.Error("their memory is not used again")
	}
	if none := (*arena.Of[int])(nil); *none.New() != 0 {
		t.Error("the nil arena gives no zero value")
	}
}
