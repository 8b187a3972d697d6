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
		return s.print(complete(&cli.Command{Subcommands: s.commands(), Flags: rootFlags()}, words[:last], words[last]).text(words[last]))
	}
	script, err := completionScripts.ReadFile("completion/sclc." + c.Args().First())
	if err != nil || c.NArg() != 1 {
		return usagef("name one shell: bash, zsh or fish")
	}
	return s.print(string(script))
}

// offer is what may stand at one place on a command line.
type offer struct {
	files  bool     // which the shell lists
	prefix string   // of each word
	words  []string // each may have a tab and a description after it
}

// text is what the scripts read: a line that says "files" or "words", and then the words that begin as typed.
func (o offer) text(typed string) string {
	if o.files {
		return "files\n"
	}
	lines := []string{"words"}
	for _, word := range o.words {
		if strings.HasPrefix(o.prefix+word, typed) {
			lines = append(lines, o.prefix+word)
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// complete works from the same table as the help, so the two cannot disagree.
func complete(command *cli.Command, before []string, typed string) offer {
	for _, word := range before {
		if sub := command.Command(word); sub != nil {
			command = sub
		}
	}
	if slices.Contains(before, "--") {
		return argumentOffer(command)
	}
	if len(before) > 0 {
		if values, ok := valueOffer(command, before[len(before)-1]); ok {
			return values
		}
	}
	if !strings.HasPrefix(typed, "-") {
		return argumentOffer(command)
	}
	if written, _, attached := strings.Cut(typed, "="); attached {
		values, _ := valueOffer(command, written)
		values.prefix = written + "="
		return values
	}
	flags := offer{words: []string{"--help\tshow the flags, with examples"}}
	for _, f := range command.Flags {
		for _, name := range f.Names() {
			flags.words = append(flags.words, dashed(name)+"\t"+flagRow(f)[1])
		}
	}
	return flags
}

func argumentOffer(command *cli.Command) (o offer) {
	switch usage := command.ArgsUsage; {
	case len(command.Subcommands) > 0:
		for _, sub := range command.Subcommands {
			o.words = append(o.words, sub.Name+"\t"+sub.Usage)
		}
	case strings.Contains(usage, "CODE"):
		o.words = allCodes()
	case strings.Contains(usage, "|") && !strings.Contains(usage, " "):
		o.words = strings.Split(usage, "|")
	default:
		o.files = usage != ""
	}
	return o
}

// valueOffer reads a flag's values from its usage: the name in backquotes, or a closing ": a, b or c".
// It reports false if the word is not a flag that takes a value.
func valueOffer(command *cli.Command, word string) (offer, bool) {
	for _, f := range command.Flags {
		doc, ok := f.(cli.DocGenerationFlag)
		if !ok || !doc.TakesValue() || !isFlag(word) || !slices.Contains(f.Names(), strings.TrimLeft(word, "-")) {
			continue
		}
		usage := doc.GetUsage()
		if strings.Contains(usage, "`CODE`") {
			return offer{words: allCodes()}, true
		}
		_, list, _ := strings.Cut(usage, ": ")
		choices := strings.Split(strings.ReplaceAll(list, " or ", ", "), ", ")
		if len(choices) > 1 && !strings.Contains(strings.Join(choices, ""), " ") {
			return offer{words: choices}, true
		}
		return offer{files: strings.Contains(usage, "`FILE`") || strings.Contains(usage, "`DIR`")}, true
	}
	return offer{}, false
}
