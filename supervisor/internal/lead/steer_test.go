package lead

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnInterruptThatIsNotObeyedFails(t *testing.T) {
	withTeam(t, func(t *testing.T, r *rig) {
		r.spawn("ana")
		r.runner("ana").work()
		r.behave("ana", behaviour{frozen: true})
		_, err := r.s.interrupt(t.Context(), r.User(), "ana")
		assert.ErrorContains(t, err, "the turn of ana has not ended: its runner does not answer")
		r.behave("ana", behaviour{})
	})
}
