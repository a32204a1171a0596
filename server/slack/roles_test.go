package slack_test

import (
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/server/slack"
)

// Everything of the team's on its repo says "canary", and what no channel may see says "hidden".
func TestEveryVerbAgainstEveryChannel(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t, testenv.Embedded(t)), t.Context()
	owner, member, left, disabled, deleted := w.Person("ada"), w.Person("member"), w.Person("left"), w.Person("disabled"), w.Person("deleted")
	team, other := w.Team("canary", owner, member, left, disabled, deleted), w.Team("other", owner)
	for _, login := range []string{"left", "disabled", "deleted"} {
		require.NoError(t, w.Teams.SetRole(ctx, owner.Actor, team.ID, login, wire.RoleOwner))
		w.link("T1/"+login, "acme/api", w.Person(login), team)
	}
	w.link("T1/unlinked", "acme/api", owner, team)
	ended, _, err := w.Channels().Admit(ctx, "T1/unlinked")
	require.NoError(t, err)
	require.NoError(t, w.Channels().Unlink(ctx, owner.Actor, team.ID, ended.ID))
	require.NoError(t, w.Teams.Leave(ctx, left.Actor, team.ID))
	require.NoError(t, w.Accounts.SetDisabled(ctx, "disabled", true))
	require.NoError(t, w.Account().Delete(ctx, deleted.Actor, "deleted"))
	w.ask("T1/asked", "acme/api")
	w.link("T1/linked", "acme/api", owner, team)
	w.link("T1/other-team", "acme/api", owner, other)

	w.save(member, wire.NewNote{Text: "the canary sings", Repo: "acme/api", Team: team.ID})
	w.save(member, wire.NewNote{Text: "hidden in another repo, it sings", Repo: "acme/web", Team: team.ID})
	w.save(owner, wire.NewNote{Text: "hidden and personal, it sings", Repo: "acme/api"})
	for id, repo := range map[string]wire.Repo{
		"here":  {Key: repokey.Key("github.com/acme/api"), Branch: "canary"},
		"there": {Key: repokey.Key("github.com/acme/web"), Branch: "hidden"},
	} {
		require.NoError(t, w.Presence.Put(ctx, member.Actor, id, wire.Heartbeat{Machine: "hidden", Path: "hidden.go", Repo: repo}))
	}

	const refused = "; type /brain link OWNER/REPO"
	table := map[string]struct{ words, linked, otherTeam, outside string }{
		"remember": {"a new note", "for team canary", "for team other", refused},
		"recall":   {"sings", "the canary sings", "No note about acme/api", refused},
		"recent":   {"", "the canary sings", "•", refused},
		"who":      {"", "member · canary", "No agent", refused},
		"status":   {"", "acme/api for team canary", "for team other", refused},
		"unlink":   {"", "/teams/" + team.ID + "#slack", "/teams/" + other.ID, refused},
		"link":     {"acme/web", "/slack/link/", "/slack/link/", "/slack/link/"},
		"help":     {"", "/brain recall WORDS", "/brain recall WORDS", "/brain recall WORDS"},
	}
	require.ElementsMatch(t, slack.Verbs(), slices.Collect(maps.Keys(table)), "every verb needs a row")
	for _, verb := range slack.Verbs() {
		row := table[verb]
		line := verb + " " + row.words
		wants := map[string]string{"T1/linked": row.linked, "T1/other-team": row.otherTeam}
		for _, channel := range []string{"T1/never", "T1/asked", "T1/unlinked", "T1/left", "T1/disabled", "T1/deleted", "T2/linked"} {
			wants[channel] = row.outside
		}
		for channel, want := range wants {
			said := w.say(channel, line)
			assert.Contains(t, said, want, "%s in %s", verb, channel)
			assert.NotContains(t, said, "hidden", "%s in %s", verb, channel)
			if channel != "T1/linked" {
				assert.NotContains(t, said, "canary", "%s in %s", verb, channel)
			}
		}

		body := payload("T1/linked", line+" unsigned")
		for name, header := range map[string]http.Header{
			"no signature":     {},
			"an owner's token": {"Authorization": {"Bearer " + owner.Token}},
			"another secret":   sign("another", body, time.Now()),
			"another body":     sign(signingSecret, body+"&a=b", time.Now()),
			"an old request":   sign(signingSecret, body, time.Now().Add(-6*time.Minute)),
			"a future request": sign(signingSecret, body, time.Now().Add(time.Hour)),
		} {
			status, _ := w.post(body, header)
			assert.Equal(t, http.StatusUnauthorized, status, "%s with %s", verb, name)
		}
	}
	assert.Len(t, w.notes(owner, team.ID), 3, "only the linked channel saved one")
	assert.Contains(t, w.say("T1/linked", "status"), "acme/api", "link and unlink change nothing by themselves")
}
