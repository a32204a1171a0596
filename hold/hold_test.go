package hold_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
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

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const (
	repo      = "0123456789abcdef0123456789abcdef"
	otherRepo = "fedcba9876543210fedcba9876543210"
)

func file(n int) string { return fmt.Sprintf("%016x", n) }

// agent is one session, calling over HTTP.
type agent struct {
	testserver.Person
	t  *testing.T
	id string
}

func (a agent) beat(files ...wire.Touch) {
	a.t.Helper()
	beat := wire.Heartbeat{Machine: "laptop", Repo: wire.Repo{Key: repo, Branch: "main"}, Status: "thinking", Files: files}
	require.NoError(a.t, a.Do(a.t.Context(), http.MethodPut, "/v1/sessions/"+a.id, beat, nil))
}

func (a agent) try(claim wire.Claim, files ...int) (wire.Grant, error) {
	claim.Session = a.id
	if claim.Repo == "" {
		claim.Repo = repo
	}
	for _, n := range files {
		claim.Files = append(claim.Files, file(n))
	}
	return client.Call[wire.Grant](a.t.Context(), a.Client, http.MethodPost, "/v1/holds", claim)
}

func (a agent) claim(claim wire.Claim, files ...int) wire.Grant {
	a.t.Helper()
	grant, err := a.try(claim, files...)
	require.NoError(a.t, err)
	return grant
}

func (a agent) gets(files ...int) bool {
	a.t.Helper()
	return a.claim(wire.Claim{}, files...).Granted
}

func (a agent) release(release wire.Release) []wire.FileRef {
	a.t.Helper()
	release.Session = a.id
	released, err := client.Call[wire.Released](a.t.Context(), a.Client, http.MethodPost, "/v1/holds/release", release)
	require.NoError(a.t, err)
	return released.Files
}

// The cases share a node and its clock, so they run in turn, each with people of its own.
func TestTheRule(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		node := testserver.Start(t, stores)
		for i, name := range slices.Sorted(maps.Keys(rules)) {
			t.Run(name, func(t *testing.T) {
				start := func(login string) agent { return agent{node.Person(fmt.Sprint(login, i)), t, "s"} }
				alice, bob := start("alice"), start("bob")
				node.Team("core", alice.Person, bob.Person)
				alice.beat()
				bob.beat()
				rules[name](t, node, alice, bob)
			})
		}
	})
}

// pass moves the clock while these sessions keep beating.
func pass(node *testserver.Node, minutes int, alive ...agent) {
	for range minutes {
		node.Clock.Advance(time.Minute)
		for _, a := range alive {
			a.beat()
		}
	}
}

