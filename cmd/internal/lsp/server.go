// Package lsp is a language server for SCFiles. It answers from the text that the editor sends, and reads from the disk
// the included files and the manifests that are not open.
//
// One goroutine reads the messages, and does nothing slow: it notes each new text, and hands each request the texts of
// that moment. The requests are answered beside it (requests.go), and so are the diagnostics made (checker.go).
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"
)

// Config is what the command line gives the server.
type Config struct {
	Version       string
	ClientProcess int // whose end ends the server; 0 for none
	// KnownCodes returns the diagnostic codes in the values of --ignore, or says which is none.
	KnownCodes func([]string) ([]string, error)
}

// server's fields belong to the goroutine that reads, but for those that "initialize" sets for good.
type server struct {
	Config
	log      *log.Logger
	editor   capabilities
	options  options
	folders  []string // of the workspace
	open     buffers
	trees    trees
	library  library
	checker  *checker // nil until it is initialized
	requests requests
	analyse  func(context.Context, query) (*analysis, error)
	shutDown atomic.Bool
}

// Serve speaks the protocol until the editor sends "exit", hangs up or dies, and reports whether it asked for a shutdown
// first. Errors that cannot be sent as a reply go to errLog. It closes none of the three.
func Serve(in io.Reader, out, errLog io.Writer, config Config) (orderly bool) {
	return newServer(errLog, config).serve(in, out)
}

func newServer(errLog io.Writer, config Config) *server {
	return &server{Config: config, log: log.New(errLog, "sclc: ", 0), analyse: analyse}
}

func (s *server) serve(in io.Reader, out io.Writer) (orderly bool) {
	pipes := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out}
	stream := patientStream{jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{}), s.finish}
	conn := jsonrpc2.NewConn(context.Background(), stream, s, jsonrpc2.SetLogger(s.log))
	go closeAfter(s.ClientProcess, conn)
	<-conn.DisconnectNotify()
	return s.shutDown.Load()
}

// patientStream lets the work on the messages so far finish before the end of the input closes the connection.
type patientStream struct {
	jsonrpc2.ObjectStream
	finish func()
}

func (p patientStream) ReadObject(v any) error {
	err := p.ObjectStream.ReadObject(v)
	if err != nil {
		p.finish()
	}
	return err
}

// finish waits until each request has its answer, and each text its diagnostics.
func (s *server) finish() {
	s.requests.wait()
	if s.checker != nil {
		s.checker.wait()
	}
}

// errLater says that a request is under way, and will get its answer when it is done.
var errLater = errors.New("the answer comes later")

// Handle takes one message at a time, in order.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) {
	if ctx.Err() != nil { // the message was sent after "exit"
		return
	}
	result, err := guarded(s, func() (json.RawMessage, error) { return s.handle(ctx, conn, req) })
	if !errors.Is(err, errLater) {
		s.reply(ctx, conn, req, result, err)
	}
	if req.Method == "initialize" && err == nil && s.options.fault != nil {
		s.show(ctx, conn, errorMessage, s.options.fault.Error())
	}
}

func (s *server) reply(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request, result json.RawMessage, err error) {
	switch fault, isRPC := errors.AsType[*jsonrpc2.Error](err); {
	case req.Notif:
	case isRPC:
		err = conn.ReplyWithError(ctx, req.ID, fault)
	case errors.Is(err, context.Canceled):
		err = conn.ReplyWithError(ctx, req.ID, &jsonrpc2.Error{Code: requestCancelled, Message: "the request was cancelled"})
	case err != nil:
		err = conn.ReplyWithError(ctx, req.ID, &jsonrpc2.Error{Code: requestFailed, Message: err.Error()})
	default:
		err = conn.Reply(ctx, req.ID, result)
	}
	s.logFailure(req.Method, err)
}

func (s *server) show(ctx context.Context, conn *jsonrpc2.Conn, severity int, message string) {
	const method = "window/showMessage"
	s.logFailure(method, conn.Notify(ctx, method, shownMessage{severity, "sclc: " + message}))
}

func (s *server) logFailure(method string, err error) {
	if err != nil && !errors.Is(err, jsonrpc2.ErrClosed) {
		s.log.Printf("%s: %v", method, err)
	}
}

// guarded turns a panic into an error.
func guarded[T any](s *server, do func() (T, error)) (_ T, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = rpcError(jsonrpc2.CodeInternalError, "internal error: %v; this is a bug in sclc %s: please report it, with the file that caused it", fault, s.Version)
		}
	}()
	return do()
}

func (s *server) handle(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (json.RawMessage, error) {
	switch {
	case req.Method == "exit":
		s.finish()
		return nil, conn.Close()
	case s.shutDown.Load():
		return nil, rpcError(jsonrpc2.CodeInvalidRequest, `the server is shut down, and takes only "exit"`)
	case req.Method == "initialize" && s.checker != nil:
		return nil, rpcError(jsonrpc2.CodeInvalidRequest, "the server is initialized already")
	case req.Method == "initialize":
		return s.initialize(ctx, conn, req)
	case s.checker == nil:
		return nil, rpcError(notInitialized, `send "initialize" first`)
	case req.Method == "shutdown":
		s.checker.stopLooking()
		s.finish()
		s.shutDown.Store(true)
		return nil, nil
	case req.Method == "initialized" && s.editor.Workspace.DidChangeWatchedFiles.DynamicRegistration:
		go s.checker.register()
		return nil, nil
	case notifications[req.Method] != nil:
		return nil, notifications[req.Method](s, req)
	case methods[req.Method] != nil:
		return nil, s.start(ctx, conn, req)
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

func decode[P any](req *jsonrpc2.Request) (p P, _ error) {
	if req.Params != nil {
		if err := json.Unmarshal(*req.Params, &p); err != nil {
			return p, badParams("the params are malformed: %v", err)
		}
	}
	return p, nil
}

func (s *server) initialize(ctx context.Context, conn *jsonrpc2.Conn, req *jsonrpc2.Request) (json.RawMessage, error) {
	var p initializeParams
	if req.Params != nil {
		_ = json.Unmarshal(*req.Params, &p) // a field of another type counts as absent: Lua sends [] for an empty object
	}
	s.editor, s.options, s.folders = p.Capabilities, readOptions(p.Options, s.KnownCodes), p.folders()
	s.checker = newChecker(ctx, s, conn)
	if p.ProcessID != s.ClientProcess && isAlive(p.ProcessID) { // from a container, the editor's cannot be seen
		go closeAfter(p.ProcessID, conn)
	}
	return initializeResult(s.editor, s.Version), nil
}

func (p initializeParams) folders() []string {
	switch {
	case len(p.WorkspaceFolders) > 0:
		return pathsOf(p.WorkspaceFolders)
	case p.RootURI == "" && p.RootPath != "":
		return []string{p.RootPath}
	}
	return pathsOf([]namedURI{{p.RootURI}})
}
