package lsp

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

const uri = "file:///project/SCFile"

type object = map[string]any

// client is an editor that talks to the built program.
type client struct {
	*testing.T
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

type message struct {
	Result, Params json.RawMessage
	Error          *jsonrpc2.Error
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func launch(t *testing.T) *client {
	cmd := exec.CommandContext(t.Context(), testenv.Command(t, "sclc"), "lsp", "--stdio")
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return &client{t, cmd, in, bufio.NewReader(out)}
}

func start(t *testing.T) *client {
	c := launch(t)
	c.call("initialize", object{"capabilities": object{}})
	c.notify("initialized", object{})
	return c
}

func (c *client) notify(method string, params any) {
	must(c.T, jsonrpc2.VSCodeObjectCodec{}.WriteObject(c.in, object{"jsonrpc": "2.0", "method": method, "params": params}))
}

func (c *client) read() (m message) {
	c.Helper()
	must(c.T, jsonrpc2.VSCodeObjectCodec{}.ReadObject(c.out, &m))
	return m
}

func (c *client) call(method string, params any) message {
	c.Helper()
	must(c.T, jsonrpc2.VSCodeObjectCodec{}.WriteObject(c.in, object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	return c.read()
}

func (c *client) published() []diagnostic {
	c.Helper()
	var p publishedDiagnostics
	must(c.T, json.Unmarshal(c.read().Params, &p))
	if p.URI != uri || p.Diagnostics == nil {
		c.Fatalf("published %+v", p)
	}
	return p.Diagnostics
}

func (c *client) open(text string) []diagnostic {
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": uri, "version": 1, "text": text}})
	return c.published()
}

func at(line, character int) object {
	return object{"textDocument": object{"uri": uri}, "position": object{"line": line, "character": character}}
}

// ask opens a text and asks about the place that "|" marks in it.
func (c *client) ask(method, text string, result any) {
	c.Helper()
	before, after, _ := strings.Cut(text, "|")
	c.open(before + after)
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(before), "\n")
	reply := c.call("textDocument/"+method, at(len(lines)-1, len(utf16.Encode([]rune(lines[len(lines)-1])))))
	if reply.Error != nil {
		c.Fatalf("%q: %v", text, reply.Error)
	}
	must(c.T, json.Unmarshal(reply.Result, result))
}

func span(line, from, to int) textRange { return textRange{position{line, from}, position{line, to}} }
