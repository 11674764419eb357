package agent

import (
	"os"

	"ciurma/internal/diag"
	"ciurma/internal/jsonl"
	"ciurma/internal/statefile"
)

// A Transcript follows the JSONL files in which an agent stores its
// conversations, for the mail that has arrived in them. A file that cannot be
// read holds none, so mail may be repeated. It is not safe for concurrent use.
type Transcript struct {
	promptIn func(line []byte) string
	files    map[string]*jsonl.Reader // by path
	unsynced map[string][]string      // by path, the mail that has been read and not yet synced
	refs     map[string]bool
	sync     func(path string) error
}

// NewTranscript returns one that has read nothing. It calls promptIn for each
// line, to get the text that went to the model as a prompt, if any did. A
// tool's result is no prompt: it may quote mail that was never delivered.
// Inboxes is that of the Spec.
func NewTranscript(inboxes string, promptIn func(line []byte) string) *Transcript {
	return &Transcript{
		promptIn: promptIn, sync: func(path string) error { return syncFile(path, inboxes) },
		files: map[string]*jsonl.Reader{}, unsynced: map[string][]string{}, refs: map[string]bool{},
	}
}

// Read takes in the new lines of a file, and returns the Ref of each message in them.
// The agent does not sync the file, so Read does before it vouches for any.
// If that fails, a later Read returns them.
func (t *Transcript) Read(path string) (refs []string) {
	if t.files[path] == nil {
		t.files[path] = &jsonl.Reader{Path: path}
	}
	refs = t.unsynced[path]
	err := t.files[path].Read(func(line []byte) { refs = append(refs, Refs(t.promptIn(line))...) })
	diag.Ignore("read a transcript", err)
	if refs == nil {
		return nil
	}
	if err := t.sync(path); err != nil && !statefile.CannotFlush(err) {
		diag.Ignore("sync a transcript", err)
		t.unsynced[path] = refs
		return nil
	}
	delete(t.unsynced, path)
	for _, ref := range refs {
		t.refs[ref] = true
	}
	return refs
}

func syncFile(path, inboxes string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return statefile.BarrierBefore(file, inboxes)
}

// Rewind has every file read from its start again. The mail that was found stays known.
func (t *Transcript) Rewind() { clear(t.files) }

// Holds reports whether the message with this Ref has been found.
func (t *Transcript) Holds(ref string) bool { return t.refs[ref] }
