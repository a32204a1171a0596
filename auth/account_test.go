package auth_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestAnAccountIsExportedAndThenDeletedWithAllThatIsItsOwn(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node, ctx := testserver.Start(t, stores), t.Context()
		alice, bob := node.Person("alice"), node.Person("bob")
		node.Team("solo", alice)
		core := node.Team("core", alice, bob)
		invite, err := alice.Invite(ctx, core.ID)
		require.NoError(t, err)
		_, err = bob.Invite(ctx, core.ID)
		require.NoError(t, err)
		for _, note := range []wire.NewNote{{Text: "for myself"}, {Text: "for the team", Team: core.ID}} {
			note.Repo = "acme/api"
			_, err = node.Notes.Save(ctx, alice.Actor, note)
			require.NoError(t, err)
		}
		for _, person := range []testserver.Person{alice, bob} {
			_, err = person.Send(ctx, wire.NewMessage{To: "all", Text: "from " + person.Actor.Login})
			require.NoError(t, err)
		}
		require.NoError(t, node.Presence.Put(ctx, alice.Actor, "s", wire.Heartbeat{}))
		watching := bob.Connect(t)

		testserver.Refused(t, alice.DeleteAccount(ctx, "bob"), 422, "confirm")
		testserver.Refused(t, alice.DeleteAccount(ctx, "alice"), 409, "last owner of core")
		export, err := alice.Export(ctx)
		require.NoError(t, err)
		assert.Equal(t, []int{1, 2, 1, 1, 1, 2, 1}, []int{
			len(export.Tokens), len(export.Teams), len(export.Invites), len(export.Sent), len(export.Received), len(export.Notes), len(export.Sessions),
		}, "a refused deletion changes nothing")
		encoded, err := json.Marshal(export)
		require.NoError(t, err)
		assert.NotContains(t, string(encoded), alice.Token)
		require.Len(t, watching.Roster(), 1)

		require.NoError(t, alice.SetRole(ctx, core.ID, "bob", wire.RoleOwner))
		require.NoError(t, alice.DeleteAccount(ctx, "alice"))
		_, err = alice.Me(ctx)
		testserver.Refused(t, err, 401, "token")
		watching.Sees(map[string]testserver.Seen{})
		inbox, err := bob.Inbox(ctx, false)
		require.NoError(t, err)
		assert.Empty(t, inbox)
		kept, err := node.Notes.List(ctx, bob.Actor, wire.NotePage{})
		require.NoError(t, err)
		require.Len(t, kept.Notes, 1)
		assert.Empty(t, kept.Notes[0].Author)

		namesake := node.Person("alice")
		_, err = namesake.Join(ctx, invite.Code)
		testserver.Refused(t, err, 404, "revoked")
		export, err = namesake.Export(ctx)
		require.NoError(t, err)
		assert.Empty(t, export.Notes)
		assert.Empty(t, export.Teams)
	})
}
