package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// A new type of flag fails here until it has a hint, and values that it refuses.
func TestEveryBadValueGetsAFix(t *testing.T) {
	types := map[string]struct {
		good, fix string
		bad       []string
	}{
		"*cli.BoolFlag":     {"false", "write true or false, or leave the value out", []string{"maybe", "2"}},
		"*cli.IntFlag":      {"1", "write a whole number, as in 3", []string{"two", "1.5", "99999999999999999999"}},
		"*cli.DurationFlag": {"1s", "write a number and give a unit, as in 5s", []string{"5", "-5", "soon"}},
	}
	tried := map[string]int{}
	type program func([]string, io.Reader, io.Writer, io.Writer) int
	var visit func(run program, path []string, command *cli.Command)
	visit = func(run program, path []string, command *cli.Command) {
		for _, sub := range command.Subcommands {
			visit(run, append(slices.Clone(path), sub.Name), sub)
		}
		for _, f := range command.Flags {
			typeName := fmt.Sprintf("%T", f)
			if typeName == "*cli.StringFlag" || typeName == "*cli.StringSliceFlag" {
				continue
			}
			values, ok := types[typeName]
			if !ok {
				t.Errorf("%s --%s: no values to try on a %s", path, f.Names()[0], typeName)
			}
			for _, name := range f.Names() {
				for _, bad := range values.bad {
					tried[typeName]++
					// Good values on both sides, under the other spelling, must not take the blame.
					good := "--" + name + "=" + values.good
					args := slices.Concat(path[1:], []string{good, "-" + name + "=" + bad, good})
					want := fmt.Sprintf("%[1]s: -%s cannot be %q: %s\n%[1]s: see \"%[5]s --help\"\n", path[0], name, bad, values.fix, strings.Join(path, " "))
					var stdout, stderr strings.Builder
					if exit := run(args, nil, &stdout, &stderr); exit != exitTrouble || stdout.Len() > 0 || stderr.String() != want {
						t.Errorf("%s %s: exit %d\n%s%swant:\n%s", path[0], args, exit, &stdout, &stderr, want)
					}
				}
			}
		}
	}
	visit(Main, []string{"sclc"}, newSession("sclc", nil, nil, nil).rootCommand())
	visit(Scgen, []string{"kubectl scgen"}, newSession("kubectl scgen", nil, nil, nil).scgenCommand())
	if len(tried) != len(types) {
		t.Errorf("only these were tried: %v", tried)
	}
}
