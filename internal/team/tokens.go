package team

import (
	"fmt"
	"strconv"
)

// Tokens counts what a model read and wrote.
type Tokens struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
}

// Plus returns the sum of two counts.
func (a Tokens) Plus(b Tokens) Tokens {
	return Tokens{a.Input + b.Input, a.Output + b.Output, a.CacheRead + b.CacheRead, a.CacheWrite + b.CacheWrite}
}

// Spent is what counts against a cap: everything but cache reads.
func (a Tokens) Spent() int64 { return a.Input + a.Output + a.CacheWrite }

// Describe gives the counts in words. A nil count is unknown.
func (a *Tokens) Describe() string {
	if a == nil {
		return "tokens unknown"
	}
	return fmt.Sprintf("%d input, %d output, %d cache read and %d cache write tokens", a.Input, a.Output, a.CacheRead, a.CacheWrite)
}

// Brief gives Spent in a few characters, or "?" for a nil count.
func (a *Tokens) Brief() string {
	switch {
	case a == nil:
		return "?"
	case a.Spent() >= 1e6:
		return fmt.Sprintf("%.1fM", float64(a.Spent())/1e6)
	case a.Spent() >= 1e4:
		return fmt.Sprintf("%dk", a.Spent()/1e3)
	}
	return strconv.FormatInt(a.Spent(), 10)
}
