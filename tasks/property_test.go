package tasks

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// listModel is a list and, beside it, what it should hold.
type listModel struct {
	list  *List
	tasks map[string]*Task // without Blocks, which follows from BlockedBy
	last  int
}

func (m *listModel) Create(t *rapid.T) {
	blockers := m.someIDs(t)
	created, err := m.list.Create(Task{Subject: "work", BlockedBy: blockers})
	if expect(t, err, m.allExist(blockers)) {
		m.last++
		require.Equal(t, strconv.Itoa(m.last), created.ID)
		m.tasks[created.ID] = &Task{Status: Pending, BlockedBy: blockers}
	}
}

func (m *listModel) Depend(t *rapid.T) {
	id, blockers := m.existing(t), m.someIDs(t)
	if expect(t, errOf(m.list.Update(id, waitFor(blockers...))), m.allExist(blockers) && !m.leadsTo(id, blockers)) {
		m.tasks[id].BlockedBy = blockers
	}
}

func (m *listModel) Claim(t *rapid.T) {
	id, owner := m.existing(t), rapid.SampledFrom([]string{"alice", "bob"}).Draw(t, "owner")
	task := m.tasks[id]
	free := task.Status == Pending && len(m.blockers(id)) == 0
	if expect(t, errOf(m.list.Claim(id, owner, nil)), free || task.Status == InProgress && task.Owner == owner) {
		task.Owner, task.Status = owner, InProgress
	}
}

func (m *listModel) Complete(t *rapid.T) {
	id := m.existing(t)
	require.NoError(t, errOf(m.list.Update(id, setStatus(Completed))))
	m.tasks[id].Status = Completed
}

func (m *listModel) Delete(t *rapid.T) {
	if len(m.tasks) < 4 {
		t.Skip("a list this short makes few cycles")
	}
	id := m.existing(t)
	require.NoError(t, errOf(m.list.Delete(id)))
	delete(m.tasks, id)
	for _, task := range m.tasks {
		task.BlockedBy = slices.DeleteFunc(task.BlockedBy, func(other string) bool { return other == id })
	}
}

func (m *listModel) Check(t *rapid.T) {
	s := all(t, withoutJournal(m.list))
	require.Empty(t, s.Damaged)
	require.Len(t, s.Tasks, len(m.tasks))
	for _, got := range s.Tasks {
		want := m.tasks[got.ID]
		require.Equal(t, want.Owner, got.Owner)
		require.Equal(t, want.Status, got.Status)
		require.ElementsMatch(t, want.BlockedBy, got.BlockedBy)
		require.ElementsMatch(t, m.dependents(got.ID), got.Blocks)
		require.ElementsMatch(t, m.blockers(got.ID), s.Blockers(got))
	}
}

// expect checks that a change was made if allowed, and else refused.
func expect(t *rapid.T, err error, allowed bool) bool {
	if allowed {
		require.NoError(t, err)
	} else {
		require.ErrorIs(t, err, ErrRefused)
	}
	return allowed
}

func (m *listModel) existing(t *rapid.T) string {
	if len(m.tasks) == 0 {
		t.Skip("the list is empty")
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(m.tasks))).Draw(t, "id")
}

// someIDs may include deleted tasks and the next one.
func (m *listModel) someIDs(t *rapid.T) []string {
	id := rapid.Map(rapid.IntRange(1, m.last+1), strconv.Itoa)
	return rapid.SliceOfNDistinct(id, 0, 2, rapid.ID).Draw(t, "ids")
}

func (m *listModel) allExist(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return m.tasks[id] == nil })
}

func (m *listModel) leadsTo(goal string, ids []string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return id == goal || m.leadsTo(goal, m.tasks[id].BlockedBy) })
}

func (m *listModel) blockers(id string) []string {
	return slices.DeleteFunc(slices.Clone(m.tasks[id].BlockedBy), func(b string) bool { return m.tasks[b].Status == Completed })
}

func (m *listModel) dependents(id string) (ids []string) {
	for other, task := range m.tasks {
		if slices.Contains(task.BlockedBy, id) {
			ids = append(ids, other)
		}
	}
	return ids
}

func TestTheListAgreesWithASimpleModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rt.Repeat(rapid.StateMachineActions(&listModel{list: listOf(t), tasks: map[string]*Task{}}))
	})
}
