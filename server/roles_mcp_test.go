package server_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func init() {
	addRoleRows(map[string]roleRow{
		// The table sends a form, which /mcp refuses once it has admitted the caller. Its tools have the table below.
		"POST /mcp":                  {want: statuses{401, 415, 415, 415, 415, 401, 415, 415, 415}},
		"GET /mcp":                   {want: statuses{401, 405, 405, 405, 405, 401, 405, 405, 405}},
		"DELETE /mcp":                {want: statuses{401, 405, 405, 405, 405, 401, 405, 405, 405}},
		"GET /install.sh":            {want: anyone},
		"GET /install/manifest.json": {want: anyone},
	})
}

type mcpResult struct {
	IsError bool
	Tools   []struct{ Name string }
}

func (s scene) askMCP(t *testing.T, node *testserver.Node, role, method, params string) (int, mcpResult, string) {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, strings.NewReplacer(s.values...).Replace(params))
	request, response := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if role != "anonymous" {
		request.Header.Set("Authorization", "Bearer "+s.tokens[role])
	}
	node.ServeHTTP(response, request)
	var answer struct{ Result *mcpResult }
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer))
	if response.Code != http.StatusOK {
		return response.Code, mcpResult{}, response.Body.String()
	}
	require.NotNil(t, answer.Result, response.Body.String())
	return response.Code, *answer.Result, response.Body.String()
}

func TestEveryToolAgainstEveryRole(t *testing.T) {
	t.Parallel()
	// A letter for each role: Unauthorised, Refused, Done, or done and Shown the team's text.
	const (
		anyoneAsks    = "UDDDDUDDD"
		membersSee    = "UDDSSUSSD"
		membersGet    = "URRSSUSSR"
		membersChange = "URRSSUSRR"
	)
	table := map[string]map[string]string{
		"save_note": {
			`{"repo":"$REPO","text":"mine"}`:                "UDDDDUDRD",
			`{"repo":"$REPO","text":"ours","team":"$TEAM"}`: membersChange,
		},
		"search_notes":        {`{"repo":"$REPO","query":"sings"}`: membersSee, `{"repo":"*","query":"sings","team":"$TEAM"}`: membersGet},
		"recent_notes":        {`{"repo":"*"}`: membersSee, `{"repo":"$REPO","team":"$TEAM"}`: membersGet},
		"verify_note":         {`{"id":"$NOTE"}`: membersChange},
		"mark_stale":          {`{"id":"$NOTE","reason":"old"}`: membersChange},
		"promote_to_docs":     {`{"id":"$NOTE"}`: membersGet, `{"id":"$NOTE","url":"https://example.com/1"}`: membersChange},
		"get_client_commands": {`{}`: anyoneAsks},
		"who_is_working":      {`{}`: membersSee, `{"team":"$TEAM"}`: membersGet},
		"check_files":         {`{"repo":"acme/api","files":["a.go"]}`: membersSee},
		"send_message":        {`{"to":"@$AUTHOR","text":"hello"}`: "URRDDUDRR"},
	}
	node := testserver.Start(t, testenv.Embedded(t))
	s := newScene(t, node)
	author, url := node.Person(s.values[slices.Index(s.values, "$AUTHOR")+1]), "github.com/acme/api"
	_, err := node.Holds.Claim(t.Context(), author.Actor, wire.Claim{Session: "authors", Repo: repokey.Key(url), Files: []string{repokey.FileHash(url, "a.go")}})
	require.NoError(t, err)

	_, listed, _ := s.askMCP(t, node, "owner", "tools/list", "{}")
	var tools []string
	for _, tool := range listed.Tools {
		tools = append(tools, tool.Name)
	}
	require.ElementsMatch(t, tools, slices.Collect(maps.Keys(table)), "every tool needs a row")

	for _, tool := range tools {
		for arguments, want := range table[tool] {
			var got strings.Builder
			for _, role := range roleNames {
				status, result, answer := s.askMCP(t, node, role, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
				switch {
				case strings.Contains(answer, canary):
					got.WriteString("S")
				case status == http.StatusUnauthorized:
					got.WriteString("U")
				case status != http.StatusOK:
					got.WriteString("?")
				case result.IsError:
					got.WriteString("R")
				default:
					got.WriteString("D")
				}
			}
			assert.Equal(t, want, got.String(), "%s %s as %v", tool, arguments, roleNames)
		}
	}
}
