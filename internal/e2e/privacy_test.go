package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/agent"
)

// wiretap is a proxy that records all that machines send to the server. It ends
// each WebSocket itself, since a client's frames are masked on the wire.
type wiretap struct {
	server *url.URL
	mu     sync.Mutex
	heard  strings.Builder
}

func (w *wiretap) record(data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(&w.heard, "%s\n", data)
}

func (w *wiretap) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.heard.String()
}

func (w *wiretap) ServeHTTP(response http.ResponseWriter, r *http.Request) {
	request, _ := httputil.DumpRequest(r, true)
	w.record(request)
	if r.Header.Get("Upgrade") == "" {
		httputil.NewSingleHostReverseProxy(w.server).ServeHTTP(response, r)
		return
	}
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": r.Header["Authorization"]}}
	up, _, err := websocket.Dial(r.Context(), w.server.String()+r.RequestURI, options) //nolint:bodyclose // Dial closes it
	if err != nil {
		http.Error(response, err.Error(), http.StatusBadGateway)
		return
	}
	defer up.CloseNow() //nolint:errcheck // it may be closed already
	down, err := websocket.Accept(response, r, nil)
	if err != nil {
		return
	}
	go relay(r.Context(), up, down, func([]byte) {})
	relay(r.Context(), down, up, w.record)
}

func relay(ctx context.Context, from, to *websocket.Conn, record func([]byte)) {
	defer to.CloseNow() //nolint:errcheck // it may be closed already
	for {
		kind, frame, err := from.Read(ctx)
		if err != nil {
			return
		}
		record(frame)
		if to.Write(ctx, kind, frame) != nil {
			return
		}
	}
}

func TestTheServerHearsNoPathPromptContentOrCredential(t *testing.T) {
	s := startServer(t)
	target, err := url.Parse(s.url)
	require.NoError(t, err)
	tap := &wiretap{server: target}
	proxy := httptest.NewServer(tap)
	t.Cleanup(proxy.Close)
	s.url = proxy.URL

	ana := s.person("ana").clone("https://zebra-user:zebra-password@github.com/acme/api.git", "fix-rounding")
	ana.brainmod("note", "Totals are rounded in cents")
	panel := ana.claude("--allowedTools", "Bash").SDK()
	panel.Prompt("Round the zebra-prompt totals",
		agent.Write(ana.path("zebra-folder/zebra-file.ts"), "zebra-content"),
		agent.Read(ana.path("zebra-folder/zebra-file.ts")),
		agent.Bash("echo zebra-command > zebra-output.txt"),
		agent.Step{Text: "zebra-reply"})
	panel.Idle()
	require.True(t, ana.has("zebra-output.txt"))
	// A server that has forgotten everything is sent all that the daemon ever sends of a session.
	s.Kill()
	s.Start(t)
	testenv.Eventually(t, func(t require.TestingT) {
		require.Regexp(t, `(?s)"claim".*"hello".*"hash"`, tap.String())
	})
	assert.NotContains(t, tap.String(), "zebra")
	assert.NotContains(t, tap.String(), ana.Dir)

	// Sharing sends the paths, and nothing more.
	ana.brainmod("share-files", "on")
	testenv.Eventually(t, func(t require.TestingT) { require.Contains(t, tap.String(), "zebra-folder/zebra-file.ts") })
	panel.Close()
	assert.NotRegexp(t, "zebra-(user|password|prompt|content|command|reply)", tap.String())
	assert.NotContains(t, tap.String(), ana.Dir)
}
