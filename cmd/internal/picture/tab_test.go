package picture_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/sclc/sclc/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

var browser context.Context // shared by the tests, none of which is parallel

// startBrowser runs the chromium on PATH. chromedp downloads none, and turns off the sandbox only for root.
func startBrowser(t testing.TB) context.Context {
	t.Helper()
	program := testenv.Program(t, "chromium")
	if browser == nil {
		var stop func()
		profile := testenv.SharedDir(t, func() { stop() })
		allocator, release := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(program), chromedp.UserDataDir(profile), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))...)
		ctx, _ := chromedp.NewContext(allocator)
		stop = func() {
			_ = chromedp.Cancel(ctx) // if it does not close, release kills it
			release()
		}
		must(t, chromedp.Do(ctx))
		browser = ctx
	}
	return browser
}

// tab is a tab of the browser. The test fails if a page in it writes to the console or asks for anything.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	opened []string // the pages' own addresses
	faults []string
}

func newTab(t testing.TB) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(startBrowser(t))
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	b := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		for _, fault := range b.takeFaults() {
			t.Error(fault)
		}
		closeTab()
		cancel()
	})
	must(t, chromedp.Listen(ctx, b.hear))
	call(b, network.Enable, network.EnableParams{})
	b.resize(1280, 800)
	b.prefer("light")
	return b
}

func open(t testing.TB, page string) *tab {
	t.Helper()
	return newTab(t).load(page)
}

// load opens a page from a file, as its reader would.
func (b *tab) load(page string) *tab {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "plan.html")
	must(b.t, os.WriteFile(path, []byte(page), 0o600))
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	b.mu.Lock()
	b.opened = append(b.opened, address)
	b.mu.Unlock()
	b.do(chromedp.Navigate(address))
	return b
}

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !slices.Contains(b.opened, e.Request.URL) {
			b.faults = append(b.faults, "request: "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, "exception: "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprint("console: ", e.Type))
	case *log.EventEntryAdded:
		b.faults = append(b.faults, "log: "+e.Entry.Text)
	}
}

func (b *tab) takeFaults() (faults []string) {
	b.t.Helper()
	eval[int](b, "0") // the events before its answer have then been heard
	b.mu.Lock()
	defer b.mu.Unlock()
	faults, b.faults = b.faults, nil
	return faults
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, steps...))
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) R {
	b.t.Helper()
	result, err := chromedp.Call(b.ctx, command, params)
	must(b.t, err)
	return result
}

func eval[T any](b *tab, script string) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return result
}

func (b *tab) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }

func (b *tab) prefer(scheme string) {
	call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
}

// shown is a script for the elements that match a selector, and can be seen.
func shown(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())", selector)
}

func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return eval[[]string](b, shown(selector)+`.map(e => e.textContent.replace(/\s+/g, " ").trim())`)
}

func (b *tab) count(selector string) int {
	b.t.Helper()
	return eval[int](b, shown(selector)+".length")
}

// want checks the texts of all that a selector finds.
func (b *tab) want(selector string, texts ...string) {
	b.t.Helper()
	if got := b.texts(selector); !slices.Equal(got, texts) {
		b.t.Errorf("%s shows %q, want %q", selector, got, texts)
	}
}

// wantIn checks that each text is somewhere in what a selector finds.
func (b *tab) wantIn(selector string, texts ...string) {
	b.t.Helper()
	got := strings.Join(b.texts(selector), "\n")
	for _, text := range texts {
		if !strings.Contains(got, text) {
			b.t.Errorf("%s lacks %q:\n%s", selector, text, got)
		}
	}
}

// click uses the mouse on the first element that matches a selector and holds a text.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	at := eval[[]float64](b, shown(selector)+fmt.Sprintf(`.filter(e => e.textContent.includes(%q)).slice(0, 1).flatMap(e => {
		e.scrollIntoView({block: "center"});
		const box = e.getBoundingClientRect();
		return [box.left + 4, box.top + 4];
	})`, text))
	if len(at) == 0 {
		b.t.Fatalf("no %s holds %q", selector, text)
	}
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b *tab) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// tabTo presses Tab until the focus is on an element that matches a selector and holds a text.
func (b *tab) tabTo(selector, text string) {
	b.t.Helper()
	for range 100 {
		if b.press(kb.Tab); eval[bool](b, fmt.Sprintf("document.activeElement.matches(%q) && document.activeElement.textContent.includes(%q)", selector, text)) {
			return
		}
	}
	b.t.Fatalf("Tab reaches no %s that holds %q", selector, text)
}

// card is the selector of a node's card.
func card(name string) string { return fmt.Sprintf(`#map [aria-label="Node %s"]`, name) }
