package settings

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/spelling"
	"ciurma/internal/statefile"
)

// claudeStateLimit is generous because .claude.json also holds caches and history.
const claudeStateLimit = 256 << 20

type trustFile struct {
	Folders  []string `json:"folders"`
	Declined []string `json:"declined,omitempty"`
}

func trustPath(root string) string { return within(root, "ciurma", "trusted.json") }

// Trusted reports whether the user has trusted src.Dir, in Claude Code or with
// [Trust]. Trust in a folder does not reach the folders beneath it, and a record
// that cannot be read trusts nothing.
func Trusted(src Sources) bool { return src.trusts(src.Dir) }

func (src Sources) trusts(dir string) bool {
	folder, err := realPath(dir)
	if dir == "" || err != nil {
		return false
	}
	var ours trustFile
	err = readOptional(trustPath(src.Root), &ours)
	diag.Ignore("read the trusted folders", err)
	if err == nil && spelling.Among(ours.Folders, folder) {
		return true
	}
	return src.claudeTrusts(folder, filepath.Clean(dir))
}

// claudeTrusts reports whether Claude Code trusts a folder by any of its names.
func (src Sources) claudeTrusts(names ...string) bool {
	var state struct {
		Projects map[string]struct {
			Accepted bool `json:"hasTrustDialogAccepted"`
		} `json:"projects"`
	}
	path := within(cmp.Or(environ.Get(src.Env, "CLAUDE_CONFIG_DIR"), environ.Get(src.Env, "HOME")), ".claude.json")
	if statefile.ReadJSON(path, claudeStateLimit, &state) != nil {
		return false
	}
	for folder, project := range state.Projects {
		if project.Accepted && spelling.Among(names, folder) {
			return true
		}
	}
	return false
}

// Trust records under ciurma's root that the user trusts dir.
func Trust(ctx context.Context, root, dir string) error {
	return recordAnswer(ctx, root, dir, func(f *trustFile) *[]string { return &f.Folders })
}

// Decline records that the user was asked about dir, and said no.
func Decline(ctx context.Context, root, dir string) error {
	return recordAnswer(ctx, root, dir, func(f *trustFile) *[]string { return &f.Declined })
}

// Declined reports whether the user has said no to dir, and so need not be asked again.
func Declined(root, dir string) bool {
	var file trustFile
	folder, err := realPath(dir)
	return err == nil && readOptional(trustPath(root), &file) == nil && spelling.Among(file.Declined, folder)
}

func recordAnswer(ctx context.Context, root, dir string, list func(*trustFile) *[]string) error {
	folder, err := realPath(dir)
	path := trustPath(root)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = statefile.Locked(ctx, path+".lock", func() error { return addFolder(path, folder, list) })
	}
	if err != nil {
		return fmt.Errorf("trust %s: %w", dir, err)
	}
	return nil
}

func addFolder(path, folder string, list func(*trustFile) *[]string) error {
	var file trustFile
	if err := readOptional(path, &file); err != nil {
		return fmt.Errorf("%w: fix or delete that file", err)
	}
	*list(&file) = appendNew(*list(&file), folder)
	return statefile.WriteJSON(path, file)
}

func realPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
