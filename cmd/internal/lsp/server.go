// Package lsp is a language server for SCFiles. It answers from the text that the editor sends, and reads from
// the disk only an included file that is not open.
package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
)

// server takes one message at a time, so each answer is about the text as it was when the question was sent.
type server struct {
	version     string
	documents   workspace
	initialized bool
	shutDown    atomic.Bool
}

type request struct {
	params
	conn     *jsonrpc2.Conn
	document *document // open, unless the message opens or closes it
}

type method func(*server, context.Context, request) (json.RawMessage, error)

const didOpen, didClose = "textDocument/didOpen", "textDocument/didClose"

var methods = map[string]method{
	didOpen:                   (*server).open,
	didClose:                  (*server).close,
	"textDocument/didChange":  (*server).change,
	"textDocument/formatting": (*server).format,
	"textDocument/completion": atPosition((*document).complete),
	"textDocument/definition": atPosition((*document).definition),
	"textDocument/hover":      atPosition((*document).hover),
}

// Serve speaks the protocol until the editor sends "exit" or hangs up, and reports whether it asked for a shutdown first.
// Errors that cannot be sent as a reply go to errLog. It closes none of the three.
func Serve(in io.Reader, out, errLog io.Writer, version string) (orderly bool) {
	s := &server{version: version, documents: workspace{}}
	stream := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out}
	conn := jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(stream, jsonrpc2.VSCodeObjectCodec{}),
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
	switch handler := methods[req.Method]; {
	case req.Method == "exit":
		return nil, conn.Close()
	case s.shutDown.Load():
		return nil, rpcError(jsonrpc2.CodeInvalidRequest, `the server is shut down, and takes only "exit"`)
	case req.Method == "initialize" && s.initialized:
		return nil, rpcError(jsonrpc2.CodeInvalidRequest, "the server is initialized already")
	case req.Method == "initialize":
		s.initialized = true
		return fmt.Appendf(nil, initializeResult, s.version), nil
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
		d := s.documents[p.TextDocument.URI]
		if d == nil && req.Method != didOpen && req.Method != didClose {
			return nil, badParams("%q is not open: send %s first", p.TextDocument.URI, didOpen)
		}
		return handler(s, ctx, request{p, conn, d})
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

// atPosition makes a method of a query about one position in a document.
func atPosition[Result any](query func(d *document, offset int) Result) method {
	return func(_ *server, _ context.Context, r request) (json.RawMessage, error) {
		if r.Position == nil {
			return nil, badParams("the params have no position")
		}
		d := r.document
		offset, err := d.text.offset(*r.Position)
		if err != nil {
			return nil, err
		}
		return json.Marshal(query(d, min(max(offset-d.bom, 0), len(d.file.Source.Text))))
	}
}

func (*server) format(_ context.Context, r request) (json.RawMessage, error) {
	return json.Marshal(r.document.format())
}

func (s *server) open(ctx context.Context, r request) (json.RawMessage, error) {
	if r.TextDocument.Text == nil {
		return nil, badParams("the params have no textDocument.text")
	}
	return nil, s.update(ctx, r, *r.TextDocument.Text)
}

func (s *server) change(ctx context.Context, r request) (json.RawMessage, error) {
	// If a change fails, the text is no longer the editor's, and an edit made from it would damage the user's file.
	r.document.stale = true
	if len(r.ContentChanges) == 0 {
		return nil, badParams("the params have no contentChanges")
	}
	for _, change := range r.ContentChanges {
		if change.Text == nil || change.Range != nil {
			return nil, badParams("each change must hold the whole text, and no range")
		}
	}
	return nil, s.update(ctx, r, *r.ContentChanges[len(r.ContentChanges)-1].Text)
}

func (s *server) update(ctx context.Context, r request, content string) error {
	d := newDocument(r.TextDocument.URI, newText(content))
	d.version, d.open = r.TextDocument.Version, s.documents
	s.documents[d.uri] = d
	if err := r.check(ctx, d); err != nil {
		return err
	}
	return s.checkIncluders(ctx, r, d)
}

func (s *server) close(ctx context.Context, r request) (json.RawMessage, error) {
	delete(s.documents, r.TextDocument.URI)
	err := r.publish(ctx, publishedDiagnostics{r.TextDocument.URI, r.TextDocument.Version, []diagnostic{}})
	if err != nil || r.document == nil {
		return nil, err
	}
	return nil, s.checkIncluders(ctx, r, r.document)
}

func (s *server) checkIncluders(ctx context.Context, r request, changed *document) error {
	for _, uri := range slices.Sorted(maps.Keys(s.documents)) {
		if d := s.documents[uri]; d != changed && d.mayInclude(changed) {
			if err := r.check(ctx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r request) check(ctx context.Context, d *document) error {
	found, err := d.diagnostics(ctx)
	if err != nil {
		return err
	}
	return r.publish(ctx, publishedDiagnostics{d.uri, d.version, found})
}

func (r request) publish(ctx context.Context, found publishedDiagnostics) error {
	return r.conn.Notify(ctx, "textDocument/publishDiagnostics", found)
}
