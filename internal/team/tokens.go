package team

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
