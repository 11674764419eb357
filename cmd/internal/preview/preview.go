// Package preview lays out what a request would do, for the person who answers it.
//
// It leaves out nothing that the request holds, and no text in it can act on the
// terminal, go unseen, or pass for another part of the layout. A diff is against
// the file as it is now, which may change before the agent writes it.
package preview

import (
	"strings"

	"ciurma/internal/effect"
	"ciurma/internal/plain"
	"ciurma/internal/team"
	"ciurma/supervisor"
)

// A Preview is one request, laid out. All of its text is safe to show.
type Preview struct {
	// Headline says on one line, of any length, what is asked. It follows the member's name.
	Headline string

	lines    []line
	loneDiff bool    // it begins with the diff of its only file, made against that file
	files    []stamp // of the files that the diffs were made against
}

// New lays out a request of the member who works in dir. It reads the files that
// would be edited only for the person: an agent may be barred from reading them.
func New(request supervisor.Approval, dir string, reader team.Actor) *Preview {
	b := builder{folder: folder(dir), readsFiles: reader.Person}
	e := effectOf(request)
	var summary string
	switch {
	case e.Command != nil:
		summary = b.command(*e.Command)
	case len(e.Edits) > 0:
		summary = b.edits(e.Edits)
	case e.Read != "":
		summary = b.subject("read ", b.folder.name(e.Read))
	case e.Fetch != "":
		summary = b.subject("fetch ", e.Fetch)
	case e.Plan != "":
		summary = b.plan(e.Plan)
	case len(e.Land) > 0:
		summary = b.landing(e.Land)
	default:
		b.fields(normal, e.Extra)
		b.Headline = headline(request, summarize(effect.Kind(request.Kind), e.Extra))
		return &b.Preview
	}
	b.fields(warning, e.Extra)
	b.fields(faint, e.Notes)
	b.Headline = headline(request, summary+plain.Labelled(" · also ", inline(e.Extra)))
	return &b.Preview
}

// effectOf makes do with the input of a request that has no effect, as one from an older runner.
func effectOf(request supervisor.Approval) effect.Effect {
	if request.Effect != nil {
		return *request.Effect
	}
	e := effect.Effect{Extra: effect.Split(request.Input)}
	if effect.Kind(request.Kind) == effect.Plan {
		e.Extra.Take("plan", &e.Plan)
	}
	return e
}

func headline(request supervisor.Approval, summary string) string {
	asks := "asks to use " + request.Tool
	switch kind := effect.Kind(request.Kind); {
	case kind == effect.Plan:
		asks = "has a plan to review"
	case kind == effect.Question && request.Tool == effect.DialogTool:
		asks = "is blocked, on its own screen"
	case kind == effect.Question:
		asks = "has a question, on its own screen"
	case kind == effect.Landing:
		asks = "asks to land"
	case kind == effect.BypassDelivery:
		asks = "bypasses permissions, and has a message waiting"
	}
	return plain.Line(oneLine(asks + plain.Labelled(": ", summary)))
}

// oneLine is plain.Exact with the line breaks shown too.
func oneLine(text string) string { return strings.ReplaceAll(plain.Exact(text), "\n", "↵") }

// A builder makes a Preview. Its methods for each effect return a summary of what they laid out.
type builder struct {
	Preview
	folder     folder
	readsFiles bool
}

// add appends one line, whatever is in the text.
func (b *builder) add(s style, gutter, text string) {
	b.lines = append(b.lines, line{style: s, gutter: gutter, text: oneLine(text)})
}

func (b *builder) subject(verb, subject string) string {
	b.add(strong, verb, subject)
	return subject
}

func (b *builder) script(script string) {
	gutter := "$ "
	for text := range strings.SplitSeq(strings.TrimSuffix(script, "\n"), "\n") {
		b.add(strong, gutter, showBlanks(text))
		gutter = "│ "
	}
}

func (b *builder) command(c effect.Command) string {
	b.script(c.Script)
	dir := b.folder.name(c.Dir)
	b.add(normal, "in ", b.folder.explain(dir)+plain.Labelled(", with ", c.Shell))
	if dir == "." {
		return c.Script
	}
	return c.Script + " · in " + dir
}

// showBlanks marks the blanks that cannot be told from spaces, or from nothing.
func showBlanks(text string) string {
	trimmed := strings.TrimRight(text, " ")
	return strings.ReplaceAll(trimmed, "\t", "␉") + strings.Repeat("␠", len(text)-len(trimmed))
}

func (b *builder) plan(markdown string) (title string) {
	for text := range strings.SplitSeq(strings.Trim(strings.ReplaceAll(markdown, "\r\n", "\n"), "\n"), "\n") {
		l := line{text: plain.Exact(text), prose: true}
		if strings.HasPrefix(text, "#") {
			l.style = strong
		}
		if title == "" {
			title = strings.TrimLeft(text, "# \t")
		}
		b.lines = append(b.lines, l)
	}
	return title
}