var rules = map[string]func(t *testing.T, node *testserver.Node, alice, bob agent){
	"a refusal names the holder and touches nothing": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		require.True(t, alice.claim(wire.Claim{Branch: "worktree"}, 1).Granted)
		node.Clock.Advance(40 * time.Second)
		assert.Equal(t, wire.Grant{Holders: []wire.Holder{
			{Login: alice.Actor.Login, Session: "s", File: file(1), AgeSeconds: 40, Machine: "laptop", Branch: "worktree", Status: "thinking"},
		}}, bob.claim(wire.Claim{}, 2, 1, 1))
		assert.True(t, alice.gets(2), "files are granted all or none")
		assert.True(t, bob.claim(wire.Claim{Repo: otherRepo}, 1).Granted)
	},
	"going anyway is asked once and locks no one out": func(t *testing.T, _ *testserver.Node, alice, bob agent) {
		alice.gets(1)
		forced := bob.claim(wire.Claim{Force: true}, 1)
		assert.True(t, forced.Granted)
		assert.Len(t, forced.Holders, 1)
		assert.True(t, bob.gets(1))
		assert.True(t, alice.gets(1))
	},
	"the window is the claimant's own": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		alice.gets(1)
		pass(node, 9, alice)
		assert.False(t, bob.gets(1))
		assert.True(t, bob.claim(wire.Claim{WindowMinutes: 9, Check: true}, 1).Granted)
		pass(node, 20, alice)
		assert.False(t, bob.claim(wire.Claim{WindowMinutes: 30}, 1).Granted)
		assert.True(t, bob.gets(1))
	},
	"a check starts no session": func(t *testing.T, _ *testserver.Node, alice, bob agent) {
		alice.gets(1)
		bob.id = "terminal"
		assert.False(t, bob.claim(wire.Claim{Check: true}, 1).Granted)
		sessions, err := alice.Sessions(t.Context())
		require.NoError(t, err)
		assert.Len(t, sessions, 2)
	},
	"a person's other session holds too": func(t *testing.T, _ *testserver.Node, alice, _ agent) {
		alice.gets(1)
		alice.id = "s2"
		assert.False(t, alice.gets(1))
	},
	"a silent session holds at 119 s and only warns at 121 s": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		alice.gets(1)
		node.Clock.Advance(119 * time.Second)
		assert.False(t, bob.gets(1))
		node.Clock.Advance(2 * time.Second)
		grant := bob.claim(wire.Claim{}, 1)
		assert.True(t, grant.Granted)
		assert.Empty(t, grant.Holders)
		require.Len(t, grant.Warnings, 1)
		assert.True(t, grant.Warnings[0].Ended)
	},
	"a claim is a sign of life even when refused": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		alice.gets(1)
		bob.gets(2)
		node.Clock.Advance(100 * time.Second)
		assert.False(t, alice.gets(2))
		node.Clock.Advance(100 * time.Second)
		assert.False(t, bob.gets(1))
	},
	"an ended session warns with its branch and cannot claim": func(t *testing.T, _ *testserver.Node, alice, bob agent) {
		alice.gets(1)
		require.NoError(t, alice.Do(t.Context(), http.MethodDelete, "/v1/sessions/s", nil, nil))
		_, err := alice.try(wire.Claim{}, 2)
		assert.True(t, wire.HasCode(err, wire.CodeSessionEnded), err)
		grant := bob.claim(wire.Claim{}, 1, 2)
		assert.True(t, grant.Granted)
		require.Len(t, grant.Warnings, 1)
		assert.Equal(t, "main", grant.Warnings[0].Branch)
		assert.Empty(t, bob.claim(wire.Claim{}, 1).Warnings, "it warns once")
	},
	"a noticed change only warns and never weakens an edit": func(t *testing.T, _ *testserver.Node, alice, bob agent) {
		alice.gets(2)
		alice.beat(wire.Touch{Hash: file(1), Noticed: true}, wire.Touch{Hash: file(2), Noticed: true})
		grant := bob.claim(wire.Claim{}, 1)
		assert.True(t, grant.Granted)
		assert.True(t, grant.Warnings[0].Noticed)
		assert.False(t, alice.gets(1))
		assert.False(t, bob.gets(2))
	},
	"a heartbeat adds holds and a late one removes none": func(t *testing.T, _ *testserver.Node, alice, bob agent) {
		alice.gets(1, 2)
		alice.beat(wire.Touch{Hash: file(2), AgeSeconds: 900}, wire.Touch{Hash: file(3), AgeSeconds: 5})
		assert.Len(t, bob.claim(wire.Claim{}, 1, 2, 3).Holders, 3)
	},
	"a late heartbeat does not revive a release but a claim does": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		alice.gets(1, 2)
		assert.Equal(t, []wire.FileRef{{Repo: repo, Hash: file(1)}}, alice.release(wire.Release{Repo: repo, Files: []string{file(1), file(9)}}))
		node.Clock.Advance(20 * time.Second)
		alice.beat(wire.Touch{Hash: file(1)})
		assert.Equal(t, wire.Grant{Granted: true, Holders: []wire.Holder{}}, bob.claim(wire.Claim{Check: true}, 1))
		assert.False(t, bob.gets(2))
		alice.gets(1)
		assert.False(t, bob.gets(1))
	},
	"a release takes a repo or everything": func(t *testing.T, _ *testserver.Node, alice, bob agent) {
		alice.gets(1, 2)
		alice.claim(wire.Claim{Repo: otherRepo}, 1)
		assert.Equal(t, []wire.FileRef{{Repo: otherRepo, Hash: file(1)}}, alice.release(wire.Release{Repo: otherRepo}))
		assert.Len(t, alice.release(wire.Release{}), 2)
		assert.True(t, bob.gets(1, 2))
	},
	"only the 1001st file releases the first": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		alice.gets(5000)
		node.Clock.Advance(time.Second)
		var many []int
		for n := range wire.MaxTouches - 1 {
			many = append(many, n)
		}
		require.True(t, alice.gets(many...))
		assert.Len(t, bob.claim(wire.Claim{}, append(many, 5000)...).Holders, wire.MaxTouches)
		alice.beat(wire.Touch{Hash: file(6000), Noticed: true})
		assert.False(t, bob.gets(5000), "a noticed change displaces no edit")
		alice.gets(5001)
		assert.True(t, bob.gets(5000))
		assert.False(t, bob.gets(0))
	},
	"a stranger neither holds nor is held nor disturbs": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		// Eve shares a team with Bob only, and Mallory with no one. Both use Alice's session id.
		eve, mallory := agent{node.Person("eve"), t, "s"}, agent{node.Person("mallory"), t, "s"}
		node.Team("side", bob.Person, eve.Person)
		free := wire.Grant{Granted: true, Holders: []wire.Holder{}}
		assert.Equal(t, free, mallory.claim(wire.Claim{}, 1))
		assert.Equal(t, free, alice.claim(wire.Claim{}, 1))
		assert.Equal(t, free, eve.claim(wire.Claim{}, 1))
		mallory.release(wire.Release{})
		require.NoError(t, mallory.Do(t.Context(), http.MethodDelete, "/v1/sessions/s", nil, nil))
		assert.Len(t, bob.claim(wire.Claim{}, 1).Holders, 2)
	},
	"a limited token keeps to its team and its powers": func(t *testing.T, node *testserver.Node, alice, bob agent) {
		bob.gets(1)
		limited := alice.Actor
		limited.Team = node.Team("solo", alice.Person).ID
		claim := wire.Claim{Session: "s", Repo: repo, Files: []string{file(1)}, Check: true}
		grant, err := node.Holds.Claim(t.Context(), limited, claim)
		require.NoError(t, err)
		assert.Empty(t, grant.Holders)

		reader := auth.Actor{Person: bob.Actor.Person, ReadOnly: true}
		_, err = node.Holds.Claim(t.Context(), reader, claim)
		assert.True(t, wire.HasCode(err, wire.CodeForbidden), err)
		_, err = node.Holds.Release(t.Context(), reader, wire.Release{Session: "s"})
		assert.True(t, wire.HasCode(err, wire.CodeForbidden), err)
	},
}

