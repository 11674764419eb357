package statefile

// A Writer says on whose behalf a file is changed. The zero value is a program
// outside any team, which may hold any lock of its own, or none.
//
// A type that is exported to such programs embeds a Writer under an unexported
// name. InTeam can then reach it, and they cannot.
type Writer struct {
	inTeam bool // true if the team's flock is held during every change
}

func (w *Writer) joinTeam() { w.inTeam = true }

// InTeam marks v, which embeds a Writer, as one that changes files only while
// its caller holds the team's flock, and returns it.
func InTeam[T interface{ joinTeam() }](v T) T {
	v.joinTeam()
	return v
}
