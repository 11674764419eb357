package screen

import (
	"bytes"
	"slices"

	"github.com/charmbracelet/x/ansi"
)

// dropScrolledLines drops from a flood of lines those that would only scroll through a
// screen of so many rows. It keeps a screenful at the start, which takes the
// cursor to the bottom, and a screenful at the end.
func dropScrolledLines(p []byte, rows int) []byte {
	from, to := startOfLines(p), len(p)
	for range rows {
		first, last := bytes.IndexByte(p[from:to], '\n'), bytes.LastIndex(p[from:to], []byte("\r\n"))
		if first < 0 || first >= last {
			return p
		}
		from, to = from+first+1, from+last
	}
	return slices.Concat(p[:from], styles(p[from:to]), p[to:])
}

// startOfLines returns an offset after which no sequence starts but those
// that colour or erase the current line.
func startOfLines(p []byte) int {
	for end := len(p); ; {
		end = bytes.LastIndexByte(p[:end], ansi.ESC)
		if end < 0 {
			return 0
		}
		switch {
		case bytes.HasPrefix(p[end:], []byte("\x1b]")):
			return end + bytes.IndexByte(p[end:], ansi.BEL) + 1
		case lineSequence(p[end:]) == nil:
			return end
		}
	}
}

// lineSequence returns the SGR or EL sequence that p starts with, if any.
func lineSequence(p []byte) []byte {
	if !bytes.HasPrefix(p, []byte("\x1b[")) {
		return nil
	}
	for i := len("\x1b["); i < len(p); i++ {
		if p[i] == 'm' || p[i] == 'K' {
			return p[:i+1]
		}
		if p[i] < '0' || p[i] > ';' {
			break
		}
	}
	return nil
}

// styles returns the SGR sequences in p that still count at its end.
func styles(p []byte) []byte {
	var kept [][]byte
	for end := bytes.LastIndexByte(p, ansi.ESC); end >= 0; end = bytes.LastIndexByte(p[:end], ansi.ESC) {
		seq := lineSequence(p[end:])
		if bytes.HasSuffix(seq, []byte("m")) {
			kept = append(kept, seq)
		}
		if string(seq) == "\x1b[m" || string(seq) == "\x1b[0m" {
			break
		}
	}
	slices.Reverse(kept)
	return slices.Concat(kept...)
}
