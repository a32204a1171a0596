package web_test

import (
	"encoding/json"
	"html"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
)

// Package mcp's tests run the page's commands.
func TestConnectFillsInANewTokenOnce(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := node.Person("alice")
	team := node.Team("core", alice)
	visitor := signedIn(t, node, alice)

	page := visitor.post("/connect", "token_name", "MCP", "team", team.ID, "read_only", "on")
	token := page.find(t, `<code>export BRAINMOD_MCP_TOKEN=&#39;([^&]+)`)
	actor, err := node.Accounts.Authenticate(t.Context(), token)
	require.NoError(t, err)
	assert.Equal(t, []any{"alice", team.ID, true}, []any{actor.Login, actor.Team, actor.ReadOnly})
	assert.NotContains(t, visitor.get("/connect").html, token)
	assert.Equal(t, 422, visitor.post("/connect", "token_name", " ").status)

	var cursor struct {
		MCPServers map[string]struct{ URL string }
	}
	require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(page.find(t, `<code>(\{[^<]*)`))), &cursor))
	assert.Equal(t, node.URL+"/mcp", cursor.MCPServers["brain"].URL)
}
