package statefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge marks a file that is over its reader's limit.
var ErrTooLarge = errors.New("too large")

// Read returns the text of the regular file at path: ReadRaw, then Text.
func Read(path string, limit int64) ([]byte, error) {
	raw, err := ReadRaw(path, limit)
	if err != nil {
		return nil, err
	}
	return Text(raw), nil
}

// ReadRaw returns the bytes of the regular file at path. It refuses a file of
// more than limit bytes without reading it, and never waits on a FIFO or a device.
func ReadRaw(path string, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > limit:
		return nil, tooLarge(path, limit)
	}

	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	}
	if int64(content.Len()) > limit {
		return nil, tooLarge(path, limit)
	}
	return content.Bytes(), nil
}

// Text drops a byte order mark from raw, and turns UTF-16 that has one into UTF-8.
func Text(raw []byte) []byte {
	if len(raw) == 0 || raw[0] < 0xEF { // No byte order mark starts below 0xEF, so skip the copy.
		return raw
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return raw
	}
	return text
}

func tooLarge(path string, limit int64) error {
	return fmt.Errorf("%s is %w: the limit is %s", path, ErrTooLarge, formatSize(limit))
}

func formatSize(n int64) string {
	switch {
	case n > 0 && n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n > 0 && n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
