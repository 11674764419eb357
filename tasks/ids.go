package tasks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ciurma/internal/statefile"
)

const (
	maxTasks = 10_000
	// idBits keeps IDs within what Claude Code, in JavaScript, can count exactly.
	idBits = 53
)

// validID accepts a decimal number in its one plain spelling, and so never a path.
func validID(id string) bool {
	_, err := strconv.ParseUint(id, 10, idBits)
	return err == nil && (id == "0" || id[0] != '0')
}

// compareIDs orders valid IDs by value.
func compareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// ids lists the task files, in no order.
func (l *List) ids() ([]string, error) {
	dir, err := os.Open(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()

	names, err := dir.Readdirnames(0)
	var ids []string
	for _, name := range names {
		if id, ok := strings.CutSuffix(name, ".json"); ok && validID(id) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// nextID returns the first ID above all that were ever used, if the list has
// room for another task.
func (l *List) nextID() (string, error) {
	ids, err := l.ids()
	if err != nil {
		return "", err
	}
	if len(ids) >= maxTasks {
		return "", refuse("the task list is full: the limit is 10,000 tasks; remove completed ones")
	}
	mark, err := l.mark()
	if err != nil {
		return "", err
	}
	last := slices.MaxFunc(append(ids, mark), compareIDs)
	if n, err := strconv.ParseUint(last, 10, idBits); err == nil && n+1 < 1<<idBits {
		return strconv.FormatUint(n+1, 10), nil
	}
	return "", refuse("no task id is left after %s", last)
}

func (l *List) markPath() string {
	return filepath.Join(l.dir, ".highwatermark")
}

// mark returns the high-water mark: no ID up to it is given out again.
func (l *List) mark() (string, error) {
	data, err := statefile.Read(l.markPath(), 1<<10)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	mark := cmp.Or(strings.TrimSpace(string(data)), "0")
	if !validID(mark) {
		return "", fmt.Errorf("%s is damaged: put the highest task id ever used in it, or delete it", l.markPath())
	}
	return mark, nil
}

// raiseMark raises the high-water mark to id, unless it is that high already.
func (l *List) raiseMark(id string) error {
	mark, err := l.mark()
	if err != nil || compareIDs(id, mark) <= 0 {
		return err
	}
	return statefile.Write(l.markPath(), []byte(id))
}
