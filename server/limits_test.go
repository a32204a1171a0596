package server_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/quota"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/server"
)

func withLimits(limits quota.Limits) func(*server.Config) {
	return func(c *server.Config) { c.Limits = limits }
}

func TestEachLimitIsExactOverTwoNodesAndTwoTokens(t *testing.T) {
	t.Parallel()
	node, ctx := testserver.Start(t, testenv.Production(t), withLimits(quota.Limits{Requests: 240, Notes: 30, Messages: 60, Invites: 20})), t.Context()
	nodes := []*testserver.Node{node, node.Peer()}
	for what, c := range map[string]struct {
		tries, admitted int
		call            func(testserver.Person) error
	}{
		"requests": {300, 240, func(p testserver.Person) error { _, err := p.Me(ctx); return err }},
		"messages": {100, 60, func(p testserver.Person) error {
			_, err := p.Send(ctx, wire.NewMessage{To: "all", Text: "hello"})
			return err
		}},
		"invites": {40, 20, func(p testserver.Person) error { _, err := p.Invite(ctx, "core"); return err }},
		"notes": {50, 30, func(p testserver.Person) error {
			return p.Do(ctx, http.MethodPost, "/v1/notes", wire.NewNote{Text: "note " + wire.NewID(), Repo: "acme/api"}, nil)
		}},
	} {
		tokens, teammate := []testserver.Person{nodes[0].Person(what), nodes[1].Person(what)}, node.Person(what+"-teammate")
		node.Team("core", tokens[0], teammate)
		outcomes := testserver.Race(c.tries, func(i int) error { return c.call(tokens[i%2]) })
		assert.Equal(t, map[string]int{"ok": c.admitted, wire.CodeRateLimited: c.tries - c.admitted}, outcomes, what)
		assert.NoError(t, c.call(teammate), what)
	}
}

func TestWindowsSlideAndSayWhenToRetry(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node, ctx := testserver.Start(t, stores, withLimits(quota.Limits{Requests: 2, Messages: 2, Invites: 2})), t.Context()
		alice := node.Person("alice")
		node.Team("core", alice)
		for window, call := range map[time.Duration]func() error{
			time.Minute: func() error { _, err := alice.Me(ctx); return err },
			time.Hour: func() error {
				_, err := node.Teams.Send(ctx, alice.Actor, wire.NewMessage{To: "all", Text: "hello"})
				return err
			},
			24 * time.Hour: func() error {
				invite, err := node.Teams.Invite(ctx, alice.Actor, "core")
				if err != nil {
					return err
				}
				return node.Teams.RevokeInvite(ctx, alice.Actor, "core", invite.ID) // refunds nothing
			},
		} {
			require.NoError(t, call())
			node.Clock.Advance(window - 10*time.Second)
			require.NoError(t, call())
			require.NoError(t, node.Quota.Sweep(ctx))
			assert.Equal(t, 10, testserver.Refused(t, call(), 429, "try again in 10 seconds").RetryAfter)
			node.Clock.Advance(10*time.Second - time.Millisecond)
			assert.Equal(t, 1, testserver.Refused(t, call(), 429, "the limit is 2").RetryAfter)
			node.Clock.Advance(time.Millisecond)
			require.NoError(t, call(), "a refusal is not counted")
			assert.Equal(t, int(window.Seconds())-10, testserver.Refused(t, call(), 429, "try again").RetryAfter)
		}
	})
}

func TestARetryOrARefusedMessageSpendsNothing(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t), withLimits(quota.Limits{Messages: 1}))
	alice := node.Person("alice")
	_, err := alice.Send(t.Context(), wire.NewMessage{To: "@nobody", Text: "hello"})
	testserver.Refused(t, err, 404, "no team")
	for range 2 {
		_, err = alice.Send(t.Context(), wire.NewMessage{ID: "same", To: "@alice", Text: "hello"})
		require.NoError(t, err)
	}
}

func TestAnAddressIsLimitedOnlyBeforeSignIn(t *testing.T) {
	t.Parallel()
	node, ctx := testserver.Start(t, testenv.Embedded(t), withLimits(quota.Limits{Address: 2})), t.Context()
	guesser := client.New(node.URL, "bm_wrong")
	for _, status := range []int{401, 401, 429} {
		_, err := guesser.Me(ctx)
		testserver.Refused(t, err, status, "")
	}
	response, err := http.PostForm(node.URL+"/oauth/device", url.Values{"client_id": {"brainmod"}})
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Equal(t, 429, response.StatusCode)
	assert.Equal(t, "60", response.Header.Get("Retry-After"))
	_, err = node.Person("alice").Me(ctx)
	require.NoError(t, err)

	require.NoError(t, node.Quota.Address(ctx, "[2001:db8::1]:80"))
	require.NoError(t, node.Quota.Address(ctx, "2001:db8::2"))
	testserver.Refused(t, node.Quota.Address(ctx, "2001:db8::3"), 429, "one address")
	require.NoError(t, node.Quota.Address(ctx, "2001:db8:0:1::1"))
}

func TestWithRedisDownRequestsPassAndTheHourlyLimitsHold(t *testing.T) {
	t.Parallel()
	redis := testenv.StartRedis(t)
	node := testserver.Start(t, store.Config{Data: t.TempDir(), RedisURL: redis.URL}, withLimits(quota.Limits{Requests: 1, Messages: 1}))
	alice, message := node.Person("alice"), wire.NewMessage{To: "@alice", Text: "hello"}
	_, err := alice.Send(t.Context(), message)
	require.NoError(t, err)
	redis.Kill()
	_, err = alice.Me(t.Context())
	require.NoError(t, err)
	_, err = alice.Send(t.Context(), message)
	testserver.Refused(t, err, 429, "messages an hour")
}
