package cli

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/internal/base/spell"
)

// call is a command line, taken apart. The library stops reading flags at the first argument, so they are
// sorted out here, where a slip can also get a hint.
type call struct {
	path    []string // "sclc" and the names of the commands
	command *cli.Command
	flags   []string // each as --name=value
	args    []string
	help    bool
}

func parseCall(root *cli.Command, words []string) (*call, error) {
	c := &call{path: []string{root.Name}, command: root}
	var early []string // flags that stand before the command
	for len(words) > 0 && len(c.command.Subcommands) > 0 {
		word := words[0]
		switch sub := c.command.Command(word); {
		case sub != nil:
			c.path, c.command = append(c.path, sub.Name), sub
		case word == "help":
			c.help = true
		case isFlag(word) || len(early) > 0 && !strings.Contains(early[len(early)-1], "="):
			early = append(early, word)
		default:
			return nil, c.unknownCommand(word)
		}
		words = words[1:]
	}
	for words = append(early, words...); len(words) > 0; {
		var err error
		switch word := words[0]; {
		case word == "--":
			c.args, words = append(c.args, words[1:]...), nil
		case isFlag(word):
			if words, err = c.takeFlag(word, words[1:]); err != nil {
				return nil, err
			}
		default:
			c.args, words = append(c.args, word), words[1:]
		}
	}
	if len(c.command.Subcommands) > 0 && len(c.args) > 0 {
		return nil, c.unknownCommand(c.args[0])
	}
	return c, nil
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// takeFlag reads one flag and its value, and returns the words that are left.
func (c *call) takeFlag(word string, rest []string) ([]string, error) {
	written, value, attached := strings.Cut(word, "=")
	name := strings.TrimPrefix(written[1:], "-")
	if name == "h" || name == "help" {
		c.help = true
		return rest, nil
	}
	at := slices.IndexFunc(c.command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
	if at < 0 {
		return nil, c.unknownFlag(written, name)
	}
	known := c.command.Flags[at]
	switch doc, ok := known.(cli.DocGenerationFlag); {
	case attached:
	case ok && !doc.TakesValue():
		value = "true"
	case len(rest) > 0 && (!isFlag(rest[0]) || rest[0][1] >= '0' && rest[0][1] <= '9'):
		value, rest = rest[0], rest[1:]
	}
	if value == "" {
		return nil, c.misuse("%s needs a value", written)
	}
	if !accepts(known, value) {
		return nil, c.misuse("%s cannot be %s", written, spell.Quote(value))
	}
	c.flags = append(c.flags, "--"+known.Names()[0]+"="+value)
	return rest, nil
}

// accepts tries a value on a flag of the same type.
func accepts(known cli.Flag, value string) bool {
	var trial flag.FlagSet
	switch known.(type) {
	case *cli.BoolFlag:
		trial.Bool("x", false, "")
	case *cli.IntFlag:
		trial.Int("x", 0, "")
	default:
		return true
	}
	return trial.Set("x", value) == nil
}

// ordered returns the command line with the flags first.
func (c *call) ordered() []string { return slices.Concat(c.path, c.flags, []string{"--"}, c.args) }

func (c *call) name() string { return strings.Join(c.path, " ") }

func (c *call) misuse(format string, args ...any) error {
	return fmt.Errorf("%s\nsee \"%s --help\"", fmt.Sprintf(format, args...), c.name())
}

func (c *call) unknownCommand(word string) error {
	var names []string
	for _, sub := range c.command.Subcommands {
		names = append(names, sub.Name)
	}
	if meant, ok := spell.Nearest(word, names...); ok {
		return c.misuse("there is no command %s: did you mean %s?", spell.Quote(word), meant)
	}
	return c.misuse("there is no command %s: choose %s", spell.Quote(word), spell.List(names, "or"))
}

func (c *call) unknownFlag(written, name string) error {
	names := []string{"help"}
	for _, f := range c.command.Flags {
		names = append(names, f.Names()...)
	}
	if meant, ok := spell.Nearest(name, names...); ok && (len(meant) > 1 || strings.EqualFold(name, meant)) {
		return c.misuse("%s has no flag %s: did you mean %s?", c.name(), written, dashed(meant))
	}
	if files.HasManifestEnding(written) && !strings.Contains(written, "=") {
		return c.misuse("%s has no flag %s: for a file of that name, write ./%s", c.name(), written, written)
	}
	return c.misuse("%s has no flag %s", c.name(), written)
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// choice reports a value that is none of those allowed.
func choice(flag, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return usagef("%s cannot be %s: choose %s", dashed(flag), spell.Quote(value), spell.List(allowed, "or"))
}

// exclusive reports flags that were given together and cannot be.
func exclusive(c *cli.Context, names ...string) error {
	var given []string
	for _, name := range names {
		if c.IsSet(name) && c.Value(name) != false {
			given = append(given, dashed(name))
		}
	}
	if len(given) > 1 {
		return usagef("%s do not go together: choose one", spell.List(given, "and"))
	}
	return nil
}
