package cli

import (
	"cmp"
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
		return s.print(complete(s.rootCommand(), words[:last], words[last]))
	}
	script, err := completionScripts.ReadFile("completion/sclc." + c.Args().First())
	if err != nil || c.NArg() != 1 {
		return usagef("name one shell: bash, zsh or fish")
	}
	return s.print(string(script))
}

// complete returns what the scripts read: a line that says "files", which the shell then lists, or one that says "words"
// and then the words that begin as typed. Each may have a tab and a description after it.
// It works from the same table as the help, so the two cannot disagree.
func complete(command *cli.Command, before []string, typed string) string {
	previous := ""
	for _, word := range before {
		command = cmp.Or(command.Command(word), command)
		previous = word
	}
	written, _, attached := strings.Cut(typed, "=")
	var words []string
	isPath, prefix := false, ""
	switch flagsEnded := slices.Contains(before, "--"); {
	case !flagsEnded && valueUsage(command, previous) != "":
		words, isPath = valueCandidates(valueUsage(command, previous))
	case flagsEnded || !strings.HasPrefix(typed, "-"):
		words, isPath = argumentCandidates(command)
	case attached:
		words, isPath = valueCandidates(valueUsage(command, written))
		prefix = written + "="
	default:
		words = flagCandidates(command)
	}
	if isPath {
		return "files\n"
	}
	text := "words\n"
	for _, word := range words {
		if strings.HasPrefix(prefix+word, typed) {
			text += prefix + word + "\n"
		}
	}
	return text
}

func flagCandidates(command *cli.Command) []string {
	words := []string{"--help\tshow the flags, with examples"}
	for _, f := range command.Flags {
		_, usage, _ := strings.Cut(flagRow(f), "\t")
		for _, name := range f.Names() {
			words = append(words, dashed(name)+"\t"+usage)
		}
	}
	return words
}

func argumentCandidates(command *cli.Command) (words []string, isPath bool) {
	switch usage := command.ArgsUsage; {
	case len(command.Subcommands) > 0:
		return commandRows(command), false
	case strings.Contains(usage, "CODE"):
		return allCodes(), false
	case strings.Contains(usage, "|") && !strings.Contains(usage, " "):
		return strings.Split(usage, "|"), false
	}
	return nil, command.ArgsUsage != "" && command.ArgsUsage != whyArgs
}

// valueUsage returns the usage of a flag that takes a value, or "" if the word is no such flag.
func valueUsage(command *cli.Command, word string) string {
	if f := findFlag(command, strings.TrimLeft(word, "-")); f != nil && f.TakesValue() && isFlag(word) {
		return f.GetUsage()
	}
	return ""
}

// valueCandidates reads a flag's values from its usage: the name in backquotes, or a closing ": a, b or c".
func valueCandidates(usage string) (words []string, isPath bool) {
	if strings.Contains(usage, "`CODE`") {
		return allCodes(), false
	}
	_, list, _ := strings.Cut(usage, ": ")
	choices := strings.Split(strings.ReplaceAll(list, " or ", ", "), ", ")
	if len(choices) > 1 && !strings.Contains(strings.Join(choices, ""), " ") {
		return choices, false
	}
	return nil, strings.Contains(usage, "`FILE`") || strings.Contains(usage, "`DIR`")
}
