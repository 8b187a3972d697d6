package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

const overview = `sclc compiles one-line placement rules into Kubernetes manifests.

Examples:
  echo 'required: web ^ web' > SCFile    no two web pods on one node
  sclc compile -w k8s/                   write that into the manifests
  sclc help compile                      a command's flags, with examples`

// help returns the help of a command. Its Description ends in examples, and a word in backquotes
// in a flag's Usage names the value.
func help(line *commandLine) string {
	command := line.command
	arguments := command.ArgsUsage
	var commands, flags [][2]string
	for _, sub := range command.Subcommands {
		arguments = "COMMAND [arguments]"
		commands = append(commands, [2]string{sub.Name, sub.Usage})
	}
	for _, f := range command.Flags {
		flags = append(flags, flagRow(f))
	}
	description := cmp.Or(command.Description, command.Usage, overview)
	return strings.TrimSpace("Usage: "+line.name()+" "+arguments) + "\n\n" + description + "\n" + table("Commands", commands) + table("Flags", flags)
}

func flagRow(f cli.Flag) [2]string {
	names := slices.SortedStableFunc(slices.Values(f.Names()), func(a, b string) int { return len(a) - len(b) })
	for i, name := range names {
		names[i] = dashed(name)
	}
	left, usage := strings.Join(names, ", "), ""
	if doc, ok := f.(cli.DocGenerationFlag); ok {
		usage = doc.GetUsage()
	}
	if parts := strings.Split(usage, "`"); len(parts) > 2 {
		left += " " + parts[1]
	}
	return [2]string{left, strings.ReplaceAll(usage, "`", "")}
}

func table(title string, rows [][2]string) string {
	if len(rows) == 0 {
		return ""
	}
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	text := "\n" + title + ":\n"
	for _, row := range rows {
		text += fmt.Sprintf("  %-*s  %s\n", width, row[0], row[1])
	}
	return text
}
