package tmux

import "strings"

// Labels need two options of the window. What they were is kept in further
// options of that window, which the teams in it share: the first to come
// borrows, and the last to leave gives back.
const (
	statusOption = "pane-border-status"
	formatOption = "pane-border-format"

	borrowedOption = "@ciurma-borrowed"
	savedPrefix    = "@ciurma-was-" // and the option: the value that was in effect
	ownPrefix      = "@ciurma-own-" // and the option: set if the window did not inherit it
)

var borrowedOptions = []string{statusOption, formatOption}

// borderFormat shows our label, in reverse on the active pane, and on any
// other pane what the user had.
const borderFormat = "#{?" + labelOption + ",#{?pane_active,#[reverse],}#{" + labelOption + "}," +
	"#{T:" + savedPrefix + formatOption + "}}"

// borrow turns labels on in a window, for which show-options printed own.
func (b *Backend) borrow(window, own string) command {
	s := script{setWindow(window, borrowedOption, "1")}
	for _, option := range borrowedOptions {
		s = append(s, copyOption(window, option, savedPrefix+option))
		if strings.Contains("\n"+own, "\n"+option+" ") {
			s = append(s, setWindow(window, ownPrefix+option, "1"))
		}
	}
	s = append(s, setWindow(window, formatOption, borderFormat))
	if !b.controlled { // its client would not draw the row that this takes
		s = append(s, when(window, equal(statusOption, "off"), setWindow(window, statusOption, "top")))
	}
	return when(window, has(borrowedOption).not(), s...)
}

// giveBack restores each borrowed window in which no label is left by then.
func giveBack(all snapshot) script {
	const anyLabel = condition("#{P:#{?" + labelOption + ",x,}}")
	var s script
	for _, w := range all {
		if w[0].borrowed {
			unused := equal("window_id", w.id()).and(has(borrowedOption)).and(anyLabel.not())
			s = append(s, when(w.id(), unused, restore(w.id())...))
		}
	}
	return s
}

func restore(window string) script {
	var s script
	for _, option := range borrowedOptions {
		own, saved := ownPrefix+option, savedPrefix+option
		s = append(s,
			either(window, has(own), script{copyOption(window, saved, option)}, script{unsetWindow(window, option)}),
			unsetWindow(window, own),
			unsetWindow(window, saved))
	}
	return append(s, unsetWindow(window, borrowedOption))
}

// copyOption moves a value inside the server, so that no quoting can alter it.
func copyOption(window, from, to string) command {
	return cmd("set-option", "-wF", "-t", window, to, "#{"+from+"}")
}
