package crew

import "ciurma/inbox"

const (
	maxFile    = 1 << 20
	maxText    = inbox.MaxText // of a prompt, a subject or a description, filled in
	maxTotal   = 16 << 20      // of all values, with aliases, counts and parameters written out
	maxParams  = 100
	maxValue   = 100 << 10 // of all parameters' values: Linux passes on no variable over 128 KiB
	maxMembers = 1000      // maxTeammates is checked at the start
	maxTasks   = 10_000
	maxMerges  = 10 // of one map into the next, by "<<"
)
