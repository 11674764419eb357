package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"ciurma/internal/statefile"
)

const fileLimit = 1 << 20

// readOptional decodes the file at path into each target. A file that is
// missing or blank leaves them as they are.
func readOptional(path string, targets ...any) error {
	if path == "" {
		return nil
	}
	data, err := statefile.Read(path, fileLimit)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil, len(bytes.TrimSpace(data)) == 0:
		return err
	}
	for _, target := range targets {
		if err := statefile.ReadJSON(path, fileLimit, target); err != nil {
			return err
		}
	}
	return nil
}

// textOf returns what a file holds, or nothing if it cannot be read.
func textOf(path string) []byte {
	data, _ := statefile.Read(path, fileLimit)
	return data
}

// warnUnlessUTF8 keeps decoding from changing a command or a variable in silence.
func (s *Settings) warnUnlessUTF8(path string, text []byte) {
	if !utf8.Valid(text) {
		s.warn(path, "it has bytes that are not UTF-8, and each is read as U+FFFD, in a command too: save it as UTF-8")
	}
}

// ReadFlag returns the JSON object that a --settings value holds or names. An
// empty value gives nil.
func ReadFlag(flag string) (json.RawMessage, error) {
	var object json.RawMessage
	if err := readFlag(flag, "", &layerFile{}, &object); err != nil {
		return nil, err
	}
	return object, nil
}

func readFlag(flag, dir string, targets ...any) error {
	if flag == "" {
		return nil
	}
	for _, target := range targets {
		var err error
		switch {
		case strings.HasPrefix(strings.TrimSpace(flag), "{"):
			err = decode([]byte(flag), target)
		case filepath.IsAbs(flag):
			err = statefile.ReadJSON(flag, fileLimit, target)
		default:
			err = statefile.ReadJSON(filepath.Join(dir, flag), fileLimit, target)
		}
		if err != nil {
			return fmt.Errorf("--settings: %w", err)
		}
	}
	return nil
}

// decode is for JSON that is not a whole file, and so has no line to point at.
func decode(data []byte, target any) error {
	if err := json.Unmarshal(data, target); err != nil {
		return errors.New(statefile.Cause(err))
	}
	return nil
}
