package config

import (
	"fmt"
	"strings"
	"text/template"

	"github.com/sclc/sclc/internal/base/limit"
)

const (
	mostWork  = 10 * limit.RenderSteps // nodes run, so that a long loop body counts for more than a short one
	mostDepth = 20_000                 // of calls and the nesting in them, which is what the stack grows by
	mostMade  = 4 * limit.RenderedBytes
	workBytes = 4096    // of a string, that take about as long to compare as a node takes to run
	widest    = 1 << 24 // above any width that fmt accepts
)

// meter stops a template that runs or grows without end.
type meter struct {
	out                      strings.Builder
	steps, work, depth, made int64
	longest                  int // string that the template can get at
	offset                   int // of the latest loop or call
	stopped                  error
}

func (m *meter) stop(format string, args ...any) error {
	m.stopped = fmt.Errorf(format, args...)
	return m.stopped
}

func (m *meter) tooLarge() error { return m.stop("grows beyond %d MiB", limit.RenderedBytes>>20) }

func (m *meter) Write(p []byte) (int, error) {
	if m.out.Len()+len(p) > limit.RenderedBytes {
		return 0, m.tooLarge()
	}
	return m.out.Write(p)
}

func (m *meter) pass(s site) error {
	if s.kind == leave {
		m.depth -= int64(s.depth)
		return nil
	}
	m.offset = s.offset
	if m.steps > 0 { // the template itself runs once, whatever its size
		m.work += int64(s.nodes) * int64(1+m.longest/workBytes)
	}
	m.steps++
	m.depth += int64(s.depth)
	switch {
	case m.steps > limit.RenderSteps:
		return m.stop("takes more than %d loop turns and template calls", limit.RenderSteps)
	case m.work > mostWork:
		return m.stop("does too much work in its loops and template calls")
	case m.depth > mostDepth:
		return m.stop("nests too deeply")
	}
	return nil
}

// keep counts a string that the template has made, and may hold on to.
func (m *meter) keep(text string) (string, error) {
	m.made += int64(len(text))
	m.longest = max(m.longest, len(text))
	if len(text) > limit.RenderedBytes || m.made > mostMade {
		return "", m.tooLarge()
	}
	return text, nil
}

// textFuncs replaces those of Go's template functions that make strings by ones that look before they do.
func (m *meter) textFuncs() template.FuncMap {
	funcs := template.FuncMap{"printf": m.printf}
	for name, join := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln, "html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		funcs[name] = func(args ...any) (string, error) {
			if bytes, _ := measure(args); bytes > limit.RenderedBytes {
				return "", m.tooLarge()
			}
			return m.keep(join(args...))
		}
	}
	return funcs
}

func (m *meter) printf(format string, args ...any) (string, error) {
	bytes, values := measure(args)
	uses := int64(1)
	if strings.Contains(format, "[") { // any verb can name any argument again
		uses = int64(strings.Count(format, "%"))
	}
	if bytes*uses > limit.RenderedBytes || padding(format)*values > mostMade {
		return "", m.tooLarge()
	}
	return m.keep(fmt.Sprintf(format, args...))
}

// measure returns about how long the arguments print, and how many values the largest holds.
func measure(args []any) (bytes, values int64) {
	values = 2 // a complex number is padded twice
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			bytes += int64(len(arg))
		case map[string]string:
			values = max(values, 2*int64(len(arg)))
			for name, value := range arg {
				bytes += int64(len(name) + len(value))
			}
		}
	}
	return bytes, values
}

// padding returns at least the sum of a format's widths and precisions.
func padding(format string) (sum int64) {
	var number int64
	inVerb := false
	for _, c := range format {
		if inVerb && c >= '0' && c <= '9' {
			number = min(number*10+int64(c-'0'), widest)
			continue
		}
		sum, number = sum+number, 0
		if inVerb && c == '*' {
			sum += 1_000_000 // the most that fmt takes from an argument
		}
		inVerb = c == '%' || inVerb && strings.ContainsRune("+-# .*[]", c)
	}
	return sum + number
}
