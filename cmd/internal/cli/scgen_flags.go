package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/sclc/sclc/cmd/internal/kubectl"
	"github.com/sclc/sclc/internal/base/spell"
)

// kubectlFlags are handed on to kubectl. They are those of "kubectl options" that say where to connect, how and as whom.
func kubectlFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "namespace", Aliases: []string{"n"}, Usage: "look in `NAMESPACE`"},
		&cli.StringFlag{Name: "kubeconfig", Usage: "use the kubeconfig `FILE`"},
		&cli.StringFlag{Name: "context", Usage: "use the kubeconfig context `NAME`"},
		&cli.StringFlag{Name: "cluster", Usage: "use the kubeconfig cluster `NAME`"},
		&cli.StringFlag{Name: "user", Usage: "use the kubeconfig user `NAME`"},
		&cli.StringFlag{Name: "as", Usage: "act as `USER`"},
		&cli.StringSliceFlag{Name: "as-group", Usage: "act as a member of `GROUP` (repeatable)"},
		&cli.StringFlag{Name: "as-uid", Usage: "act as the user with `UID`"},
		&cli.StringSliceFlag{Name: "as-user-extra", Usage: "act as a user with the extra `KEY=VALUE`, if your kubectl can (repeatable)"},
		&cli.StringFlag{Name: "server", Aliases: []string{"s"}, Usage: "connect to the API server at `URL`"},
		&cli.StringFlag{Name: "certificate-authority", Usage: "trust the certificates in `FILE`"},
		&cli.StringFlag{Name: "tls-server-name", Usage: "expect `NAME` in the server's certificate"},
		&cli.BoolFlag{Name: "insecure-skip-tls-verify", Usage: "do not check the server's certificate"},
		&cli.StringFlag{Name: "client-certificate", Usage: "log in with the certificate in `FILE`"},
		&cli.StringFlag{Name: "client-key", Usage: "read that certificate's key from `FILE`"},
		&cli.StringFlag{Name: "token", Usage: "log in with the bearer token `TOKEN`"},
		&cli.StringFlag{Name: "username", Usage: "log in as `NAME`, by basic authentication"},
		&cli.StringFlag{Name: "password", Usage: "log in with `PASSWORD`, by basic authentication"},
		&cli.StringFlag{Name: "request-timeout", Usage: "give up on a request after `TIME`, such as 10s"},
		&cli.BoolFlag{Name: "disable-compression", Usage: "ask for answers that are not compressed"},
		&cli.BoolFlag{Name: "match-server-version", Usage: "stop unless the server has kubectl's version"},
		&cli.StringFlag{Name: "cache-dir", Usage: "keep kubectl's cache in `DIR`"},
		&cli.StringFlag{Name: "kuberc", Usage: "read kubectl's preferences from `FILE`"},
	}
}

// kubectlClient runs kubectl with those of the kubectlFlags that are set.
func kubectlClient(c *cli.Context) (client kubectl.Client) {
	for _, f := range kubectlFlags() {
		name := f.Names()[0]
		if !c.IsSet(name) {
			continue
		}
		values := []string{c.String(name)}
		if _, repeats := f.(*cli.StringSliceFlag); repeats {
			values = c.StringSlice(name)
		}
		for _, value := range values {
			client.Flags = append(client.Flags, "--"+name+"="+value)
		}
	}
	return client
}

// withEquals puts an "=" into the flags that kubectl takes without one: -ndefault, and a bare --dry-run.
func withEquals(flags []cli.Flag, words []string) []string {
	words, command := slices.Clone(words), &cli.Command{Flags: flags}
	for i, word := range words {
		switch {
		case word == "--":
			return words
		case isFlag(word) && flagName(word) == "dry-run":
			words[i] += "=" + string(dryRunClient)
		case isFlag(word) && hasValueAttached(command, word):
			words[i] = word[:2] + "=" + word[2:]
		}
	}
	return words
}

// hasValueAttached tells -ndefault from a long flag with one dash, such as -name, and from a slip in one:
// -stirct must not name a server, nor -outpt=x a file.
func hasValueAttached(command *cli.Command, word string) bool {
	name, _, hasEquals := strings.Cut(word[1:], "=")
	letter := word[1:2]
	if short := findFlag(command, letter); short == nil || !short.TakesValue() || findFlag(command, name) != nil {
		return false
	}
	if letter == "n" { // -nacme is one slip from -name, but a wrong namespace does no harm
		return !hasEquals
	}
	isSlip := slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		_, near := spell.Nearest(name, f.Names()[0])
		return near
	})
	return !isSlip && (letter != "s" || strings.Contains(name, ":"))
}

// joinKindAndName turns the arguments KIND NAME into KIND/NAME, and leaves any others as they are.
func joinKindAndName(args []string) []string {
	if len(args) == 2 && !strings.Contains(args[0]+args[1], "/") {
		return []string{args[0] + "/" + args[1]}
	}
	return args
}

// dryRun is a value of --dry-run, as kubectl has them.
type dryRun string

const (
	dryRunNone   dryRun = "none"
	dryRunClient dryRun = "client"
	dryRunServer dryRun = "server"
)

func dryRunFlag() cli.Flag {
	return &cli.StringFlag{
		Name: "dry-run", Value: string(dryRunNone),
		Usage: "change neither the cluster nor a file; --dry-run=MODE says who tries the patch: client, server or none",
	}
}

func dryRunOf(c *cli.Context) (dryRun, error) {
	modes, value := []string{string(dryRunClient), string(dryRunServer), string(dryRunNone)}, c.String("dry-run")
	// As in kubectl, the next word is not the flag's value: a workload may be called "server".
	args := c.Args().Slice()
	i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(modes, arg) })
	if i >= 0 && c.IsSet("dry-run") && slices.Equal(joinKindAndName(args), args) {
		return "", usagef("--dry-run takes its value after an equals sign: write --dry-run=%s", args[i])
	}
	switch isOn, err := strconv.ParseBool(value); { // kubectl still takes these
	case err != nil:
		return dryRun(value), choice("dry-run", value, modes...)
	case isOn:
		return dryRunClient, nil
	}
	return dryRunNone, nil
}

// suffix ends a line that says what was done.
func (d dryRun) suffix() string {
	return map[dryRun]string{dryRunClient: " (dry run)", dryRunServer: " (server dry run)"}[d]
}
