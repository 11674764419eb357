package inbox

import (
	"errors"
	"fmt"
)

// MaxText is the most bytes of text that Send accepts in one message.
const MaxText = 256 << 10

const (
	maxMessages = 5000
	maxBytes    = 16 << 20
	// readLimit leaves room to drain an inbox that another program overfilled.
	readLimit = 2 * maxBytes
)

var (
	// ErrTooLarge is Send's refusal of a text longer than MaxText.
	ErrTooLarge = errors.New("message is too large")
	// ErrFull is Send's refusal to go past 5,000 waiting messages or 16 MiB.
	ErrFull = errors.New("inbox is full")
)

func checkTexts(msgs []Message) error {
	for _, m := range msgs {
		if len(m.Text) > MaxText {
			return fmt.Errorf("%w: the limit is %d KiB; put the text in a file and send its path", ErrTooLarge, MaxText>>10)
		}
	}
	return nil
}

func checkRoom(messages, size int) error {
	switch {
	case messages > maxMessages:
		return fmt.Errorf("%w: the limit is 5,000 undelivered messages; wait until some are read", ErrFull)
	case size > maxBytes:
		return fmt.Errorf("%w: the limit is %d MiB of undelivered messages; wait until some are read", ErrFull, maxBytes>>20)
	}
	return nil
}
