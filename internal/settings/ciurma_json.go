package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/internal/hooks"
)

const ciurmaFileName = "ciurma.json"

// A ciurmaFile is a ciurma.json.
type ciurmaFile struct {
	MaxTeammates  *int            `json:"maxTeammates"`
	MaxTokens     *int64          `json:"maxTokens"`
	OrphanGrace   json.RawMessage `json:"orphanGrace"`
	NotifyCommand *string         `json:"notifyCommand"`
	WorktreeSetup *string         `json:"worktreeSetup"`
	BoardKey      *string         `json:"boardKey"`
	Hooks         hooks.Config    `json:"hooks"`

	path string
}

func ciurmaKeys() []string {
	return []string{"boardKey", "hooks", "maxTeammates", "maxTokens", "notifyCommand", "orphanGrace", "worktreeSetup"}
}

// loadCiurmaFiles applies the user's and the project's ciurma.json, and returns them.
func (s *Settings) loadCiurmaFiles() ([]ciurmaFile, error) {
	var files []ciurmaFile
	for _, dir := range s.Sources.userDirs() {
		files = append(files, ciurmaFile{path: filepath.Join(dir, ciurmaFileName)})
	}
	project := within(s.Sources.projectDir(s.Sources.Dir), ciurmaFileName)
	if s.Trusted {
		files = append(files, ciurmaFile{path: project})
	} else if _, err := os.Stat(project); err == nil {
		s.LeftOut = append(s.LeftOut, ciurmaFileName)
	}
	for i := range files {
		if err := s.readCiurmaFile(&files[i]); err != nil {
			return nil, err
		}
		if err := s.applyCiurmaFile(files[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", files[i].path, err)
		}
	}
	return files, nil
}

func (s *Settings) readCiurmaFile(file *ciurmaFile) error {
	var keys map[string]json.RawMessage
	var events struct {
		Hooks map[hooks.Event]json.RawMessage `json:"hooks"`
	}
	if err := readOptional(file.path, file, &keys, &events); err != nil {
		return err
	}
	s.warnUnlessUTF8(file.path, textOf(file.path))
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if key != "$schema" && !slices.Contains(ciurmaKeys(), key) {
			s.warn(file.path, fmt.Sprintf("unknown key %q: the keys are %s", key, strings.Join(ciurmaKeys(), ", ")))
		}
	}
	for _, event := range slices.Sorted(maps.Keys(events.Hooks)) {
		if !slices.Contains(ciurmaEvents(), event) {
			s.warn(file.path, fmt.Sprintf("%s hooks are not run: this file takes TeammateSpawn and MessageSend, and settings.json the others", event))
		}
	}
	return nil
}

func (s *Settings) applyCiurmaFile(file ciurmaFile) (err error) {
	override(&s.MaxTeammates, file.MaxTeammates)
	override(&s.MaxTokens, file.MaxTokens)
	override(&s.NotifyCommand, file.NotifyCommand)
	override(&s.WorktreeSetup, file.WorktreeSetup)
	override(&s.BoardKey, file.BoardKey)
	switch {
	case s.MaxTeammates < 1:
		return errors.New("maxTeammates must be at least 1")
	case s.MaxTokens < 0:
		return errors.New("maxTokens must be a number of tokens, or 0 for no cap")
	case text(file.OrphanGrace) != "":
		s.OrphanGrace, err = parseGrace(text(file.OrphanGrace))
	}
	return err
}

// parseGrace reads a duration, or a bare number of seconds.
func parseGrace(value string) (time.Duration, error) {
	unit := ""
	if strings.Trim(value, "0123456789.") == "" {
		unit = "s"
	}
	grace, err := time.ParseDuration(value + unit)
	if err != nil || grace < 0 {
		return 0, fmt.Errorf(`orphanGrace is %q: write a duration such as "90s" or "5m"`, value)
	}
	return grace, nil
}
