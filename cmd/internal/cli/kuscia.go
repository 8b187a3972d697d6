package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/cmd/internal/files"
	"github.com/sclc/sclc/cmd/internal/kuscia/labels"
	"github.com/sclc/sclc/internal/base/limit"
	"github.com/sclc/sclc/internal/base/textfile"
)

func (s *session) kusciaCommand() *cli.Command {
	return &cli.Command{
		Name: "kuscia", Usage: "work with a Kuscia application's templates", ArgsUsage: "COMMAND [arguments]",
		Description: `Works with a Kuscia application's templates.

Examples:
  sclc kuscia render app.yaml    the config files that it will get
  sclc kuscia labels app.yaml    its Dockerfile labels`,
		Subcommands: []*cli.Command{s.renderCommand(), s.labelsCommand()},
	}
}

func (s *session) labelsCommand() *cli.Command {
	return &cli.Command{
		Name: "labels", Usage: "turn an AppImage into Dockerfile labels, or back", ArgsUsage: "[flags] APPIMAGE | --from FILE",
		Description: `Prints the two LABEL lines that hold an AppImage's templates.
With --from it reads a Dockerfile or the output of docker inspect, and prints the AppImage.

Examples:
  sclc kuscia labels app.yaml >> Dockerfile
  sclc kuscia labels --from Dockerfile --image example.com/psi:1.0
  docker inspect example.com/psi:1.0 | sclc kuscia labels --from -`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "read the labels in `FILE`, and print an AppImage"},
			&cli.StringFlag{Name: "name", Usage: "the AppImage's `NAME`: which to read, or what to call the new one"},
			&cli.StringFlag{Name: "image", Usage: "with --from, the image as `NAME:TAG`"},
			&cli.StringSliceFlag{Name: "build-arg", Usage: "with --from, set an ARG, as `NAME=VALUE` (repeatable)", KeepSpace: true},
			s.formatFlag(),
		},
		Action: s.labels,
	}
}

func (s *session) labels(c *cli.Context) error {
	path := c.Args().First()
	convert := func(src *diag.Source) (string, diag.List) { return labels.Write(src, c.String("name")) }
	switch {
	case c.IsSet("from") && c.NArg() == 0:
		opts, err := labelOptions(c)
		if err != nil {
			return err
		}
		path = c.String("from")
		convert = func(src *diag.Source) (string, diag.List) { return labels.Read(src, opts) }
	case c.IsSet("from") || c.NArg() != 1:
		return usagef("name one file: an AppImage, or after --from a Dockerfile or the output of docker inspect")
	case c.IsSet("image") || c.IsSet("build-arg"):
		return usagef("--image and --build-arg need --from")
	}
	if path == "" {
		return usagef("the path is empty")
	}
	data, err := files.Read(path, s.stdin, limit.ManifestBytes)
	if err != nil {
		return err
	}
	src, _, found := textfile.Decode(files.Name(path), string(data), limit.ManifestBytes)
	if found.HasErrors() {
		return s.report(found.Sorted())
	}
	text, faults := convert(src)
	if err := s.report(append(found, faults...).Sorted()); err != nil {
		return err
	}
	return s.print(text)
}

func labelOptions(c *cli.Context) (labels.Options, error) {
	opts := labels.Options{Name: c.String("name"), BuildArgs: map[string]string{}}
	for _, arg := range c.StringSlice("build-arg") {
		name, text, ok := strings.Cut(arg, "=")
		if !ok || name == "" {
			return opts, usagef("--build-arg takes NAME=VALUE, not %q", arg)
		}
		opts.BuildArgs[name] = text
	}
	if c.IsSet("image") {
		var err error
		if opts.Image, err = labels.ParseImage(c.String("image")); err != nil {
			return opts, usagef("--image %q: %s", c.String("image"), err)
		}
	}
	return opts, nil
}
