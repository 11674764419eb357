package team

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"ciurma/internal/statefile"
)

// A Former is what is kept of a member whose name was used again.
type Former struct {
	Member
	Answer string  `json:"answer,omitempty"`
	Tokens *Tokens `json:"tokens,omitempty"`
}

func (t Team) formerDir() string { return t.privatePath("former") }

// keepFormer notes who the replaced member of a name was, unless it has no record.
func (t Team) keepFormer(name string, tokens *Tokens) error {
	dir := t.replacedDir(name)
	f := Former{Tokens: tokens}
	if known := statefile.ReadJSON(filepath.Join(dir, "member.json"), maxFile, &f.Member) == nil; !known {
		return nil
	}
	f.Answer = t.answerIn(dir, f.Member)
	if err := os.MkdirAll(t.formerDir(), 0o700); err != nil {
		return err
	}
	return statefile.WriteJSON(filepath.Join(t.formerDir(), filepath.Base(f.Spawn+".json")), f)
}

// FormerMembers returns those whose names were used again, as they joined. A
// damaged record is left out, and named in the error.
func (t Team) FormerMembers() (former []Former, err error) {
	entries, err := os.ReadDir(t.formerDir())
	err = ignoreMissing(err)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		var f Former
		if damage := statefile.ReadJSON(filepath.Join(t.formerDir(), entry.Name()), maxFile, &f); damage != nil {
			err = errors.Join(err, damage)
		} else {
			former = append(former, f)
		}
	}
	slices.SortFunc(former, func(a, b Former) int { return a.JoinedAt.Compare(b.JoinedAt) })
	return former, err
}
