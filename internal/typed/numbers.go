package typed

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	errDuration = errors.New("give a time such as 30, 30s, 10m or 1h30m")
	errCount    = errors.New("give a whole number such as 500000, 500k or 2M")
)

// Duration reads "1h30m", "2 hours", "1d", or a number of seconds.
func Duration(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	text = strings.ToLower(strings.TrimSpace(text))
	if strings.Trim(text, "0123456789.") == "" {
		text += "s"
	}
	part := regexp.MustCompile(`(\d*\.?\d+)\s*([a-z]+)\s*`)
	if part.ReplaceAllString(text, "") != "" {
		return 0, errDuration
	}
	var total float64
	for _, match := range part.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseFloat(match[1], 64) // too many digits give infinity
		unit := timeUnit(match[2])
		if total += n * float64(unit); unit == 0 || total >= math.MaxInt64 {
			return 0, errDuration
		}
	}
	return time.Duration(math.Round(total)), nil
}

func timeUnit(word string) time.Duration {
	switch word {
	case "ms":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return 24 * time.Hour
	}
	return 0
}

// Count reads "2000000", "2,000,000", "2e6", "2M", "1.5m" or "500k". A count too large for any use is cut to 2⁶⁰.
func Count(text string) (int64, error) {
	const most = 1 << 60
	for _, base := range []int{10, 0} { // 0 takes 0x10 and 1_0, but alone would take 010 for 8
		if n, err := strconv.ParseUint(text, base, 64); err == nil {
			return int64(min(n, most)), nil
		}
	}
	text = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), ".0")
	// A single dot, as in 2.000, groups digits in some countries and not in others.
	if regexp.MustCompile(`^[1-9]\d{0,2}(([,_' ]\d{3})+ ?k?|(\.\d{3}){2,})$`).MatchString(text) {
		text = strings.NewReplacer(",", "", "_", "", "'", "", " ", "", ".", "").Replace(text)
	}
	match := regexp.MustCompile(`^(\d+|\d*\.\d+) ?(k|m|b|e\+?\d{1,2})?$`).FindStringSubmatch(text)
	if match == nil || match[2] == "" && strings.Contains(text, ".") {
		return 0, errCount
	}
	n, _ := strconv.ParseFloat(match[1]+strings.NewReplacer("k", "e3", "m", "e6", "b", "e9").Replace(match[2]), 64)
	if n != math.Trunc(n) {
		return 0, errCount
	}
	return int64(min(n, most)), nil
}
