package opencode

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAConversationThatTheUserNamesMustBeOfTheFolder(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("/session/ses_1", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"id": "ses_1", "directory": "/ship"}`)
	})
	routes.HandleFunc("/session/typo", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	server := httptest.NewServer(routes)
	defer server.Close()
	api := &client{address: server.Listener.Addr().String()}

	assert.NoError(t, api.checkConversation(t.Context(), "ses_1", "/ship"))
	assert.ErrorContains(t, api.checkConversation(t.Context(), "ses_1", "/dock"), "only in /ship")
	for _, id := range []string{"ses_2", "typo"} {
		assert.ErrorContains(t, api.checkConversation(t.Context(), id, "/ship"), "has no conversation")
	}
}
