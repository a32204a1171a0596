package web_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

// BenchmarkPages times whole requests on Postgres and Redis. Everyone has two agents, each with ten touches.
func BenchmarkPages(b *testing.B) {
	for _, size := range []struct{ people, notes int }{{5, 100}, {500, 100_000}} {
		b.Run(fmt.Sprintf("%d people, %d notes", size.people, size.notes), func(b *testing.B) {
			stores := testenv.Production(b)
			node := testserver.Start(b, stores)
			var people []testserver.Person
			for i := range size.people {
				people = append(people, node.Person(fmt.Sprint("person-", i)))
			}
			team := node.Team("core", people[0], people[1:]...)
			random := rand.New(rand.NewPCG(1, 2))
			fillBrain(b, node, stores, team, people, size.notes, random)
			startAgents(b, people, random)

			owner := signedIn(b, node, people[0])
			for name, path := range map[string]string{
				"account": "/account", "team": "/teams/" + team.ID, "notes": "/notes", "stale": "/notes?stale=yes",
				"search": "/notes?q=word12+word345", "activity": "/notes/activity", "new": "/notes/new",
			} {
				b.Run(name, func(b *testing.B) {
					shown := owner.get(path)
					for b.Loop() {
						require.Equal(b, http.StatusOK, owner.get(path).status)
					}
					b.ReportMetric(float64(len(shown.html))/1000, "kB/page")
				})
			}
			b.Run("board", func(b *testing.B) {
				viewer := anonymous(b, node)
				for i := 0; b.Loop(); i++ {
					// Each person's updates have a budget.
					if i == 20*len(people) {
						b.Skip("too many iterations: use -benchtime 50x")
					}
					viewer.header.Set("Cookie", "brainmod="+people[i%len(people)].Token)
					require.Equal(b, http.StatusOK, viewer.get("/teams/"+team.ID+"/board").status)
				}
			})
		})
	}
}

func startAgents(b *testing.B, people []testserver.Person, random *rand.Rand) {
	for _, person := range people {
		for _, session := range []string{"one", "two"} {
			heartbeat := wire.Heartbeat{Machine: "laptop", Agent: "claude", Status: "Edit", Repo: repo(fmt.Sprint("acme/repo", random.IntN(40)), "main")}
			for range 10 {
				heartbeat.Files = append(heartbeat.Files, shared(fmt.Sprintf("src/file%d.go", random.IntN(5000))))
			}
			beat(b, person, session, heartbeat)
		}
	}
}

func fillBrain(b *testing.B, node *testserver.Node, config store.Config, team wire.Team, people []testserver.Person, count int, random *rand.Rand) {
	for range count {
		var words strings.Builder
		for range 20 {
			fmt.Fprintf(&words, "word%d ", random.IntN(5000))
		}
		note := wire.NewNote{Text: words.String(), Repo: fmt.Sprint("acme/repo", random.IntN(40)), Team: team.ID}
		if random.IntN(20) == 0 {
			note.ExpiresAt = node.Clock.Now().Add(time.Millisecond)
		}
		saveNote(b, node, people[random.IntN(len(people))].Actor, note)
		node.Clock.Advance(time.Millisecond)
	}
	stores, err := store.Open(b.Context(), config)
	require.NoError(b, err)
	defer stores.Close()
	_, err = stores.DB.ExecContext(b.Context(), "VACUUM ANALYZE")
	require.NoError(b, err)
}
