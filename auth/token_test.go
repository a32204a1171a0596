package auth_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestATokenLastsWhileItIsUsedAndEndsAfter90IdleDays(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node, ctx := testserver.Start(t, stores), t.Context()
		used, idle := node.Person("alice"), node.Person("alice")
		node.Clock.Advance(auth.TokenLife - time.Second)
		tokens, err := used.Tokens(ctx)
		require.NoError(t, err)
		assert.Len(t, tokens, 2)

		node.Clock.Advance(time.Second)
		_, err = idle.Me(ctx)
		testserver.Refused(t, err, 401, "expired")
		require.NoError(t, node.Accounts.Sweep(ctx))
		tokens, err = used.Tokens(ctx)
		require.NoError(t, err)
		require.Len(t, tokens, 1)
		assert.True(t, tokens[0].Current)
	})
}

func TestRevokingAndDisablingCloseSocketsOnAnotherNode(t *testing.T) {
	t.Parallel()
	node, ctx := testserver.Start(t, testenv.Production(t)), t.Context()
	peer := node.Peer()
	laptop, desktop := node.Person("alice"), node.Person("alice")
	laptopSocket, desktopSocket := laptop.On(peer).Connect(t), desktop.On(peer).Connect(t)

	require.NoError(t, desktop.RevokeToken(ctx, strings.ToUpper(laptop.Actor.Token[:16])))
	assert.EqualValues(t, wire.CloseRevoked, laptopSocket.Closed())
	_, err := desktop.On(peer).Me(ctx)
	require.NoError(t, err)

	link, err := node.Accounts.Link(ctx, "alice")
	require.NoError(t, err)
	require.NoError(t, node.Accounts.SetDisabled(ctx, "@Alice", true))
	assert.EqualValues(t, wire.CloseRevoked, desktopSocket.Closed())
	_, err = node.Accounts.Issue(ctx, desktop.Actor, auth.Machine, "")
	testserver.Refused(t, err, 403, "disabled")
	_, err = node.Accounts.Link(ctx, "alice")
	testserver.Refused(t, err, 403, "disabled")

	require.NoError(t, node.Accounts.SetDisabled(ctx, "alice", false))
	_, err = desktop.Me(ctx)
	testserver.Refused(t, err, 401, "revoked")
	_, err = node.Accounts.RedeemLink(ctx, link, "")
	testserver.Refused(t, err, 404, "sign-in link")
	_, err = node.Person("alice").Me(ctx)
	require.NoError(t, err)
}

func TestAnAPITokenMakesNoTokenAndRevokesOnlyItself(t *testing.T) {
	t.Parallel()
	node, ctx := testserver.Start(t, testenv.Embedded(t)), t.Context()
	alice := node.Person("alice")
	node.Team("other", alice)
	core := node.Team("core", alice)
	_, err := alice.CreateToken(ctx, wire.NewToken{Name: "ci", Team: "nowhere"})
	testserver.Refused(t, err, 404, "no such team")
	token, err := alice.CreateToken(ctx, wire.NewToken{Name: "ci", Team: "Core", ReadOnly: true})
	require.NoError(t, err)

	ci := client.New(node.URL, token.Secret)
	me, err := ci.Me(ctx)
	require.NoError(t, err)
	assert.Equal(t, []wire.Team{core}, me.Teams)
	_, err = ci.CreateToken(ctx, wire.NewToken{Name: "same", Team: "core", ReadOnly: true})
	testserver.Refused(t, err, 403, "API token")
	testserver.Refused(t, ci.RevokeToken(ctx, alice.Actor.Token), 403, "API token")
	testserver.Refused(t, alice.RevokeToken(ctx, token.ID[:1]), 404, "no such token")
	require.NoError(t, ci.RevokeToken(ctx, "current"))
	_, err = ci.Me(ctx)
	testserver.Refused(t, err, 401, "revoked")

	assert.Equal(t, map[string]int{"ok": 100, wire.CodeInvalid: 1}, testserver.Race(101, func(int) error {
		_, err := node.Accounts.CreateToken(ctx, alice.Actor, wire.NewToken{Name: "many"})
		return err
	}))
}

func TestALinkWorksOnceFor15MinutesAndTheFirstIsOfferedUntilSomeoneSignsIn(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node, ctx := testserver.Start(t, stores), t.Context()
		stale, err := node.FirstLink(ctx)
		require.NoError(t, err)
		node.Clock.Advance(15 * time.Minute)
		_, err = node.Accounts.RedeemLink(ctx, stale, "")
		testserver.Refused(t, err, 404, "15 minutes")

		link, err := node.FirstLink(ctx)
		require.NoError(t, err)
		assert.Equal(t, node.URL+"/signin/"+path.Base(link), link)
		login, err := node.Accounts.PeekLink(ctx, strings.ToUpper(path.Base(link))+".")
		require.NoError(t, err)
		assert.Equal(t, "admin", login)
		assert.Equal(t, map[string]int{"ok": 1, wire.CodeNotFound: 7}, testserver.Race(8, func(int) error {
			_, err := node.Accounts.RedeemLink(ctx, link, "Firefox")
			return err
		}))

		link, err = node.FirstLink(ctx)
		require.NoError(t, err)
		assert.Empty(t, link)
	})
}

func TestNoTokenOrCodeIsStoredReadably(t *testing.T) {
	t.Parallel()
	stores := testenv.Embedded(t)
	node, ctx := testserver.Start(t, stores), t.Context()
	alice := node.Person("alice")
	invite, err := alice.Invite(ctx, node.Team("a-stored-name", alice).ID)
	require.NoError(t, err)
	link, err := node.Accounts.Link(ctx, "alice")
	require.NoError(t, err)
	device, err := node.Accounts.StartDevice(ctx, "laptop", "")
	require.NoError(t, err)
	node.Stop()

	saved, err := os.ReadFile(filepath.Join(stores.Data, "brainmod.db"))
	require.NoError(t, err)
	stored := strings.ToLower(string(saved))
	require.True(t, strings.Contains(stored, "a-stored-name"))
	for _, secret := range []string{alice.Token, invite.Code, path.Base(link), device.DeviceCode, device.UserCode, strings.ReplaceAll(device.UserCode, "-", "")} {
		assert.False(t, strings.Contains(stored, strings.ToLower(secret)), secret)
	}
}
