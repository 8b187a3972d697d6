package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// completeWord is the first argument with which the script kubectl_complete-scgen calls the plugin.
const completeWord = "__complete"

// completeScgen completes the last of the words, in the form that kubectl reads: a line to a candidate, and then
// one that says whether the shell is to list files. It does not ask the cluster.
func completeScgen(root, why *cli.Command, words []string) string {
	const listFiles, listNoFiles = ":0\n", ":4\n" // Cobra's directives
	flags, last := slices.Concat(root.Flags, why.Flags), len(words)-1
	before, typed := withEquals(flags, words[:last]), words[last]
	command := &cli.Command{Flags: root.Flags} // with no ArgsUsage, since no argument is a file
	switch i := firstArgument(flags, before); {
	case i < 0:
		command.Subcommands = []*cli.Command{why}
	case before[i] == "why":
		command.Flags = why.Flags
	}
	kind, lines, _ := strings.Cut(complete(command, before, typed), "\n")
	if kind == "files" {
		return listFiles
	}
	if written, _, attached := strings.Cut(typed, "="); attached { // kubectl's scripts put the flag back themselves
		lines = strings.ReplaceAll(lines, written+"=", "")
	}
	return lines + listNoFiles
}
