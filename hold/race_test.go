package hold_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/brainmod/brainmod/hold/rule"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

func TestOf32TeammatesOnTwoNodesExactlyOneIsGranted(t *testing.T) {
	t.Parallel()
	first := testserver.Start(t, testenv.Production(t))
	var people []testserver.Person
	for i := range 32 {
		people = append(people, first.Person(fmt.Sprint("racer", i)))
	}
	first.Team("race", people[0], people[1:]...)
	nodes := []*testserver.Node{first, first.Peer()}

	// Each node takes claims both on sockets and over HTTP.
	var racers []func(n int) (bool, error)
	for i, person := range people {
		person = person.On(nodes[i%2])
		if i%8 < 2 {
			racers = append(racers, func(n int) (bool, error) {
				grant, err := agent{person, t, "s"}.try(wire.Claim{}, n)
				return grant.Granted, err
			})
			continue
		}
		socket := person.Connect(t)
		racers = append(racers, func(n int) (bool, error) {
			reply, err := socket.Ask(wire.Up{Claim: &wire.Claim{Session: "s", Repo: repo, Files: []string{file(n)}}})
			return err == nil && reply.Grant.Granted, err
		})
	}

	for round := range 200 {
		var grants atomic.Int32
		var race errgroup.Group
		start := make(chan struct{})
		for _, claim := range racers {
			race.Go(func() error {
				<-start
				granted, err := claim(round)
				if granted {
					grants.Add(1)
				}
				return err
			})
		}
		close(start)
		require.NoError(t, race.Wait())
		require.EqualValues(t, 1, grants.Load(), "round %d", round)
	}
	a, b := nodes[0].Holds.Stats(), nodes[1].Holds.Stats()
	require.EqualValues(t, 200, a.Granted+b.Granted)
	require.EqualValues(t, 200*31, a.Refused+b.Refused)
}

// modelSession is what the server should know of a session.
type modelSession struct {
	person  testserver.Person
	id      string
	heardAt time.Time
	ended   bool
	touches map[string]rule.Touch
}

func (s *modelSession) name() string { return s.person.Actor.Login + "/" + s.id }

func TestTheLuaAndTheGoRuleAgree(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node := testserver.Start(t, stores)
		outcomes := map[string]int{}
		for seed := range uint64(4) {
			playHistory(t, node, seed, outcomes)
		}
		for _, outcome := range []string{"free", "held", "warned"} {
			require.Greater(t, outcomes[outcome], 20, "too few claims were %s to show anything", outcome)
		}
	})
}

func playHistory(t *testing.T, node *testserver.Node, seed uint64, outcomes map[string]int) {
	random, ctx := rand.New(rand.NewPCG(seed, 0)), t.Context()
	alice, bob := node.Person(fmt.Sprint("alice", seed)), node.Person(fmt.Sprint("bob", seed))
	node.Team("core", alice, bob)
	var sessions []*modelSession
	start := func(person testserver.Person) *modelSession {
		s := &modelSession{person: person, id: fmt.Sprint(len(sessions) / 2), touches: map[string]rule.Touch{}}
		sessions = append(sessions, s)
		return s
	}
	active := []*modelSession{start(alice), start(bob), start(alice), start(bob)}

	for step := range 300 {
		slot := random.IntN(len(active))
		s, now, hash := active[slot], node.Clock.Now(), file(random.IntN(12))
		switch action := random.IntN(20); {
		case action < 3:
			node.Clock.Advance(time.Duration(random.IntN(9)) * 15 * time.Second)
		case action == 3:
			require.NoError(t, node.Presence.Sweep(ctx))
		case action == 4 && now.Sub(s.heardAt) < wire.MaxWindow:
			require.NoError(t, node.Presence.End(ctx, s.person.Actor, s.id))
			s.ended, active[slot] = true, start(s.person)
			active[slot].id = fmt.Sprint("after", step)
		case action < 10:
			touch := wire.Touch{Repo: repo, Hash: hash, AgeSeconds: 15 * random.IntN(40), Noticed: random.IntN(3) == 0, Released: random.IntN(3) == 0}
			caller, err := node.Presence.Caller(ctx, s.person.Actor)
			require.NoError(t, err)
			require.NoError(t, node.Presence.Touch(ctx, caller, wire.Touches{Session: s.id, Files: []wire.Touch{touch}}))
			s.heardAt = now
			s.touches[hash] = rule.Touch{Session: s.name(), File: hash, At: now.Add(-time.Duration(touch.AgeSeconds) * time.Second), Noticed: touch.Noticed}
			if touch.Released {
				delete(s.touches, hash)
			}
		default:
			claim := wire.Claim{
				Session: s.id, Repo: repo, Files: []string{hash, file(random.IntN(12))},
				WindowMinutes: []int{1, 2, 5, 30}[random.IntN(4)], Force: random.IntN(8) == 0, Check: random.IntN(8) == 0,
			}
			if !claim.Check {
				s.heardAt = now
			}
			holds, warns := decide(sessions, s, claim, now)
			grant, err := node.Holds.Claim(ctx, s.person.Actor, claim)
			require.NoError(t, err)
			require.ElementsMatch(t, holds, describe(grant.Holders), "seed %d, step %d", seed, step)
			require.ElementsMatch(t, warns, describe(grant.Warnings), "seed %d, step %d", seed, step)
			require.Equal(t, len(holds) == 0 || claim.Force, grant.Granted, "seed %d, step %d", seed, step)
			require.True(t, slices.IsSortedFunc(grant.Holders, func(a, b wire.Holder) int { return a.AgeSeconds - b.AgeSeconds }))
			outcomes[outcome(grant)]++
			for _, hash := range claim.Files {
				if grant.Granted && !claim.Check {
					s.touches[hash] = rule.Touch{Session: s.name(), File: hash, At: now}
				}
			}
		}
	}
}

func decide(sessions []*modelSession, me *modelSession, claim wire.Claim, now time.Time) (holds, warns []string) {
	var touches []rule.Touch
	for _, s := range sessions {
		for _, touch := range s.touches {
			touch.Ended = s.ended || now.Sub(s.heardAt) >= wire.SessionTTL
			touches = append(touches, touch)
		}
	}
	words := func(indexes []int) (all []string) {
		for _, i := range indexes {
			touch := touches[i]
			all = append(all, fmt.Sprintln(touch.Session, touch.File, int(now.Sub(touch.At).Seconds()), touch.Ended, touch.Noticed))
		}
		return all
	}
	held, warned := rule.Decide(me.name(), claim.Files, touches, time.Duration(claim.WindowMinutes)*time.Minute, now)
	return words(held), words(warned)
}

func describe(holders []wire.Holder) (all []string) {
	for _, holder := range holders {
		all = append(all, fmt.Sprintln(holder.Login+"/"+holder.Session, holder.File, holder.AgeSeconds, holder.Ended, holder.Noticed))
	}
	return all
}

func outcome(grant wire.Grant) string {
	switch {
	case len(grant.Holders) > 0:
		return "held"
	case len(grant.Warnings) > 0:
		return "warned"
	}
	return "free"
}
