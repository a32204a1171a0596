package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
)

// No token counts with Slack, which is off here. Its verbs have a table of their own, in package slack.
func init() {
	addRoleRows(map[string]roleRow{
		"GET /slack/manifest.json": {want: anyone},
		"POST /slack/command":      {body: "text=recent", want: statuses{404, 404, 404, 404, 404, 404, 404, 404, 404}},
		"POST /v1/captures":        {body: reportBody, want: membersWrite},
		"POST /v1/captures/settle": {body: settleBody, want: statuses{401, 404, 404, 404, 404, 401, 404, 403, 404}},
	})
}

const (
	reportBody = `{"repo":"$REPO","team":"$TEAM","pull":1,"issue":2,"proposals":[{"repo":"","text":"a canary"}]}`
	settleBody = `{"repo":"$REPO","team":"$TEAM","issue":2,"approve":true}`
)

func TestProposalsThatWaitAgainstEveryRole(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	s := newScene(t, node)
	status, answer := s.ask(t, node, "author", http.MethodPost, "/v1/captures", reportBody)
	require.Equal(t, http.StatusOK, status, answer)
	for i, role := range roleNames {
		status, answer := s.ask(t, node, role, http.MethodPost, "/v1/captures/settle", settleBody)
		assert.Equal(t, membersWrite[i], status, "%s: %s", role, answer)
	}
}
