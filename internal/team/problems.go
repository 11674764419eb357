package team

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// reportProblemOnce is ReportProblem for a problem that comes back at every event: the lead,
// who pays a turn for it, hears of it once for each start or resume.
func (t Team) reportProblemOnce(meta Meta, problem string) {
	gist, _, _ := strings.Cut(problem, "\n")
	told := t.privatePath("reported", fmt.Sprintf("%d-%08x", meta.StartedAt.UnixMilli(), crc32.ChecksumIEEE([]byte(gist))))
	if os.MkdirAll(filepath.Dir(told), 0o700) == nil && errors.Is(os.Mkdir(told, 0o700), fs.ErrExist) {
		t.Log(EventProblem, "", "%s", problem)
		return
	}
	t.ReportProblem(problem)
}

// ReportProblem puts a problem in the history and tells the lead, unless the same
// words are still waiting for it.
func (t Team) ReportProblem(problem string) { t.reportProblem(context.Background(), problem) }

func (t Team) reportProblem(ctx context.Context, problem string) {
	t.Log(EventProblem, "", "%s", problem)
	t.logUnsent(Lead, Letter{Text: problem}, t.tellLead(ctx, problem))
}

// TryTellLead is the second half of ReportProblem, for a caller that tries again after a write failure.
func (t Team) TryTellLead(problem string) error { return t.tellLead(context.Background(), problem) }

func (t Team) tellLead(ctx context.Context, problem string) error {
	waiting, _ := t.UnreadMail(Lead)
	if slices.ContainsFunc(waiting, func(m Mail) bool { return m.From == System && m.Text == problem }) {
		return nil
	}
	return t.trySendFromSystem(ctx, Lead, Letter{Text: problem})
}
