package testenv

import (
	"flag"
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

func fixSeed() error {
	process.Lock()
	defer process.Unlock()
	if flag.Lookup("rapid.seed").Value.String() != "0" {
		return nil
	}
	if err := flag.Set("rapid.nofailfile", "true"); err != nil {
		return err
	}
	return flag.Set("rapid.seed", "1")
}
