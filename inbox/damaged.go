package inbox

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"ciurma/internal/statefile"
)

// replaceDamaged replaces a damaged file with what was salvaged from it, once its bytes are safe.
func (b *Box) replaceDamaged(q *queue, raw []byte, report *Report) error {
	kept, err := b.saveCopy(raw)
	if err != nil {
		return fmt.Errorf("keep a copy of the damaged inbox %s: %w", b.path, err)
	}
	report.Kept = kept
	q.needsRewrite = false
	return b.store(statefile.Write, format(q.messages), len(q.messages), report)
}

// saveCopy stores the bytes of a damaged file and returns the path. The copy is
// named after its content, so that it never takes the place of different bytes,
// and a repair that keeps failing makes only one.
func (b *Box) saveCopy(raw []byte) (string, error) {
	if err := os.MkdirAll(b.damagedDir, 0o700); err != nil {
		return "", err
	}
	sum := sha256.Sum256(raw)
	kept := filepath.Join(b.damagedDir, fmt.Sprintf("%s.%x.damaged", filepath.Base(b.path), sum[:8]))
	if _, err := os.Lstat(kept); err == nil {
		return kept, nil
	}
	return kept, statefile.Write(kept, raw)
}
