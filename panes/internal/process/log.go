package process

import (
	"log/slog"
	"strings"
	"time"

	"ciurma/internal/diag"
)

// Omitted stands in the diagnostic log for text that must not be there.
const Omitted = "(omitted)"

// maxLogged bounds each text of a logged call, in bytes.
const maxLogged = 4 << 10

// Log records a finished call in the diagnostic log. The caller, who knows the
// program, has taken out of the request and the answer whatever is private.
func Log(program, request, answer string, err error, began time.Time) {
	if !diag.On() {
		return
	}
	attrs := []slog.Attr{slog.String("request", shorten(request)), slog.String("answer", shorten(answer))}
	if err != nil {
		attrs = append(attrs, slog.String("error", shorten(err.Error())))
	}
	diag.Log(program, append(attrs, slog.Duration("took", time.Since(began)))...)
}

func shorten(text string) string {
	text = strings.TrimSpace(text)
	if len(text) <= maxLogged {
		return text
	}
	return strings.ToValidUTF8(text[:maxLogged], "") + "…"
}
