package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes/channels"
)

func askToLink(t testing.TB, node *testserver.Node, slackID string) (code string) {
	t.Helper()
	code, err := node.Channels().Ask(t.Context(), channels.Request{SlackID: slackID, Name: "backend", WorkspaceName: "<b>acme</b>", AskedBy: "grace", Repo: "acme/web"})
	require.NoError(t, err)
	return code
}

func linkChannel(t testing.TB, node *testserver.Node, owner testserver.Person, team wire.Team, slackID string) wire.Channel {
	t.Helper()
	_, err := node.Channels().Link(t.Context(), owner.Actor, askToLink(t, node, slackID), team.ID)
	require.NoError(t, err)
	channel, _, err := node.Channels().Admit(t.Context(), slackID)
	require.NoError(t, err)
	return channel
}

func reportMerge(t testing.TB, node *testserver.Node, by testserver.Person, team wire.Team) wire.Capture {
	t.Helper()
	capture, err := node.Captures().Report(t.Context(), by.Actor, wire.Merge{Repo: "acme/api", Team: team.ID, Pull: 7, Proposals: []wire.NewNote{{Text: "A proposal"}}})
	require.NoError(t, err)
	return capture
}

func TestAnOwnerLinksAChannelAndPausesCaptureAndMembersSeeBoth(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	ada, lin := node.Person("ada"), node.Person("lin")
	team := node.Team("core", ada, lin)
	owner, member, stranger := signedIn(t, node, ada), signedIn(t, node, lin), signedIn(t, node, node.Person("sam"))
	teamPage, link := "/teams/"+team.ID, "/slack/link/"+askToLink(t, node, "T1/C1")
	capture := reportMerge(t, node, lin, team)

	assert.Contains(t, member.get(link).text(), "Only an owner")
	assert.Contains(t, owner.get(link).text(), "Channel #backend Workspace <b>acme</b> Asked by grace Repo acme/web")
	linked := owner.submit(link, "team", team.ID)
	assert.Contains(t, linked.text(), "#backend in <b>acme</b> acme/web · linked by @ada")
	assert.Equal(t, http.StatusNotFound, owner.get(link).status)
	activity := member.get("/notes/activity").text()
	assert.Contains(t, activity, "acme/api 0 notes capture on, 1 waiting no Slack channel")
	assert.Contains(t, activity, "acme/web 0 notes no capture Slack #backend")
	assert.NotContains(t, stranger.get("/notes/activity").text(), "acme")
	assert.NotContains(t, member.get(teamPage).html, "/unlink")
	assert.NotContains(t, owner.get("/teams/"+node.Team("other", ada).ID).text(), "acme")

	assert.Contains(t, owner.submit(teamPage+"/capture", "repo", capture.Repo, "paused", "yes").text(), "Resume")
	assert.Equal(t, wire.CapturePaused, reportMerge(t, node, lin, team).State)
	assert.Contains(t, member.get("/notes/activity").text(), "capture paused")
	owner.submit(teamPage+"/capture", "repo", capture.Repo, "paused", "no")
	assert.Equal(t, wire.CaptureWaiting, reportMerge(t, node, lin, team).State)
	assert.NotContains(t, owner.submit(linked.find(t, `action="([^"]*/unlink)"`)).text(), "#backend")
}
