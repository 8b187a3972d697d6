package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandLine is a command line with its flags moved ahead of its arguments, because urfave/cli
// stops reading flags at the first argument.
type commandLine struct {
	path    []string // "sclc" and the names of the commands
	command *cli.Command
	flags   []givenFlag
	args    []string
	help    bool
}

// givenFlag is a flag as the user wrote it, with its value.
type givenFlag struct {
	written, value string
	flag           cli.DocGenerationFlag // nil if the command has none of that name
}

// reorder finds the command first, because only that knows which flags take the next word as their value.
func reorder(root *cli.Command, words []string) *commandLine {
	l := &commandLine{path: []string{root.Name}, command: root}
	for words = l.takeCommand(words); len(words) > 0; {
		word := words[0]
		words = words[1:]
		switch {
		case word == "--":
			l.args = append(l.args, words...)
			return l
		case isFlag(word):
			words = l.takeFlag(word, words)
		default:
			l.args = append(l.args, word)
		}
	}
	return l
}

// firstArgument returns the index of the first word that is neither a flag nor its value, or -1.
func firstArgument(flags []cli.Flag, words []string) int {
	for i := range words {
		if len(reorder(&cli.Command{Flags: flags}, words[:i+1]).args) > 0 {
			return i
		}
	}
	return -1
}

// takeCommand takes the names of commands out of the words, and returns the rest.
func (l *commandLine) takeCommand(words []string) (rest []string) {
	for i, word := range words {
		switch sub := l.command.Command(word); {
		case len(l.command.Subcommands) == 0:
			return append(rest, words[i:]...)
		case sub != nil:
			l.path = append(l.path, sub.Name)
			l.command = sub
		case word == "help":
			l.help = true
		case isFlag(word) || len(rest) > 0 && !strings.Contains(rest[len(rest)-1], "="): // a flag, or perhaps its value
			rest = append(rest, word)
		default: // an unknown command, whose flags cannot be judged
			return []string{word}
		}
	}
	return rest
}

func (l *commandLine) takeFlag(word string, rest []string) []string {
	written, value, attached := strings.Cut(word, "=")
	name := flagName(written)
	f := findFlag(l.command, name)
	switch {
	case name == "h" || name == "help":
		l.help = true
		return rest
	case attached:
	case f == nil || !f.TakesValue():
		value = "true"
	case len(rest) > 0 && (!isFlag(rest[0]) || rest[0][1] >= '0' && rest[0][1] <= '9'): // a negative number is a value
		value, rest = rest[0], rest[1:]
	}
	l.flags = append(l.flags, givenFlag{written, value, f})
	return rest
}

// words returns what urfave/cli is to parse. Each flag is one word, under its first name: the library
// refuses -n together with --namespace. Help comes after the flags, so that a bad one is still reported.
func (l *commandLine) words() []string {
	words := slices.Clone(l.path)
	for _, f := range l.flags {
		if f.flag == nil { // the next word may or may not be its value
			return words
		}
		words = append(words, "--"+f.flag.Names()[0]+"="+f.value)
	}
	if l.help {
		words = append(words, "--help")
	}
	return slices.Concat(words, []string{"--"}, l.args)
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

func flagName(written string) string { return strings.TrimPrefix(written[1:], "-") }

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func findFlag(command *cli.Command, name string) cli.DocGenerationFlag {
	for _, f := range command.Flags {
		if doc, ok := f.(cli.DocGenerationFlag); ok && slices.Contains(f.Names(), name) {
			return doc
		}
	}
	return nil
}
