package cli

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// progress is a line that says what is taking so long.
type progress struct {
	done    chan struct{}
	once    sync.Once
	drawing sync.WaitGroup
}

// working shows what is being done, on a terminal, from a second on and until something is printed.
func (s *session) working(what string) {
	s.progress.stop()
	if isTerminal(s.stderr) {
		s.progress = startProgress(s.stderr, what)
	}
}

func startProgress(w io.Writer, what string) *progress {
	const wipe = "\r\x1b[K"
	p := &progress{done: make(chan struct{})}
	p.drawing.Go(func() {
		tick := time.NewTicker(time.Second)
		defer tick.Stop()
		for seconds := 1; ; seconds++ {
			select {
			case <-tick.C:
				_, _ = fmt.Fprintf(w, "%ssclc: %s (%ds)", wipe, what, seconds)
			case <-p.done:
				if seconds > 1 {
					_, _ = io.WriteString(w, wipe)
				}
				return
			}
		}
	})
	return p
}

// stop wipes the line. It may be called again, and on nil.
func (p *progress) stop() {
	if p != nil {
		p.once.Do(func() { close(p.done) })
		p.drawing.Wait()
	}
}
