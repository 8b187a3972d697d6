package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/docs"
	"github.com/sclc/sclc/internal/base/spell"
	"github.com/sclc/sclc/internal/base/xslices"
)

func (s *session) explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Usage: "say what a diagnostic means", ArgsUsage: "[CODE]",
		Description: `Prints why a diagnostic matters, with an example. Without a code it lists them all.

Examples:
  sclc explain conflict`,
		Action: s.explain,
	}
}

func (s *session) explain(c *cli.Context) error {
	if c.NArg() == 0 {
		return s.print(strings.Join(allCodes(), "\n") + "\n")
	}
	codes, err := knownCodes(c.Args().Slice())
	if err != nil {
		return err
	}
	asked := xslices.Filter(docs.Diagnostics(), func(section docs.Section) bool { return slices.Contains(codes, section.Code) })
	pages := xslices.Map(asked, func(section docs.Section) string { return section.Code + "\n\n" + plainText(section.Text) + "\n" })
	return s.print(strings.Join(pages, "\n"))
}

// plainText indents the examples of a Markdown text in place of their fences, and drops its comments.
func plainText(markdown string) string {
	var out strings.Builder
	fenced := false
	for line := range strings.Lines(markdown) {
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced && line != "\n":
			out.WriteString("    " + line)
		case !strings.HasPrefix(line, "<!--"):
			out.WriteString(line)
		}
	}
	return strings.TrimRight(out.String(), "\n")
}

func allCodes() []string {
	return slices.Sorted(slices.Values(xslices.Map(docs.Diagnostics(), func(s docs.Section) string { return s.Code })))
}

// knownCodes splits lists of codes at their commas, and reports a code that does not exist.
func knownCodes(lists []string) ([]string, error) {
	codes := strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return strings.ContainsRune(", []", r) })
	for _, name := range codes {
		all := allCodes()
		if slices.Contains(all, name) {
			continue
		}
		if meant, ok := spell.Nearest(name, all...); ok {
			return nil, usagef("there is no diagnostic code %s: did you mean %s?", spell.Quote(name), meant)
		}
		return nil, usagef(`there is no diagnostic code %s: "sclc explain" lists them`, spell.Quote(name))
	}
	return codes, nil
}
