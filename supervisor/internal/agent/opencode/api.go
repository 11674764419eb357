package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"ciurma/internal/diag"
	"ciurma/internal/environ"
	"ciurma/internal/poll"
)

const (
	userVariable     = "OPENCODE_SERVER_USERNAME"
	passwordVariable = "OPENCODE_SERVER_PASSWORD"
	userName         = "opencode"
)

var errNotFound = errors.New("not found")

// A statusError is a response that reports a failure.
type statusError struct {
	request, status string
	body            []byte // its first bytes
}

func (e *statusError) Error() string { return fmt.Sprintf("%s: %s %s", e.request, e.status, e.body) }

// logIgnored is diag.Ignore without the body of a response, which may quote a prompt or the configuration.
func logIgnored(action string, err error) {
	if refused, ok := errors.AsType[*statusError](err); ok {
		err = &statusError{request: refused.request, status: refused.status}
	}
	diag.Ignore(action, err)
}

// A client talks to one OpenCode server.
type client struct {
	address  string // host:port
	password string
	http     http.Client
}

// newClient chooses the address and password of a server that is yet to be started.
func newClient() (*client, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("find a port for OpenCode: %w", err)
	}
	defer free.Close()
	// A transport of its own uses no proxy.
	transport := &http.Transport{DisableKeepAlives: true}
	return &client{address: free.Addr().String(), password: rand.Text(), http: http.Client{Transport: transport}}, nil
}

// flags and variables make OpenCode the server that c expects.
func (c *client) flags() []string {
	host, port, _ := net.SplitHostPort(c.address)
	return []string{"--hostname", host, "--port", port, "--mdns=false"}
}

func (c *client) variables(env []string) []string {
	return append(bypassProxy(env, c.address), userVariable+"="+userName, passwordVariable+"="+c.password)
}

// bypassProxy returns the variables that keep calls to one address from env's
// proxy, if it has one. OpenCode's screen calls its own server, with the password.
func bypassProxy(env []string, address string) []string {
	if len(environ.Only(env, "HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy")) == 0 {
		return nil
	}
	// Programs differ in which spelling they read first, so each keeps the list that it would have read.
	var variables []string
	for _, names := range [][2]string{{"NO_PROXY", "no_proxy"}, {"no_proxy", "NO_PROXY"}} {
		list := cmp.Or(environ.Get(env, names[0]), environ.Get(env, names[1]))
		if list != "*" { // which means every host only while it stands alone
			list = strings.TrimPrefix(list+","+address, ",")
		}
		variables = append(variables, names[0]+"="+list)
	}
	return variables
}

// awaitUp returns once the server answers. One that has only just opened its
// port may leave a request unanswered for ever, so each try is short.
func (c *client) awaitUp(ctx context.Context) error {
	const try, pause = 2 * time.Second, 100 * time.Millisecond
	var err error
	answers := func() bool {
		once, cancel := context.WithTimeout(ctx, try)
		defer cancel()
		err = c.get(once, "/global/health", nil)
		return err == nil
	}
	if poll.Until(ctx, pause, answers) != nil {
		return fmt.Errorf("its API does not answer: %w", err)
	}
	return nil
}

func (c *client) get(ctx context.Context, path string, reply any) error {
	return c.call(ctx, http.MethodGet, path, nil, reply)
}

func (c *client) post(ctx context.Context, path string, body any) error {
	return c.call(ctx, http.MethodPost, path, body, nil)
}

// call makes one request. Either of body and reply may be nil.
func (c *client) call(ctx context.Context, method, path string, body, reply any) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	answer, err := c.open(ctx, method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	if reply == nil {
		return nil
	}
	if err := json.NewDecoder(answer).Decode(reply); err != nil {
		return fmt.Errorf("%s %s: %w", method, path, err)
	}
	return nil
}

func (c *client) open(ctx context.Context, method, path string, body any) (io.ReadCloser, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.address+path, &content)
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(userName, c.password)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s %s: %w", method, path, errNotFound)
	}
	detail, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	return nil, &statusError{request: method + " " + path, status: response.Status, body: bytes.TrimSpace(detail)}
}

// listen hands each event of the server to handle, until the stream or handle fails.
func (c *client) listen(ctx context.Context, handle func(event) error) error {
	stream, err := c.open(ctx, http.MethodGet, "/event", nil)
	if err != nil {
		return err
	}
	defer stream.Close()
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return fmt.Errorf("read its events: %w", err)
		}
		data, found := bytes.CutPrefix(line, []byte("data:"))
		if !found {
			continue
		}
		var e event
		if err := json.Unmarshal(data, &e); err != nil {
			return fmt.Errorf("read its events: %w", err)
		}
		if err := handle(e); err != nil {
			return fmt.Errorf("its event %s: %w", e.Type, err)
		}
	}
}
