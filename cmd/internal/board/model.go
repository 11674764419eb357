package board

import (
	"context"
	"os"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"ciurma/internal/team"
	"ciurma/internal/worktree"
	"ciurma/supervisor"
)

// A model is the board's state. Only bubbletea's loop touches it.
type model struct {
	palette
	ctx        context.Context // cancels running actions when the board closes
	actor      team.Actor
	overlayKey string // the key that opened the board over a member, if one did
	viewed     string // the member whose screen lies under the board
	now        func() time.Time
	redrawIn   func(time.Duration) tea.Cmd
	decide     func(context.Context, team.Actor, supervisor.Verdict) error
	allow      func(context.Context, team.Actor, ...string) (supervisor.Allowed, error)
	readWork   func(ctx context.Context, t team.Team, name string, sinceReview bool) (work, error)
	sendReview func(team.Actor, context.Context, string, worktree.Diff, []team.Comment) (team.Receipt, error)
	land       func(team.Actor, context.Context, team.LandRequest) (team.Landings, error)

	team      *snapshot // nil until the files have been read
	queue     queue
	worktrees worktrees
	allIdleAt time.Time // when everyone was last seen idle for hideAfter; those idle since before then are folded

	width, height int
	selected      row  // zero if nothing is selected
	unfolded      bool // every idle member has a row of its own
	showTasks     bool
	diff          *diffView // covers the overview, if not nil
	page          *page     // covers both, if not nil
	prompt        *prompt   // has the keyboard, if not nil
	notice        notice

	mark func(row) string // tags the lines of each row, if not nil; see rowAt

	guard
	answered answered

	landing *landing        // the latest, if there was one
	lands   *sync.WaitGroup // counts one that has yet to tidy up

	sending  bool // a review is on its way
	pending  int  // actions that should finish before the board closes
	quitting bool // the board closes once nothing is pending
}

func newModel(ctx context.Context, actor team.Actor, c palette) *model {
	return &model{
		palette: c, ctx: ctx, actor: actor, now: time.Now, redrawIn: redrawIn,
		decide: supervisor.Decide, allow: supervisor.Allow, readWork: readWork, sendReview: team.Actor.SendReview,
		land: team.Actor.Land, lands: &sync.WaitGroup{},
	}
}

// A tick comes each second, to redraw the ages.
type tick struct{}

func nextTick() tea.Cmd { return tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} }) }

// checkSize makes up for bubbletea 2.4, which misses a resize that comes while it starts.
func (m *model) checkSize(width, height int) tea.Cmd {
	if width == 0 || height == 0 || width == m.width && height == m.height {
		return nil
	}
	return tea.RequestWindowSize
}

func terminalSize() (width, height int) {
	width, height, _ = term.GetSize(int(os.Stdout.Fd())) // 0 if it is not known
	return width, height
}

// A redraw comes when a guard on the keys runs out.
type redraw struct{}

func redrawIn(d time.Duration) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return redraw{} })
}

// Init implements tea.Model.
func (m *model) Init() tea.Cmd { return nextTick() }

// Update implements tea.Model.
func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case snapshot:
		m.team = &msg
	case queue:
		m.queue = msg
	case worktrees:
		m.worktrees = msg
	case tick:
		cmd = tea.Batch(nextTick(), m.checkSize(terminalSize()))
	case actionResult:
		cmd = m.finishAction(msg)
	case workRead:
		m.showWork(msg)
	case landingEnded:
		cmd = m.finishLanding(msg)
	case landingTick:
		cmd = m.nextLandingTick()
	case reviewSent:
		cmd = m.finishReview(msg)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.PasteMsg:
		m.onPaste(msg.Content)
	case tea.KeyPressMsg:
		cmd = m.onKey(msg)
	case tea.MouseClickMsg:
		m.onMouse(msg.Mouse())
	case tea.MouseWheelMsg:
		m.onMouse(msg.Mouse())
	case redraw:
		cmd = m.settle()
	}
	m.reconcile()
	if wait := m.guardLeft(); wait > 0 {
		cmd = tea.Batch(cmd, m.redrawIn(wait))
	}
	return m, cmd
}

// reconcile drops a selection whose subject is gone, so that it
// never passes to whatever has taken the subject's place.
func (m *model) reconcile() {
	if m.team == nil {
		return
	}
	if now := m.now(); longIdle(m.team.Members, now) {
		m.allIdleAt = now
	}
	m.followQueue()
	m.followLanding()
	if m.cursor(m.rows()) < 0 && m.selectedIn(m.history()) < 0 {
		m.selected = row{}
	}
	if m.page != nil {
		m.page.resize(m.width, m.height-len(m.pageHeader())-len(m.footer()))
	}
	if m.diff != nil {
		m.diff.resize(m.width, m.height-diffHeaderLines-len(m.footer()))
	}
	m.look()
}
