package tree

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func skipBlanks(text string, i int) int {
	for i < len(text) && isBlank(text[i]) {
		i++
	}
	return i
}

// SkipSpace returns the first offset from i on that is neither blank nor in a comment.
func SkipSpace(text string, i int) int {
	for i = skipBlanks(text, i); i < len(text) && text[i] == '#'; {
		i = skipBlanks(text, LineEnd(text, i))
	}
	return i
}

func LineStart(text string, i int) int { return strings.LastIndexByte(text[:i], '\n') + 1 }

// LineEnd returns the end of the line that holds offset i, before its line break.
func LineEnd(text string, i int) int {
	line, ended := strings.CutSuffix(text[i:NextLine(text, i)], "\n")
	if ended {
		line = strings.TrimSuffix(line, "\r")
	}
	return i + len(line)
}

// NextLine returns the start of the line after the one that holds offset i, or the end of the text.
func NextLine(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(text)
}

// blockEnd returns where a block scalar ends whose last character is before i. The blank lines after it
// count as part of it, since "|+" keeps them in the value.
func blockEnd(text string, i int) int {
	end := LineEnd(text, i)
	line, _, _ := strings.Cut(text[i:end], "\u2028")
	if line, _, _ = strings.Cut(line, "\u2029"); i+len(line) < end { // the next key may follow on what looks like the same line
		return i + len(line)
	}
	for next := NextLine(text, end); next < len(text) && skipBlanks(text, next) >= LineEnd(text, next); {
		end, next = LineEnd(text, next), NextLine(text, next)
	}
	return end
}

// quotedEnd returns the offset after the quote that closes the one at start, or -1.
func quotedEnd(text string, start int) int {
	quote := text[start]
	for i := start + 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && i+1 < len(text) && text[i+1] == '\'':
			i++
		case c == quote:
			return i + 1
		}
	}
	return -1
}

// lazyRegexp compiles an expression when it is first used, so that start-up does not pay for it.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var floatSyntax = lazyRegexp(`^([-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)

// resolve gives the kind of an unquoted scalar in YAML 1.1, where on and no are booleans.
func resolve(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE",
		"n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return Bool
	}
	if c := text[0]; len(text) == 1 && '0' <= c && c <= '9' { // as most counts are
		return Int
	} else if c > '9' || c < '+' || !mayBeNumber(text) {
		return String
	}
	text = strings.ReplaceAll(text, "_", "")
	if _, err := strconv.ParseInt(text, 0, 64); err == nil {
		return Int
	}
	if floatSyntax().MatchString(text) {
		return Float
	}
	return String
}

// mayBeNumber is false of most uids, hashes, quantities and times, for each of which strconv would allocate an error.
func mayBeNumber(text string) bool {
	digits := strings.TrimLeft(text, "+-_")
	isSpecial := len(digits) > 1 && (digits[0] == '.' || digits[0] == '0' && digits[1] > '9' && !strings.Contains(digits, "-")) // as .inf and 0xff are
	return isSpecial || strings.Trim(digits, "0123456789+-_.eE") == ""
}

// Int returns the value of a whole number, which JSON may write as 1.0.
func (n Node) Int() (int64, bool) {
	text := strings.ReplaceAll(n.Text(), "_", "")
	switch n.Kind() {
	case Int:
		i, err := strconv.ParseInt(text, 0, 64)
		return i, err == nil
	case Float:
		f, err := strconv.ParseFloat(text, 64)
		return int64(f), err == nil && f == float64(int64(f))
	default:
		return 0, false
	}
}

func (n Node) True() bool { return n.Kind() == Bool && isTrue(n.Text()) }

func isTrue(text string) bool {
	return strings.Contains("yYtT", text[:1]) || strings.EqualFold(text, "on")
}

// Indent returns the column, from 0, of a block mapping's keys or a block list's dashes.
func (n Node) Indent() int {
	start, _ := n.Range()
	return start - LineStart(n.doc.Text, start)
}

// ItemLine returns the start of the line on which an item of a block list has its dash.
func (n Node) ItemLine(item Node) int {
	text, indent := n.doc.Text, n.Indent()
	start, _ := item.Range()
	line := LineStart(text, start)
	for line > 0 && (line+indent >= len(text) || text[line+indent] != '-' || strings.ContainsAny(text[line:line+indent], "#\n")) {
		line = LineStart(text, line-1)
	}
	return line
}
