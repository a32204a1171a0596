package mcp_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const repo = "github.com/acme/api"

type arguments = map[string]any

// balance makes front a proxy that adds a token and sends each request to the next node.
func balance(t testing.TB, front *httptest.Server, token string, nodes ...*testserver.Node) string {
	var turn atomic.Int32
	front.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(nodes[int(turn.Add(1))%len(nodes)].URL, "http://")})
		r.Out.Host = "brainmod.example.com"
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}}
	front.Start()
	t.Cleanup(front.Close)
	return front.URL + "/mcp"
}

// A model calls tools through the SDK's client.
type model struct {
	*sdk.ClientSession
	t testing.TB
}

func connect(t testing.TB, person testserver.Person, nodes ...*testserver.Node) model {
	transport := &sdk.StreamableClientTransport{Endpoint: balance(t, httptest.NewUnstartedServer(nil), person.Token, nodes...)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	return model{session, t}
}

func (m model) call(tool string, in arguments, fails bool) string {
	m.t.Helper()
	result, err := m.CallTool(m.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: in})
	require.NoError(m.t, err)
	require.Nil(m.t, result.StructuredContent)
	answer := result.Content[0].(*sdk.TextContent).Text
	require.Equal(m.t, fails, result.IsError, answer)
	return answer
}

func (m model) does(tool string, in arguments) string {
	m.t.Helper()
	return m.call(tool, in, false)
}

func (m model) fails(tool string, in arguments) string {
	m.t.Helper()
	return m.call(tool, in, true)
}

func find(t testing.TB, pattern, in string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(in)
	require.NotNil(t, match, "%s in %s", pattern, in)
	return match[1]
}

// send makes a request with headers given as names and values.
func send(t testing.TB, method, address, body string, headers ...string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(answer)
}

func post(t testing.TB, node *testserver.Node, person testserver.Person, body string, headers ...string) (int, string) {
	return send(t, http.MethodPost, node.URL+"/mcp", body, append(headers,
		"Authorization", "Bearer "+person.Token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")...)
}
