package inbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"ciurma/internal/statefile"
	"ciurma/internal/statefile/crashtest"
)

// A storm is 32 processes sending numbered messages to one inbox and one
// reading them, while the test kills and replaces them. Each reports its steps:
//
//	locked              it has the flock
//	sent FROM N ID      Send returned nil
//	got FROM N ID       the reader has the message, and is yet to Ack it
const stormSenders = 32

func sendForever(dir, name string) error {
	for n := 0; ; n++ {
		m := NewMessage(name, strconv.Itoa(n))
		if err := underFlock(dir, func(b *Box) (Report, error) { return b.Send(m) }); err != nil {
			return err
		}
		fmt.Println("sent", m.From, m.Text, m.ID)
	}
}

func readForever(dir string) error {
	for {
		msgs, report, err := boxIn(dir).Peek()
		if err != nil || report.Damage != "" {
			return fmt.Errorf("peek: %+v: %w", report, err)
		}
		for _, m := range msgs {
			fmt.Println("got", m.From, m.Text, m.ID)
		}
		if err := underFlock(dir, func(b *Box) (Report, error) { return b.Ack(idsOf(msgs), nil) }); err != nil {
			return err
		}
	}
}

func underFlock(dir string, change func(*Box) (Report, error)) error {
	return statefile.Locked(context.Background(), filepath.Join(dir, "flock"), func() error {
		fmt.Println("locked")
		report, err := change(statefile.InTeam(boxIn(dir)))
		if report.Damage != "" {
			return fmt.Errorf("damage: %s", report.Damage)
		}
		return err
	})
}

// event is a line from the process in a seat; an empty one means that it is gone.
type event struct {
	seat int
	line string
}

type storm struct {
	t      *testing.T
	dir    string
	events chan event
	seats  [1 + stormSenders]*crashtest.Child // the reader is in seat 0
	struck map[int]bool
	starts int

	sent     map[string]string // ID by "FROM N"
	got      map[string]string
	next     map[string]int // by sender, the number that is due
	repeated int
}

func runStorm(t *testing.T, messages, kills int) {
	s := &storm{
		t: t, dir: t.TempDir(), events: make(chan event), struck: map[int]bool{},
		sent: map[string]string{}, got: map[string]string{}, next: map[string]int{},
	}
	for seat := range s.seats {
		s.start(seat)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for killed := 0; killed < kills || len(s.sent) < messages; {
		e := s.step()
		if e.line == "" {
			s.start(e.seat)
		}
		// Most processes are just queueing, so whoever took the lock is the likeliest victim.
		victim := []int{e.seat, e.seat, 0, random.IntN(len(s.seats))}[random.IntN(4)]
		if e.line == "locked" && killed < kills && killed*messages <= len(s.sent)*kills && !s.struck[victim] {
			s.strike(victim)
			killed++
		}
	}
	s.finish()

	lost := 0
	for key, id := range s.sent {
		if s.got[key] != id {
			lost++
		}
	}
	t.Logf("%d sent, %d kills: %d lost, %d repeated", len(s.sent), kills, lost, s.repeated)
	require.Zero(t, lost)
}

func (s *storm) start(seat int) {
	role := "sender"
	if seat == 0 {
		role = "reader"
	}
	s.starts++
	child := crashtest.Start(s.t, role, s.dir, fmt.Sprint("sender-", s.starts))
	s.seats[seat], s.struck[seat] = child, false
	forward := func(line string) {
		select {
		case s.events <- event{seat, line}:
		case <-s.t.Context().Done():
		}
	}
	go func() {
		for line := range child.Lines {
			forward(line)
		}
		forward("")
	}()
}

func (s *storm) strike(seat int) {
	s.struck[seat] = true
	s.seats[seat].Strike()
}

// step waits for an event and checks it.
func (s *storm) step() (e event) {
	select {
	case e = <-s.events:
	case <-time.After(time.Minute):
		require.FailNow(s.t, "the inbox is stalled")
	}
	switch words := strings.Fields(e.line); {
	case e.line == "":
		require.True(s.t, s.struck[e.seat], "a process ended by itself")
	case words[0] == "sent":
		s.sent[words[1]+" "+words[2]] = words[3]
	case words[0] == "got":
		s.receive(words[1], words[2], words[3])
	default:
		require.Equal(s.t, "locked", e.line)
	}
	return e
}

func (s *storm) receive(from, number, id string) {
	if first, repeat := s.got[from+" "+number]; repeat {
		require.Equal(s.t, first, id, "a repeat should have the same ID")
		s.repeated++
		return
	}
	require.Equal(s.t, strconv.Itoa(s.next[from]), number, "the next message from %s", from)
	s.next[from]++
	s.got[from+" "+number] = id
}

// finish kills everyone, and reads what they left.
func (s *storm) finish() {
	for seat := range s.seats {
		s.strike(seat)
	}
	for alive := len(s.seats); alive > 0; {
		if s.step().line == "" {
			alive--
		}
	}
	for _, m := range peek(s.t, boxIn(s.dir)) {
		s.receive(m.From, m.Text, m.ID)
	}
}
