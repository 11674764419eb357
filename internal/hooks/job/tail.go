package job

import "strings"

// Tail is a writer that keeps only the last Limit bytes, which is where a
// failing program says what went wrong.
type Tail struct {
	Limit int

	kept []byte
	cut  bool
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if extra := len(t.kept) - t.Limit; extra > 0 {
		t.kept, t.cut = t.kept[extra:], true
	}
	return len(p), nil
}

// String is the kept text, trimmed and valid UTF-8. It starts with an ellipsis
// if anything was dropped.
func (t *Tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), ""))
	if t.cut {
		return "…" + text
	}
	return text
}
