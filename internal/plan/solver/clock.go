package solver

import (
	"context"
	"time"

	"github.com/sclc/sclc/ast/diag"
	"github.com/sclc/sclc/internal/base/code"
	"github.com/sclc/sclc/internal/base/meter"
)

// Until returns the options with the time that is left, of which the searches leave a part unused.
func (o Options) Until(deadline time.Time, reserved float64) Options {
	o.Timeout = time.Until(deadline)
	o.Reserve = time.Duration(reserved * float64(o.Timeout))
	return o
}

// overtimeLooks is how many nodes the passes may still look at after the timeout. It takes them some hundredths of a
// second, and lets a small cluster get its answers though a search has used up the time.
const overtimeLooks = 1 << 22

// clock shares out the time of a plan. A search is open-ended, and gets only a share. A pass, such as a greedy one, is
// not: it runs until the clock is late, and what it has found by then says nothing.
type clock struct {
	timed    *meter.Meter // spent once the present share has passed
	shareCtx context.Context
	whole    context.Context // ends at the timeout
	overtime *meter.Meter
	advised  time.Duration // spent so far on the trials behind a help
}

func newClock(ctx context.Context, opts Options) (c *clock, stop func()) {
	whole, cancel := context.WithTimeout(ctx, opts.Timeout)
	c = &clock{shareCtx: whole, whole: whole, overtime: meter.New(ctx, overtimeLooks)}
	end := c.share(opts.Timeout - opts.Reserve)
	return c, func() { end(); cancel() }
}

// allows reports whether a pass may look at so many more nodes. Once it has refused, the clock is late.
func (c *clock) allows(looks int) bool { return c.whole.Err() == nil || c.overtime.Spend(looks) }

func (c *clock) isLate() bool { return c.overtime.Spent() }

// share has the searches end within some time, until the function is called that it returns.
func (c *clock) share(d time.Duration) (end func()) {
	outerCtx, outer := c.shareCtx, c.timed
	ctx, cancel := context.WithTimeout(outerCtx, d)
	c.shareCtx, c.timed = ctx, meter.New(ctx, meter.Unlimited)
	return func() {
		cancel()
		c.shareCtx, c.timed = outerCtx, outer
	}
}

// halve is share for one question of many, so that a hard one leaves time for the rest.
func (c *clock) halve() (end func()) { return c.share(timeLeft(c.shareCtx) / 2) }

// advise is share for the trials behind a help. Together they take no more time than they leave for the questions.
func (c *clock) advise() (end func()) {
	start, endShare := time.Now(), c.share((timeLeft(c.whole)-c.advised)/2)
	return func() {
		endShare()
		c.advised += time.Since(start)
	}
}

func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}

// settles asks a question. If the clock is late by the end, it takes back the answer and reports false.
func (p *planner) settles(ask func() diag.List) (diag.List, bool) {
	if p.isLate() {
		return nil, false
	}
	faults, assurances, crowded := p.faults, p.assurances, p.crowded
	if found := ask(); !p.isLate() {
		return found, true
	}
	p.faults, p.assurances, p.crowded = faults, assurances, crowded
	return nil, false
}

// ask is settles, with a warning in place of an answer that was taken back.
func (p *planner) ask(question string, ask func() diag.List) diag.List {
	if found, ok := p.settles(ask); ok {
		return found
	}
	return diag.List{p.outOfTime(diag.Span{}, question)}
}

func (p *planner) outOfTime(at diag.Span, question string) diag.Diagnostic {
	p.isUndecided = true
	return code.Budget.Warning(at, "the time ran out before %s was settled", question).WithHelp("allow more time with --timeout")
}
