package cli

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestWithEquals(t *testing.T) {
	s := newSession("kubectl scgen", nil, nil, nil)
	flags := slices.Concat(s.scgenCommand().Flags, s.scgenWhyCommand().Flags)
	const kept = "-name a -name=a -namespace b -label c:d -file f -output o -strict -server s -format json -n=a -n - -v6 -Ax --nshop " +
		"-naem=a -stirct -silent -sever=https://example.com -lable -outpt=x -flie --dry-run=server -- -nshop --dry-run"
	for given, want := range map[string]string{
		"-ndefault -nacme -n1":                   "-n=default -n=acme -n=1",
		"-lapp=web -lapp:web -frules -o- -oa=b":  "-l=app=web -l=app:web -f=rules -o=- -o=a=b",
		"-shttps://example.com -sexample.com:64": "-s=https://example.com -s=example.com:64",
		"--dry-run server -dry-run":              "--dry-run=client server -dry-run=client",
		kept:                                     kept,
	} {
		if got := strings.Join(withEquals(flags, strings.Fields(given)), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAMistakeOnTheCommandLineRepeatsNoSecret(t *testing.T) {
	for says, args := range map[string][]string{
		"did you mean --token?":      {"--tokn", "hunter2"},
		"did you mean --password?":   {"why", "--pasword=hunter2"},
		"--token is quoted together": {"--token hunter2"},
		"has no flag --secret\n":     {"--secret hunter2"},
		"--password needs a value":   {"--password", "-hunter2"},
	} {
		var errs strings.Builder
		if exit := Scgen(args, nil, io.Discard, &errs); exit != exitTrouble || !strings.Contains(errs.String(), says) || strings.Contains(errs.String(), "hunter2") {
			t.Errorf("%q: exit %d\n%s", args, exit, &errs)
		}
	}
}
