package opencode

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"ciurma/internal/diag"
	"ciurma/internal/statefile"
)

// whereaboutsFile is a file of instructions that is there only for the first step of a conversation
// that the user begins. That step reads their message before attachRecap can, and its instructions later.
func (l *launch) whereaboutsFile() string { return filepath.Join(l.spec.Scratch, "whereabouts.md") }

func (s *session) writeWhereabouts() {
	text := s.host.Whereabouts()
	s.mu.Update(func() {
		if s.ctx.Err() == nil { // the folder goes with the run
			diag.Ignore("tell a new conversation where it is", statefile.Publish(s.whereaboutsFile(), []byte(text)))
		}
	})
}

// keepRecapped follows the parts of the current conversation as they come.
func (s *session) keepRecapped(p part) {
	switch {
	case p.SessionID != s.current:
	case p.Type == "compaction": // its message outlasts the compaction
		s.needsRecap = true // for mail that is quicker
		go s.attachRecap(p.SessionID, p.MessageID)
	case p.Type == "step-finish" && !s.needsRecap:
		_ = os.Remove(s.whereaboutsFile()) // it is seldom there
	}
}

// attachRecap adds the recap to a message that ciurma did not send, or else leaves it for the
// next that it does. A message of its own could begin a step, or change the agent and model.
func (s *session) attachRecap(conversation, message string) {
	part := struct {
		textPart
		ID           string `json:"id"`
		Conversation string `json:"sessionID"`
		Message      string `json:"messageID"`
	}{hiddenText(s.host.Recap()), "prt_" + rand.Text(), conversation, message}
	path := conversationPath(conversation) + "/message/" + url.PathEscape(message) + "/part/" + part.ID
	err := s.api.call(s.ctx, http.MethodPatch, path, part, nil)
	logIgnored("add the recap to a message", err)
	s.mu.Update(func() {
		if conversation == s.current {
			s.needsRecap = err != nil
		}
	})
}
