package typed_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/typed"
)

func TestDuration(t *testing.T) {
	for want, texts := range map[time.Duration][]string{
		0:                      {"0", "0s"},
		500 * time.Millisecond: {"0.5", ".5", "500ms", "500 MS"},
		30 * time.Second:       {"30", " 30 ", "30s", "30S", "30 sec", "30 seconds"},
		90 * time.Minute:       {"1h30m", "1h 30m", "1.5h", "90M", "90min", "1 hour 30 minutes"},
		48 * time.Hour:         {"2d", "2 days"},
	} {
		for _, text := range texts {
			got, err := typed.Duration(text)
			assert.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", " ", ".", "soon", "-30", "1h30", "1:30", "1,5h", "1.2.3", "3 weeks", "NaN", "999999999d"} {
		_, err := typed.Duration(text)
		assert.ErrorContains(t, err, "such as 30", text)
	}
}

func TestCount(t *testing.T) {
	for want, texts := range map[int64][]string{
		0:         {"0", "0k"},
		1100:      {"1.1k", "1,100"},
		500_000:   {"500k", "500K", "0.5M", "500 k", " 500000 ", "0500000"},
		2_000_000: {"2000000", "2M", "2m", "2e6", "2000000.0", "2,000,000", "2_000_000", "2 000 000", "2.000.000", "2,000k"},
		1 << 60:   {"18446744073709551615", "9e99"},
	} {
		for _, text := range texts {
			got, err := typed.Count(text)
			assert.NoError(t, err, text)
			assert.Equal(t, want, got, text)
		}
	}
	for _, text := range []string{"", "lots", "-1", "1.5", "2.000", "1,5M", "1,500M", "20,00", "2MB", "0.0001k", "inf"} {
		_, err := typed.Count(text)
		assert.ErrorContains(t, err, "such as 500000", text)
	}
}

func TestTaskIDs(t *testing.T) {
	assert.Equal(t, []string{"1", "2", "30", "4", "0"}, typed.TaskIDs("#1, 2", " 030;#04 ", "00,"))
	assert.Equal(t, []string{"#", "##1", "1a", "-1"}, typed.TaskIDs("# ##1 1a -1"), "what is no id is left for the refusal to quote")
	assert.Equal(t, []string{}, typed.TaskIDs(""))
}

func TestChoice(t *testing.T) {
	for _, text := range []string{"in-process", "In-Process", "in_process", "inProcess", " in process "} {
		assert.Equal(t, "in-process", typed.Choice(text, "tmux", "in-process"))
	}
	assert.Equal(t, "In", typed.Choice("In", "tmux", "in-process"))
}
