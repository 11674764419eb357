package statefile

import (
	"os"
	"path/filepath"
)

// Staged is a file's next content. It is on the disk already, so it can take
// its place even when the disk is full. The zero value has none.
//
// A folder has room for one at a time, so its user holds a lock. What a crash
// leaves there is taken over by the next.
type Staged struct{ temp, path string }

// Stage writes data beside path, in a folder that it makes if need be.
func (s *Staged) Stage(path string, data []byte) error {
	temp := filepath.Join(filepath.Dir(path), ".staged")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := Write(temp, data); err != nil {
		return pathError("write", path, err)
	}
	*s = Staged{temp, path}
	return nil
}

// StageCopy stages what the file at path holds now, for Commit to put back.
func (s *Staged) StageCopy(path string, limit int64) error {
	data, err := ReadRaw(path, limit)
	if err != nil {
		return err
	}
	return s.Stage(path, data)
}

// Commit puts the content in its place, as durably as Write.
func (s *Staged) Commit() error {
	if s.temp == "" {
		return nil
	}
	if err := os.Rename(s.temp, s.path); err != nil {
		return pathError("write", s.path, err)
	}
	s.temp = ""
	return flushFolderOf(s.path, Barrier)
}

// Discard removes content that was not committed.
func (s *Staged) Discard() {
	if s.temp != "" {
		_ = os.Remove(s.temp)
	}
}
