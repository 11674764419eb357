package tasks

import (
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func reserve(t *testing.T, l *List) string {
	t.Helper()
	id, err := l.Reserve()
	require.NoError(t, err)
	return id
}

func TestIDsAreNeverReused(t *testing.T) {
	l := claudesList(t)
	assert.Equal(t, "4", reserve(t, l), "after Claude Code deleted task 3")
	assert.Equal(t, "5", reserve(t, l), "after a reservation that came to nothing")

	save(t, l.path("8"), "another program's, and damaged")
	require.NoError(t, errOf(l.Delete("8")))
	created, err := l.Create(Task{Subject: "work"})
	require.NoError(t, err)
	assert.Equal(t, "9", created.ID)

	require.NoError(t, os.Remove(l.path("9")))
	assert.Equal(t, "10", reserve(t, l), "after a file was removed by hand")
}

func TestAReservedIDCanBeUsedLaterAndOnce(t *testing.T) {
	l := listOf(t)
	late := Task{ID: reserve(t, l), Subject: "late"}
	require.NoError(t, errOf(l.Create(Task{Subject: "early"})))
	require.NoError(t, errOf(l.Create(late)))

	assert.Equal(t, "late", get(t, l, "1").Subject)
	assertRefused(t, errOf(l.Create(late)), "task 1 already exists")
	assert.Equal(t, "3", reserve(t, l))
}

func TestTheMarkAsItMayBeFound(t *testing.T) {
	l := listOf(t, nil)
	for saved, next := range map[string]string{"": "2", "\uFEFF7\r\n": "8"} {
		save(t, l.markPath(), saved)
		assert.Equal(t, next, reserve(t, l))
	}
	save(t, l.markPath(), "seven")
	assert.ErrorContains(t, errOf(l.Reserve()), l.markPath()+" is damaged")
	save(t, l.markPath(), strconv.Itoa(1<<idBits-1))
	assertRefused(t, errOf(l.Reserve()), "no task id is left after 9007199254740991")
}

func TestTheListHasALimit(t *testing.T) {
	l := listOf(t, nil)
	for n := 2; n < maxTasks; n++ {
		require.NoError(t, os.Link(l.path("1"), l.path(strconv.Itoa(n))))
	}
	require.NoError(t, errOf(l.Create(Task{Subject: "the last"})))
	assertRefused(t, errOf(l.Create(Task{Subject: "one more"})), "the task list is full: the limit is 10,000 tasks; remove completed ones")
}
