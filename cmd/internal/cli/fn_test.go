package cli

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

func TestBareCallDoesNotWaitOnASilentPipe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stdin, writer := io.Pipe()
		var stderr strings.Builder
		if exit := Main(nil, stdin, io.Discard, &stderr); exit != exitTrouble || !strings.Contains(stderr.String(), "compile") {
			t.Errorf("exit %d, and no help:\n%s", exit, &stderr)
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
	})
}
