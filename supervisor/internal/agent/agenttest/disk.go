package agenttest

import (
	"encoding/json"
	"os"
	"sync"
)

// A Disk is where a stand-in writes its transcripts. To embed one makes it a [Transcriber].
type Disk struct {
	mu   sync.Mutex
	full bool
	off  bool // true if no transcript is kept
	owed []row
}

type row struct {
	path  string
	value any
}

// AppendRow adds a line of JSON to a file, as soon as the disk has room.
func (d *Disk) AppendRow(path string, value any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.off {
		return
	}
	d.owed = append(d.owed, row{path, value})
	if d.full {
		if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600); err == nil { // an empty file needs no room
			file.Close()
		}
		return
	}
	for _, r := range d.owed {
		if file, err := os.OpenFile(r.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
			_ = json.NewEncoder(file).Encode(r.value) // a row that is missing shows as mail that is never persisted
			file.Close()
		}
	}
	d.owed = nil
}

// FillDisk implements Transcriber. The rows that are owed are written with the first after free.
func (d *Disk) FillDisk() (free func()) {
	d.setFull(true)
	return func() { d.setFull(false) }
}

// KeepNoTranscript implements Transcriber.
func (d *Disk) KeepNoTranscript() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.off = true
}

func (d *Disk) setFull(full bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.full = full
}
