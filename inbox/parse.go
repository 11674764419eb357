package inbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"ciurma/internal/statefile"
)

// parse reads an inbox file's text, whatever state it is in. Blank text is an
// empty inbox: that is how a file looks while Claude Code is creating it.
func parse(text []byte) *queue {
	q := newQueue()
	if len(bytes.TrimSpace(text)) == 0 {
		return q
	}
	if rest, whole := q.readArray(text); !whole {
		line := 1 + bytes.Count(text[:len(text)-len(rest)], []byte("\n"))
		q.damage = fmt.Sprintf("the file is cut short or garbled from line %d on", line)
		q.salvage(rest)
	}
	return q
}

// readArray adds entries for as long as text is a JSON array. If it turns out
// not to be one, rest is all that follows the last good element.
func (q *queue) readArray(text []byte) (rest []byte, whole bool) {
	dec := json.NewDecoder(bytes.NewReader(text))
	if token, err := dec.Token(); err != nil || token != json.Delim('[') {
		return text, false
	}
	done := dec.InputOffset()
	for n := 1; dec.More(); n++ {
		var e entry
		err := dec.Decode(&e)
		if isMalformed(err) {
			return text[done:], false
		}
		if err == nil {
			err = q.addEntry(&e, bytes.TrimLeft(text[done:dec.InputOffset()], ", \t\r\n"))
		}
		if err != nil && q.damage == "" {
			q.damage = fmt.Sprintf("entry %d is invalid: %s", n, statefile.Cause(err))
		}
		done = dec.InputOffset()
	}
	return text[done:], string(bytes.TrimSpace(text[done:])) == "]"
}

// salvage adds every whole entry in text, by trying to decode one at each
// opening brace. A message's text cannot pose as an entry, since the quotes in
// it are escaped.
func (q *queue) salvage(text []byte) {
	// Looking again inside what failed to decode finds the entries that a torn
	// one seemed to contain. The budget keeps that linear on deeply nested junk.
	budget := 16 * len(text)
	for text = nextObject(text); len(text) > 0; text = nextObject(text) {
		length, added := q.addFirstEntry(text)
		if !added && budget > 0 {
			budget -= length
			length = 1
		}
		text = text[length:]
	}
}

// addFirstEntry adds the entry that text starts with, if it does. The length is
// how far it had to read, and is at least 1.
func (q *queue) addFirstEntry(text []byte) (length int, added bool) {
	var e entry
	dec := json.NewDecoder(bytes.NewReader(text))
	err := dec.Decode(&e)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return max(1, int(syntax.Offset)-1), false
	}
	if isMalformed(err) {
		return len(text), false
	}
	length = int(dec.InputOffset())
	return length, err == nil && q.addEntry(&e, text[:length]) == nil
}

// nextObject skips to the next brace that is followed by a key.
func nextObject(text []byte) []byte {
	for {
		i := bytes.IndexByte(text, '{')
		if i < 0 {
			return nil
		}
		if bytes.HasPrefix(bytes.TrimLeft(text[i+1:], " \t\r\n"), []byte(`"`)) {
			return text[i:]
		}
		text = text[i+1:]
	}
}

// isMalformed tells text that is not JSON from JSON of the wrong shape.
func isMalformed(err error) bool {
	_, wrongShape := errors.AsType[*json.UnmarshalTypeError](err)
	return err != nil && !wrongShape
}
