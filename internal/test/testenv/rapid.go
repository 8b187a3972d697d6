package testenv

import (
	"errors"
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with the same cases on every run. To explore others, pass -rapid.seed and -rapid.checks.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	return errors.Join(flag.Set("rapid.nofailfile", "true"), flag.Set("rapid.seed", "1"))
})
