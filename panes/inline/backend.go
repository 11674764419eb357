package inline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"ciurma/panes"
)

const (
	leadID = "inline-0"

	// leadHistory is how many of the lines that the lead scrolls past while
	// unseen are still added to the terminal's scrollback.
	leadHistory = 1000
)

// Place implements [panes.Backend]. No other process can reach these panes.
func (c *Console) Place() panes.Place {
	place := panes.Place{Backend: "in-process", Team: c.opts.Team, Tag: c.opts.Tag}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lead != nil {
		place.Lead = leadID
	}
	return place
}

// Open implements [panes.Backend]. The lead's pane is shown from its first
// byte. Once it has ended, the next of its name takes its place and its ID.
func (c *Console) Open(ctx context.Context, spec panes.Spec) (panes.Pane, error) {
	p, err := c.open(ctx, spec)
	if err != nil {
		return panes.Pane{}, fmt.Errorf("open a pane for %s: %w", spec.Name, err)
	}
	return p.Pane, nil
}

func (c *Console) open(ctx context.Context, spec panes.Spec) (*pane, error) {
	c.awaitLead(ctx, spec.Name)
	c.mu.Lock()
	defer c.mu.Unlock()
	isLead := c.opts.Lead == "" || c.opts.Lead == spec.Name
	if c.lead != nil {
		isLead = c.lead.Name == spec.Name
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case c.closed:
		return nil, errors.New("the console has been shut")
	case isLead && c.lead != nil && !c.lead.ended:
		return nil, errors.New("the lead is still running: end it first, or choose another name")
	}
	sz, _ := c.layOut(spec.Name)
	prog, err := start(spec.Argv, c.opts.Env, sz, c.term)
	if err != nil {
		return nil, err
	}
	var p *pane
	if isLead {
		p = newPane(leadID, spec, prog, sz, leadHistory)
		c.fit(p, false)
		c.replaceLead(p)
	} else {
		c.opened++
		p = newPane("inline-"+strconv.Itoa(c.opened), spec, prog, sz, 0)
		c.fit(p, false)
		c.teammates = append(c.teammates, p)
	}
	go c.runPane(p)
	return p, nil
}

// awaitLead lets a lead of this name finish: the caller may hear of its exit
// before the console does.
func (c *Console) awaitLead(ctx context.Context, name string) {
	c.mu.Lock()
	lead := c.lead
	c.mu.Unlock()
	if lead == nil || lead.Name != name {
		return
	}
	select {
	case <-lead.gone:
	case <-ctx.Done():
	case <-time.After(hangUpGrace):
	}
}

func (c *Console) replaceLead(p *pane) {
	if c.lead != nil {
		c.lead.screen.Close()
	}
	if c.focus == c.lead {
		c.focus = p
	}
	c.lead = p
	c.syncTerminal()
}

// runPane relays a pane's output for as long as it has any, then removes it.
func (c *Console) runPane(p *pane) {
	defer close(p.gone)
	c.relayAll(p)

	c.mu.Lock()
	defer c.mu.Unlock()
	p.ended = true
	c.teammates = slices.DeleteFunc(c.teammates, func(other *pane) bool { return other == p })
	if c.focus == p {
		c.focus = c.lead
	}
	c.syncTerminal()
	if p != c.lead {
		p.screen.Close()
	}
}

// Close implements [panes.Backend]. It hangs the program up and waits for it.
// One that outlives the hang-up by five seconds is killed. The lead's pane is
// passed over: only Shut hangs it up.
func (c *Console) Close(ctx context.Context, target panes.Pane) error {
	c.mu.Lock()
	p := c.find(target)
	c.mu.Unlock()
	if p == nil || p.ID == leadID {
		return nil
	}
	return closeAll(ctx, p)
}

// Release implements [panes.Backend]. The lead keeps the terminal until Shut.
func (c *Console) Release(ctx context.Context) error {
	c.mu.Lock()
	teammates := slices.Clone(c.teammates)
	c.mu.Unlock()
	return closeAll(ctx, teammates...)
}

func closeAll(ctx context.Context, all ...*pane) error {
	for _, p := range all {
		p.hangUp()
	}
	for _, p := range all {
		select {
		case <-p.gone:
		case <-ctx.Done():
			return fmt.Errorf("close the pane of %s: %w", p.Name, ctx.Err())
		}
	}
	return nil
}

// Focus implements [panes.Backend]. During a Lend it takes effect at the end.
func (c *Console) Focus(_ context.Context, target panes.Pane) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.find(target)
	if p == nil {
		return fmt.Errorf("focus %s: its pane %q is gone", target.Name, target.ID)
	}
	c.focus = p
	c.syncTerminal()
	return nil
}

// Label implements [panes.Backend]. A teammate's label is the terminal's title
// while it is shown.
func (c *Console) Label(_ context.Context, labels []panes.Label) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, label := range labels {
		if p := c.find(label.Pane); p != nil {
			p.label = label.Text
		}
	}
	c.updateCaption()
	return nil
}

// List implements [panes.Backend].
func (c *Console) List(context.Context) ([]panes.Pane, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := make([]panes.Pane, len(c.teammates))
	for i, p := range c.teammates {
		list[i] = p.Pane
	}
	return list, nil
}

// all returns the lead's pane, even if it has ended, and the teammates'.
func (c *Console) all() []*pane {
	if c.lead == nil {
		return slices.Clone(c.teammates)
	}
	return append([]*pane{c.lead}, c.teammates...)
}

// find returns nil for a pane that is gone. One of an earlier console may have the ID of another member's.
func (c *Console) find(target panes.Pane) *pane {
	for _, p := range c.all() {
		if p.ID == target.ID && (p == c.lead || target.Name == "" || target.Name == p.Name) {
			return p
		}
	}
	return nil
}
