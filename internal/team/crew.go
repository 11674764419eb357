package team

import "context"

// crewTurn stands for the lead's turn in what a crew hands out. It makes all of that
// one request, and is no turn that an offer would have to wait out.
const crewTurn = -1

// A Crew is what a team keeps of the crew that it began as.
type Crew struct {
	Name  string   `json:"name"`
	Env   []string `json:"env,omitempty"`   // its parameters, as variables
	Rules int      `json:"rules,omitempty"` // how many it brought; the rules themselves are never stored

	TeammatesOnly bool `json:"teammatesOnly,omitempty"` // some of them were not for the lead
}

// CrewActor returns the actor that makes a crew's members and tasks. It has the
// user's rights, and hands out work in the lead's name, so the answers wake the lead.
func (t Team) CrewActor(env []string) Actor {
	return Actor{Team: t, Name: Lead, Person: true, Env: env, crew: true}
}

// IsCrew reports whether the actor is a CrewActor.
func (a Actor) IsCrew() bool { return a.crew }

// Formed lets the members of a crew begin their work.
func (t Team) Formed(ctx context.Context) error {
	defer t.WakeAll()
	return t.UpdateMeta(ctx, func(m *Meta) error {
		m.Forming = false
		return nil
	})
}