func TestABadClaimIsNamedAndChangesNothing(t *testing.T) {
	t.Parallel()
	node := testserver.Start(t, testenv.Embedded(t))
	alice := agent{node.Person("alice"), t, "s"}
	for want, claim := range map[string]wire.Claim{
		"repo must be a repo key":        {Repo: "acme/api", Files: []string{file(1)}},
		"files is empty":                 {Files: []string{}},
		"files[1] must be a file hash":   {Files: []string{file(1), "main.go"}},
		"the limit is 1000":              {Files: slices.Repeat([]string{file(1)}, 1001)},
		"window_minutes must be 1 to 30": {Files: []string{file(1)}, WindowMinutes: 31},
		"branch has 201 characters":      {Files: []string{file(1)}, Branch: strings.Repeat("é", 201)},
		"paths has 1001 characters":      {Files: []string{file(1)}, Paths: map[string]string{file(1): strings.Repeat("x", 1001)}},
	} {
		_, err := alice.try(claim)
		assert.True(t, wire.HasCode(err, wire.CodeInvalid), want)
		assert.ErrorContains(t, err, want)
	}
	sessions, err := alice.Sessions(t.Context())
	require.NoError(t, err)
	assert.Empty(t, sessions)

	minimal := json.RawMessage(`{"session":"s","repo":"` + repo + `","files":["` + file(1) + `"]}`)
	answer, err := client.Call[json.RawMessage](t.Context(), alice.Client, http.MethodPost, "/v1/holds", minimal)
	require.NoError(t, err)
	assert.JSONEq(t, `{"granted":true,"holders":[]}`, string(answer))
}
