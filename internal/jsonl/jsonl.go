// Package jsonl reads a file of lines while another process appends to it.
package jsonl

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
)

// A Reader remembers how far it has read a file that only ever grows.
type Reader struct {
	Path   string
	Offset int64 // where the next Read begins
}

// Read calls each for every line added since the last call. A last line that
// has no newline yet is left for later, and a missing file has no lines.
func (r *Reader) Read(each func(line []byte)) error {
	file, err := os.Open(r.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.Offset, io.SeekStart); err != nil {
		return err
	}
	lines := bufio.NewReader(file)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.Offset += int64(len(line))
		each(line)
	}
}
