package statefile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"ciurma/internal/lossless"
	"ciurma/internal/poll"
)

// Claude Code writes some files in place, so for this long after a write a
// syntax error may only mean that the writer has not finished.
const settleTime = 250 * time.Millisecond

// Marshal encodes v as Claude Code does: indented by two spaces, with no final
// newline and no HTML escaping.
func Marshal(v any) ([]byte, error) {
	return marshal(v, "  ")
}

func marshal(v any, indent string) ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), nil
}

// WriteJSON is Write of Marshal, for a file of ciurma's own: ReadJSON gives its
// strings back even if they are not UTF-8.
func WriteJSON(path string, v any) error {
	data, err := Marshal(v)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return Write(path, lossless.Amend(data, v))
}

// ReadJSON decodes the file at path into v. Its errors name the file, the cause
// and, where it is known, the line; a missing file is fs.ErrNotExist. A file
// that is malformed and was written a moment ago is given that moment to settle.
func ReadJSON(path string, limit int64, v any) (err error) {
	poll.For(settleTime, 5*time.Millisecond, func() bool {
		var data []byte
		if data, err = Read(path, limit); err != nil {
			return true
		}
		if err = lossless.Unmarshal(data, v); err == nil {
			return true
		}
		_, malformed := errors.AsType[*json.SyntaxError](err)
		err = describeJSONError(path, data, err)
		return !malformed || !justWritten(path)
	})
	return logged(err)
}

func justWritten(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < settleTime
}

func describeJSONError(path string, data []byte, err error) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return fmt.Errorf("%s: the file is empty", path)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line, _ := lineAt(data, syntax.Offset)
		return fmt.Errorf("%s: line %d: %w", path, line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// Inside an UnmarshalJSON method the offset counts from that value's
		// start, so it is believed only if it leads to the key.
		key := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		if line, text := lineAt(data, mismatch.Offset); bytes.Contains(text, []byte(key)) {
			return fmt.Errorf("%s: line %d: %s", path, line, Cause(err))
		}
		return fmt.Errorf("%s: %s", path, Cause(err))
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Cause describes a JSON decoding error for whoever wrote the file, without the
// names of Go types.
func Cause(err error) string {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err.Error()
	case mismatch.Field == "":
		return "unexpected JSON " + mismatch.Value
	}
	return fmt.Sprintf("unexpected JSON %s in %q", mismatch.Value, mismatch.Field)
}

// lineAt finds the line of the last byte read when offset bytes have been:
// its number, and its text up to there.
func lineAt(data []byte, offset int64) (int, []byte) {
	before := data[:min(max(offset-1, 0), int64(len(data)))]
	return 1 + bytes.Count(before, []byte("\n")), before[bytes.LastIndexByte(before, '\n')+1:]
}
