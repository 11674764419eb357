package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"unicode/utf8"

	"ciurma/internal/agentflags"
	"ciurma/internal/lenient"
	"ciurma/internal/statefile"
)

const (
	fileLimit    = 1 << 20
	settingsFlag = "--settings"
)

// readOptional decodes the file at path into target. A file that is missing or
// blank leaves it as it is.
func readOptional(path string, target any) error {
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
	return statefile.ReadJSON(path, fileLimit, target)
}

// report warns of each bad entry in a file. It is an error if one holds a guard.
func (s *Settings) report(path string, problems []lenient.Problem) error {
	for _, p := range problems {
		if p.Guard || p.Key == "" {
			return fmt.Errorf("%s: %s", path, p)
		}
		s.warn(path, p.String())
	}
	return nil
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
	object, err := readFlag(flag, "")
	if err != nil {
		return nil, err
	}
	// Only a dropped guard matters here: Load gives the warnings.
	return object, new(Settings).report(settingsFlag, lenient.Unmarshal(object, &layerFile{}))
}

func readFlag(value, dir string) (json.RawMessage, error) {
	return ReadConfig(settingsFlag, agentflags.Config.Within(dir, value))
}
