package faults

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

// pair is two teammates, each with a daemon on a node of their own, and a third who has only the API.
type pair struct {
	nodes        [2]*node
	holder       person
	holds, waits *machine
	onlooker     *client.Client
	newcomer     person // has never called, so no node knows their token
}

func startPair(t *testing.T, stores store.Config) pair {
	people := signUp(t, stores, 4)
	p := pair{holder: people[0], newcomer: people[3]}
	p.nodes[0] = startNode(t, stores)
	makeTeam(t, p.nodes[0], people[:3])
	p.nodes[1] = startNode(t, stores)
	p.holds, p.waits = startMachine(t, p.nodes[0].url, people[0]), startMachine(t, p.nodes[1].url, people[1])
	p.onlooker = people[2].at(p.nodes[1])
	require.Empty(t, p.holds.edit(t, "first.go"))
	testenv.Eventually(t, p.whole(1))
	return p
}

// whole checks that the server and both daemons know of each other, and that the holder holds this many files.
func (p pair) whole(files int) func(require.TestingT) {
	return func(t require.TestingT) {
		heldBy(p.onlooker, p.holder, files)(t)
		p.holds.online(t)
		p.waits.online(t)
		require.Contains(t, p.holds.pane(t), "person1")
		require.Contains(t, p.waits.pane(t), "person0")
	}
}

func TestPresenceAndHoldsReturnAfterRedisLosesEverything(t *testing.T) {
	t.Parallel()
	stores, redis := testenv.Production(t), testenv.StartRedis(t)
	stores.RedisURL = redis.URL
	p := startPair(t, stores)
	for range size(1, 5) {
		require.NoError(t, dialRedis(t, redis.URL).FlushAll(t.Context()).Err())
		timed(t, "flushed: whole again", p.whole(1))

		redis.Kill()
		require.ErrorContains(t, p.nodes[0].ready(), "Redis")
		redis.Start(t)
		timed(t, "restarted: whole again", p.whole(1))
	}
	require.Contains(t, p.waits.edit(t, "first.go"), p.holder.login)
}

func TestSessionsKeepTheirHoldsWhilePostgresIsDownOrHung(t *testing.T) {
	t.Parallel()
	postgres := testenv.StartPostgres(t)
	line := layCable(t, postgres.Address)
	p := startPair(t, store.Config{
		DatabaseURL: strings.Replace(postgres.URL("postgres"), postgres.Address, line.address, 1),
		RedisURL:    testenv.StartRedis(t).URL,
	})
	outages := []struct {
		name       string
		begin, end func()
	}{
		{"down", postgres.Kill, func() { postgres.Start(t) }},
		{"hung", func() { line.silence("downstream") }, line.mend},
	}
	for i, outage := range outages {
		outage.begin()
		for _, api := range []*client.Client{p.onlooker, p.newcomer.at(p.nodes[1])} {
			timed(t, outage.name+": a quick 503", func(again require.TestingT) {
				// Far sooner than the server's own timeout, which would also answer 503.
				ctx, cancel := context.WithTimeout(t.Context(), time.Second)
				defer cancel()
				_, err := api.Inbox(ctx, false)
				if wire.HasCode(err, wire.CodeUnauthorized) {
					t.Error("an outage signed someone out")
				}
				problem, answered := wire.Public(err)
				require.True(again, answered, err)
				require.Equal(again, http.StatusServiceUnavailable, problem.Status)
			})
		}
		require.ErrorContains(t, p.nodes[0].ready(), "database")

		file := outage.name + ".go"
		require.Empty(t, p.holds.edit(t, file))
		timed(t, outage.name+": a new hold stands", p.whole(i+2))
		require.Contains(t, p.waits.edit(t, file), p.holder.login)

		outage.end()
		timed(t, outage.name+": recovered", func(again require.TestingT) {
			_, err := p.onlooker.Inbox(t.Context(), false)
			require.NoError(again, err)
			require.NoError(again, p.nodes[0].ready())
		})
	}
}

func TestRevocationAndRemovalNeedNoBus(t *testing.T) {
	t.Parallel()
	stores := testenv.Production(t)
	people := signUp(t, stores, 3)
	owner, revoked, removed := people[0], people[1], people[2]
	acting := startNode(t, stores)
	team := makeTeam(t, acting, people)
	deaf := startNode(t, stores)
	watchers := []*watcher{watch(t, owner.at(deaf)), watch(t, revoked.at(deaf)), watch(t, removed.at(deaf))}
	testenv.Eventually(t, allSee(watchers, 2))

	// Subscriptions stay up, so the other node cannot tell that it misses anything.
	require.NoError(t, dialRedis(t, stores.RedisURL).Do(t.Context(), "ACL", "SETUSER", "default", "-publish").Err())
	ctx := t.Context()
	require.NoError(t, revoked.at(acting).Do(ctx, http.MethodDelete, "/v1/tokens/current", nil, nil))
	require.NoError(t, owner.at(acting).RemoveMember(ctx, team.ID, removed.login))

	timed(t, "both are out", func(t require.TestingT) {
		_, err := revoked.at(deaf).Sessions(ctx)
		require.True(t, wire.HasCode(err, wire.CodeUnauthorized), err)
		require.Equal(t, wire.LinkRefused, watchers[1].link.Status().State)

		sessions, err := removed.at(deaf).Sessions(ctx)
		require.NoError(t, err)
		require.Len(t, sessions, 1, "only their own")
		require.Empty(t, watchers[2].others())
		require.NotContains(t, watchers[0].others(), watchers[2].id)
	})
	testenv.Eventually(t, func(t require.TestingT) { require.Contains(t, acting.Log(), "events did not reach other nodes") })
}
