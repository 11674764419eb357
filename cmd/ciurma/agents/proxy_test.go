//go:build agents

package agents_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"ciurma/internal/team"
	"ciurma/internal/testkit"
)

func TestAProxyGetsTheCallsToTheModelAndNoneOfTheTeams(t *testing.T) {
	t.Parallel()
	c := newCrew(t, (*testkit.World).InstallClaude, (*testkit.World).InstallCodex, (*testkit.World).InstallOpenCode)
	var mu sync.Mutex
	var passed, loopback []string
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: &http.Transport{}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		toModel := "http://"+r.Host == c.model.URL && r.Method != http.MethodConnect
		mu.Lock()
		if host := (&url.URL{Host: r.Host}).Hostname(); toModel {
			passed = append(passed, r.URL.Path)
		} else if host == "127.0.0.1" || host == "localhost" {
			loopback = append(loopback, r.Method+" "+r.RequestURI)
		}
		mu.Unlock()
		if toModel {
			forward.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusBadGateway)
	}))
	t.Cleanup(proxy.Close)
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "ALL_PROXY"} {
		c.Setenv(name, proxy.URL)
	}

	c.start()
	for _, agent := range []string{"claude", "codex", "opencode"} {
		c.Must("spawn", agent, "--agent", agent, "--prompt", "hello")
		c.model.Await(agent, "hello")
		c.await(agent, team.Idle)
	}
	mu.Lock()
	defer mu.Unlock()
	assert.Empty(t, loopback)
	assert.Subset(t, passed, []string{"/v1/messages", "/v1/responses", "/v1/chat/completions"})
}
