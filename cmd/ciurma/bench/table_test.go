//go:build bench && linux

package bench_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A series is the samples of one measure. One that never came is infinite.
type series []float64

var never = math.Inf(1)

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (s *series) add(d time.Duration) { *s = append(*s, milliseconds(d)) }

// percentile goes by nearest rank, so its answer is one of the samples.
func (s series) percentile(p int) float64 {
	return slices.Sorted(slices.Values(s))[(p*len(s)+99)/100-1]
}

func (s series) median() float64 { return s.percentile(50) }

// A row sets a measure beside its reference, if it has one, and its target.
type row struct {
	measure, unit string
	ours          series
	reference     string
	theirs        series
	target        target
}

// A target is judged on medians.
type target struct {
	text string
	met  func(row) bool
}

func atMost(limit float64) target {
	return target{fmt.Sprintf("≤ %g", limit), func(r row) bool { return r.ours.median() <= limit }}
}

func under(limit float64) target {
	return target{fmt.Sprintf("< %g", limit), func(r row) bool { return r.ours.median() < limit }}
}

func atMostTimes(limit float64) target {
	return target{fmt.Sprintf("≤ %g×", limit), func(r row) bool { return r.ratio() <= limit }}
}

func atLeastTimes(limit float64) target {
	return target{fmt.Sprintf("≥ %g×", limit), func(r row) bool { return r.ratio() >= limit }}
}

func atMostMore(limit float64) target {
	return target{fmt.Sprintf("≤ %g more", limit), func(r row) bool { return r.ours.median()-r.theirs.median() <= limit }}
}

func (r row) ratio() float64 { return r.ours.median() / r.theirs.median() }

func (r row) cells() []string {
	theirs, ratio, result := "", "", "**MISSED**"
	if r.theirs != nil {
		theirs = figure(r.theirs.median()) + " / " + figure(r.theirs.percentile(95))
		if r.ratio() > 0 {
			ratio = fmt.Sprintf("%.2f×", r.ratio())
		}
	}
	if r.target.met(r) {
		result = "met"
	}
	return []string{
		r.measure, r.unit, strconv.Itoa(len(r.ours)), figure(r.ours.median()), figure(r.ours.percentile(95)),
		r.reference, theirs, ratio, r.target.text, result,
	}
}

func figure(x float64) string {
	switch {
	case x == never:
		return "none"
	case x >= 100:
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

type table []row

// String renders the table as Markdown.
func (t table) String() string {
	var text strings.Builder
	text.WriteString("| measure | unit | n | p50 | p95 | reference | its p50 / p95 | ratio | target | result |\n")
	text.WriteString("|---|---|--:|--:|--:|---|--:|--:|---|---|\n")
	for _, r := range t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(r.cells(), " | "))
	}
	return text.String()
}
