// Package lsp is a language server for SCFiles. It answers from the text that the editor sends, and reads no file.
package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
)

// server takes one message at a time, so each answer is about the text as it was when the question was sent.
type server struct {
	version     string
	methods     map[string]method
	documents   map[string]*document
	initialized bool
	shutDown    atomic.Bool
}

// method handles a message about a document.
type method func(context.Context, *jsonrpc2.Conn, params) (json.RawMessage, error)

// Serve speaks the protocol until the editor sends "exit" or hangs up, and reports whether it asked for a shutdown first.
// Errors that cannot be sent as a reply go to errLog.
func Serve(in io.Reader, out, errLog io.Writer, version string) (orderly bool) {
	return newServer(version).serve(in, out, errLog)
}

func newServer(version string) *server {
	s := &server{version: version, documents: map[string]*document{}}
	s.methods = map[string]method{
		"textDocument/didOpen":    s.open,
		"textDocument/didChange":  s.change,
		"textDocument/didClose":   s.close,
		"textDocument/formatting": s.format,
		"textDocument/completion": atPosition(s, (*document).complete),
		"textDocument/definition": atPosition(s, (*document).definition),
		"textDocument/hover":      atPosition(s, (*document).hover),
	}
	return s
}

// pipes is a stream whose Close does nothing, since its two ends belong to the caller.
type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

func (s *server) serve(in io.Reader, out, errLog io.Writer) bool {
	conn := jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(pipes{in, out}, jsonrpc2.VSCodeObjectCodec{}),
		jsonrpc2.HandlerWithError(func(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (any, error) {
			return s.handle(ctx, conn, req)
		}).SuppressErrClosed(), jsonrpc2.SetLogger(log.New(errLog, "sclc: ", 0)))
	<-conn.DisconnectNotify()
	return s.shutDown.Load()
}

func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (result json.RawMessage, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			result, err = nil, rpcError(jsonrpc2.CodeInternalError, "internal error: %v; this is a bug in sclc %s: please report it, with the file that caused it", fault, s.version)
		}
	}()
	select {
	case <-conn.DisconnectNotify(): // the message was sent after "exit"
		return nil, nil
	default:
	}
	switch handler := s.methods[req.Method]; {
	case req.Method == "exit":
		return nil, conn.Close()
	case s.shutDown.Load():
		return nil, rpcError(jsonrpc2.CodeInvalidRequest, `the server is shut down, and takes only "exit"`)
	case req.Method == "initialize":
		return s.initialize()
	case !s.initialized:
		return nil, rpcError(notInitialized, `send "initialize" first`)
	case req.Method == "shutdown":
		s.shutDown.Store(true)
		return nil, nil
	case handler != nil:
		var p params
		if req.Params != nil {
			if err := json.Unmarshal(*req.Params, &p); err != nil {
				return nil, badParams("the params are malformed: %v", err)
			}
		}
		if p.TextDocument.URI == "" {
			return nil, badParams("the params have no textDocument.uri")
		}
		return handler(ctx, conn, p)
	case req.Notif:
		return nil, nil
	}
	return nil, rpcError(jsonrpc2.CodeMethodNotFound, "there is no method %q", req.Method)
}

func rpcError(code int64, format string, args ...any) error {
	return &jsonrpc2.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func badParams(format string, args ...any) error {
	return rpcError(jsonrpc2.CodeInvalidParams, format, args...)
}

func (s *server) initialize() (json.RawMessage, error) {
	if s.initialized {
		return nil, rpcError(jsonrpc2.CodeInvalidRequest, "the server is initialized already")
	}
	s.initialized = true
	return fmt.Appendf(nil, initializeResult, s.version), nil
}

func (s *server) document(p params) (*document, error) {
	if d := s.documents[p.TextDocument.URI]; d != nil {
		return d, nil
	}
	return nil, badParams("%q is not open: send textDocument/didOpen first", p.TextDocument.URI)
}

// atPosition makes a method of a query about one position in a document.
func atPosition[Result any](s *server, query func(d *document, offset int) Result) method {
	return func(_ context.Context, _ *jsonrpc2.Conn, p params) (json.RawMessage, error) {
		d, err := s.document(p)
		if err != nil {
			return nil, err
		}
		if p.Position == nil {
			return nil, badParams("the params have no position")
		}
		offset, err := d.text.offset(*p.Position)
		if err != nil {
			return nil, err
		}
		return json.Marshal(query(d, min(max(offset-d.bom, 0), len(d.file.Source.Text))))
	}
}

func (s *server) format(_ context.Context, _ *jsonrpc2.Conn, p params) (json.RawMessage, error) {
	d, err := s.document(p)
	if err != nil {
		return nil, err
	}
	return json.Marshal(d.format())
}

func (s *server) open(ctx context.Context, conn *jsonrpc2.Conn, p params) (json.RawMessage, error) {
	if p.TextDocument.Text == nil {
		return nil, badParams("the params have no textDocument.text")
	}
	return nil, s.update(ctx, conn, p, *p.TextDocument.Text)
}

func (s *server) change(ctx context.Context, conn *jsonrpc2.Conn, p params) (json.RawMessage, error) {
	d, err := s.document(p)
	if err != nil {
		return nil, err
	}
	// If a change fails, the text is no longer the editor's, and an edit made from it would damage the user's file.
	d.stale = true
	if len(p.ContentChanges) == 0 {
		return nil, badParams("the params have no contentChanges")
	}
	for _, change := range p.ContentChanges {
		if change.Text == nil || change.Range != nil {
			return nil, badParams("each change must hold the whole text, and no range")
		}
	}
	return nil, s.update(ctx, conn, p, *p.ContentChanges[len(p.ContentChanges)-1].Text)
}

func (s *server) update(ctx context.Context, conn *jsonrpc2.Conn, p params, content string) error {
	d := newDocument(p.TextDocument.URI, newText(content))
	s.documents[d.uri] = d
	found, err := d.diagnostics(ctx)
	if err != nil {
		return err
	}
	return publish(ctx, conn, p, found)
}

func (s *server) close(ctx context.Context, conn *jsonrpc2.Conn, p params) (json.RawMessage, error) {
	delete(s.documents, p.TextDocument.URI)
	return nil, publish(ctx, conn, p, []diagnostic{})
}

func publish(ctx context.Context, conn *jsonrpc2.Conn, p params, found []diagnostic) error {
	return conn.Notify(ctx, "textDocument/publishDiagnostics", publishedDiagnostics{p.TextDocument.URI, p.TextDocument.Version, found})
}
