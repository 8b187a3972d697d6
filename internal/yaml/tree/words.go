package tree

import (
	"encoding/binary"
	"math/bits"
)

// The readers' inner loops take eight bytes at a time. A loop over single bytes ends at a branch that the processor
// cannot foresee, several times to a line.

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// eight returns the bytes at an offset, the first of them lowest. The compiler makes one load of it.
func eight(text string, i int) uint64 { return binary.LittleEndian.Uint64([]byte(text[i : i+8])) }

// below sets the high bit of the first byte that is less than c, and of none before it.
func below(x, c uint64) uint64 { return (x - lowBits*c) &^ x & highBits }

// equal is below for the first byte that is c.
func equal(x, c uint64) uint64 { return below(x^lowBits*c, 1) }

func firstByte(marks uint64) int { return bits.TrailingZeros64(marks) >> 3 }

// spacesEnd returns the first offset from i on that holds no space.
func spacesEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		if others := eight(text, i) ^ lowBits*' '; others != 0 {
			return i + firstByte(others)
		}
	}
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

// wordEnd steps over visible ASCII up to a colon. Near the end of the text it may stop sooner.
func wordEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		x := eight(text, i)
		if stops := ((x - lowBits*'!') | (x + lowBits) | ((x ^ lowBits*':') - lowBits)) & highBits; stops != 0 { // below, above "~", or equal
			return i + bits.TrailingZeros64(stops)>>3
		}
	}
	return i
}

// printableEnd is wordEnd for text with spaces and colons.
func printableEnd(text string, i int) int {
	for ; i+8 <= len(text); i += 8 {
		x := eight(text, i)
		if stops := below(x, ' ') | (x|(x+lowBits))&highBits; stops != 0 {
			return i + firstByte(stops)
		}
	}
	return i
}
