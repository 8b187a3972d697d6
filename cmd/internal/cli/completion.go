package cli

import (
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

//go:embed completion/sclc.*
var completionScripts embed.FS

func (s *session) completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a script that completes sclc's command lines", ArgsUsage: "bash|zsh|fish",
		Description: `The script asks sclc at each Tab, so it stays right when sclc is upgraded.

Examples:
  eval "$(sclc completion bash)"    in ~/.bashrc
  source <(sclc completion zsh)     in ~/.zshrc, after compinit
  sclc completion fish | source     in ~/.config/fish/config.fish`,
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "words", Usage: "for the scripts: complete the last of the words that follow --"}},
		Action: s.completion,
	}
}

func (s *session) completion(c *cli.Context) error {
	if c.Bool("words") && c.NArg() > 0 {
		words, last := c.Args().Slice(), c.NArg()-1
		return s.print(complete(s.rootCommand(), words[:last], words[last]).text(words[last]))
	}
	script, err := completionScripts.ReadFile("completion/sclc." + c.Args().First())
	if err != nil || c.NArg() != 1 {
		return usagef("name one shell: bash, zsh or fish")
	}
	return s.print(string(script))
}

// candidates are what may stand at one place on a command line.
type candidates struct {
	files  bool     // which the shell lists
	prefix string   // of each word
	words  []string // each may have a tab and a description after it
}

// text is what the scripts read: a line that says "files" or "words", and then the words that begin as typed.
func (c candidates) text(typed string) string {
	if c.files {
		return "files\n"
	}
	lines := []string{"words"}
	for _, word := range c.words {
		if strings.HasPrefix(c.prefix+word, typed) {
			lines = append(lines, c.prefix+word)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// complete works from the same table as the help, so the two cannot disagree.
func complete(command *cli.Command, before []string, typed string) candidates {
	for _, word := range before {
		if sub := command.Command(word); sub != nil {
			command = sub
		}
	}
	if slices.Contains(before, "--") {
		return argumentCandidates(command)
	}
	if len(before) > 0 {
		if values, ok := valueCandidates(command, before[len(before)-1]); ok {
			return values
		}
	}
	if !strings.HasPrefix(typed, "-") {
		return argumentCandidates(command)
	}
	if written, _, attached := strings.Cut(typed, "="); attached {
		values, _ := valueCandidates(command, written)
		values.prefix = written + "="
		return values
	}
	flags := candidates{words: []string{"--help\tshow the flags, with examples"}}
	for _, f := range command.Flags {
		for _, name := range f.Names() {
			flags.words = append(flags.words, dashed(name)+"\t"+flagRow(f)[1])
		}
	}
	return flags
}

func argumentCandidates(command *cli.Command) (c candidates) {
	switch usage := command.ArgsUsage; {
	case len(command.Subcommands) > 0:
		for _, sub := range command.Subcommands {
			c.words = append(c.words, sub.Name+"\t"+sub.Usage)
		}
	case strings.Contains(usage, "CODE"):
		c.words = allCodes()
	case strings.Contains(usage, "|") && !strings.Contains(usage, " "):
		c.words = strings.Split(usage, "|")
	default:
		c.files = usage != ""
	}
	return c
}

// valueCandidates reads a flag's values from its usage: the name in backquotes, or a closing ": a, b or c".
// It reports false if the word is not a flag that takes a value.
func valueCandidates(command *cli.Command, word string) (candidates, bool) {
	f := findFlag(command, strings.TrimLeft(word, "-"))
	if f == nil || !f.TakesValue() || !isFlag(word) {
		return candidates{}, false
	}
	usage := f.GetUsage()
	if strings.Contains(usage, "`CODE`") {
		return candidates{words: allCodes()}, true
	}
	_, list, _ := strings.Cut(usage, ": ")
	choices := strings.Split(strings.ReplaceAll(list, " or ", ", "), ", ")
	if len(choices) > 1 && !strings.Contains(strings.Join(choices, ""), " ") {
		return candidates{words: choices}, true
	}
	return candidates{files: strings.Contains(usage, "`FILE`") || strings.Contains(usage, "`DIR`")}, true
}
