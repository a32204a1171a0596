package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/server"
)

func TestAProxysHeaderCountsOnlyWhenTheOperatorNamesIt(t *testing.T) {
	t.Parallel()
	// Each address has one request, so a 429 means that it has been seen before.
	seen := func(node *testserver.Node, lines ...string) bool {
		request, err := http.NewRequest(http.MethodGet, node.URL+"/v1/me", nil)
		require.NoError(t, err)
		request.Header["X-Forwarded-For"] = lines
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode == http.StatusTooManyRequests
	}
	start := func(header string) *testserver.Node {
		return testserver.Start(t, testenv.Embedded(t), func(c *server.Config) { c.ProxyHeader, c.Limits.Address = header, 1 })
	}

	direct := start("")
	assert.False(t, seen(direct, "192.0.2.1"))
	assert.True(t, seen(direct, "192.0.2.2"))

	proxied := start("x-forwarded-for")
	assert.False(t, seen(proxied, "192.0.2.1"))
	assert.False(t, seen(proxied, "192.0.2.2"))
	assert.True(t, seen(proxied, "192.0.2.3, 192.0.2.1"), "the caller wrote the first address")
	assert.True(t, seen(proxied, "192.0.2.3", "192.0.2.1:5000"), "the caller wrote the first line")
	assert.False(t, seen(proxied))
	assert.True(t, seen(proxied, "unknown"), "it counts against the proxy")
}
