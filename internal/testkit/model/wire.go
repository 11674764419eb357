package model

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

type object = map[string]any

func newID(prefix string) string { return prefix + rand.Text() }

// encode panics, as only a script's own Args can fail to be JSON.
func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Errorf("model: a script's arguments are not JSON: %w", err))
	}
	return string(data)
}

// String returns the arguments as a JSON object, even if they are nil.
func (a Args) String() string {
	if a == nil {
		return "{}"
	}
	return encode(a)
}

func writeJSON(w http.ResponseWriter, status int, v object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, encode(v))
}

// writeEvents sends server-sent events, each named by its "type" if it has one.
func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}
