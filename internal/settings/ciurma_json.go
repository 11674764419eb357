package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ciurma/internal/hooks"
	"ciurma/internal/lenient"
	"ciurma/internal/typed"
)

const ciurmaFileName = "ciurma.json"

// A ciurmaFile is a ciurma.json.
type ciurmaFile struct {
	MaxTeammates  *int            `json:"maxTeammates" lenient:"guard"`
	MaxTokens     *tokenCount     `json:"maxTokens" lenient:"guard"`
	OrphanGrace   json.RawMessage `json:"orphanGrace"`
	StallAfter    json.RawMessage `json:"stallAfter"`
	WakeAfter     json.RawMessage `json:"wakeAfter"`
	NotifyCommand *string         `json:"notifyCommand"`
	WorktreeSetup *string         `json:"worktreeSetup"`
	CheckCommand  *string         `json:"checkCommand" lenient:"guard"`
	CheckTimeout  json.RawMessage `json:"checkTimeout"`
	BoardKey      *string         `json:"boardKey"`
	Hooks         hooks.Config    `json:"hooks" lenient:"guard"`

	path      string
	inProject bool
}

// A tokenCount may be written as 2000000, "2,000,000" or "2M".
type tokenCount int64

func (c *tokenCount) UnmarshalJSON(data []byte) error {
	written, negative := strings.CutPrefix(text(data), "-")
	count, err := typed.Count(written)
	if *c = tokenCount(count); negative {
		*c = -*c
	}
	return err
}

func ciurmaKeys() []string {
	return []string{"boardKey", "checkCommand", "checkTimeout", "hooks", "maxTeammates", "maxTokens", "notifyCommand", "orphanGrace", "stallAfter", "wakeAfter", "worktreeSetup"}
}

// loadCiurmaFiles applies the user's and the project's ciurma.json, and returns them.
func (s *Settings) loadCiurmaFiles(checks []Check) ([]ciurmaFile, error) {
	var files []ciurmaFile
	for _, dir := range s.Sources.userDirs() {
		files = append(files, ciurmaFile{path: filepath.Join(dir, ciurmaFileName)})
	}
	project := within(s.Sources.projectDir(s.Sources.Dir), ciurmaFileName)
	if s.Trusted {
		files = append(files, ciurmaFile{path: project, inProject: true})
	} else if exists(project) {
		s.LeftOut = append(s.LeftOut, ciurmaFileName)
		s.CheckLeftOut = hasCheck(project)
	}
	for i := range files {
		if err := s.readCiurmaFile(&files[i]); err != nil {
			return nil, err
		}
		if err := s.applyCiurmaFile(files[i], checks); err != nil {
			return nil, fmt.Errorf("%s: %w", files[i].path, err)
		}
	}
	return files, nil
}

// hasCheck reports whether a ciurma.json sets a checkCommand, or is too broken to tell.
func hasCheck(path string) bool {
	var file struct {
		CheckCommand string `json:"checkCommand"`
	}
	return readOptional(path, &file) != nil || file.CheckCommand != ""
}

func (s *Settings) readCiurmaFile(file *ciurmaFile) error {
	var keys map[string]json.RawMessage
	var events struct {
		Hooks map[hooks.Event]json.RawMessage `json:"hooks"`
	}
	var data json.RawMessage
	if err := readOptional(file.path, &data); err != nil {
		return err
	}
	if err := s.report(file.path, lenient.Unmarshal(data, file)); err != nil {
		return err
	}
	lenient.Unmarshal(data, &keys)
	lenient.Unmarshal(data, &events)
	s.warnUnlessUTF8(file.path, data)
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

func (s *Settings) applyCiurmaFile(file ciurmaFile, checks []Check) error {
	if file.MaxTeammates != nil && *file.MaxTeammates < 1 {
		return errors.New("maxTeammates must be at least 1")
	}
	if file.MaxTokens != nil && *file.MaxTokens < 0 {
		s.warn(file.path, fmt.Sprintf("maxTokens is %d and is ignored: write a number of tokens, or 0 for no cap", *file.MaxTokens))
		file.MaxTokens = nil
	}
	override(&s.MaxTeammates, file.MaxTeammates)
	override(&s.MaxTokens, (*int64)(file.MaxTokens))
	override(&s.NotifyCommand, file.NotifyCommand)
	override(&s.WorktreeSetup, file.WorktreeSetup)
	override(&s.CheckCommand, file.CheckCommand)
	override(&s.CheckTimeout, s.duration(file.path, "checkTimeout", file.CheckTimeout))
	if key := s.checked(file.path, "boardKey", file.BoardKey, checks); key != nil && *key != "" {
		s.BoardKey = *key
	}
	override(&s.OrphanGrace, s.duration(file.path, "orphanGrace", file.OrphanGrace))
	override(&s.StallAfter, s.duration(file.path, "stallAfter", file.StallAfter))
	override(&s.WakeAfter, s.duration(file.path, "wakeAfter", file.WakeAfter))
	return nil
}

// CiurmaWarnings says what of the ciurma.json files does not take effect.
func (s Settings) CiurmaWarnings() []string {
	warnings := slices.DeleteFunc(slices.Clone(s.Warnings), func(warning string) bool { return !strings.Contains(warning, ciurmaFileName+": ") })
	if slices.Contains(s.LeftOut, ciurmaFileName) {
		warnings = append(warnings, fmt.Sprintf("%s is not trusted, so its %s is left out: 'ciurma trust' there changes that", s.Sources.Dir, ciurmaFileName))
	}
	return warnings
}

// duration reads the value of a key. It is nil if there is none, or a bad one, which gets a warning.
func (s *Settings) duration(path, key string, value json.RawMessage) *time.Duration {
	written := text(value)
	if written == "" {
		return nil
	}
	d, err := typed.Duration(written)
	if err != nil || d < 0 {
		s.warn(path, fmt.Sprintf(`%s is %.60q and is ignored: write a duration such as "90s" or "5m"`, key, written))
		return nil
	}
	return &d
}
