package faults

import (
	"context"
	"flag"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

var (
	long = flag.Bool("long", false, "run at full size")
	seed = flag.Uint64("seed", 1, "seeds the faults and the clients' choices")
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// size picks between the short run and the long one.
func size[T any](short, full T) T {
	if *long {
		return full
	}
	return short
}

func random(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

// timed waits until check passes, and logs how long that took.
func timed(t *testing.T, what string, check func(require.TestingT)) {
	t.Helper()
	began := time.Now()
	testenv.Eventually(t, check)
	t.Logf("%s after %s", what, time.Since(began).Round(10*time.Millisecond))
}

// node is a `brainmod serve` process.
type node struct {
	testenv.Process
	address, url, metrics string
}

// startNode runs a node with no quotas. settings are further variables.
func startNode(t *testing.T, stores store.Config, settings ...string) *node {
	t.Helper()
	program := testenv.Binary(t)
	n := &node{address: testenv.Address(t), metrics: testenv.Address(t)}
	n.url, n.Dir = "http://"+n.address, t.TempDir()
	n.Command = func() *exec.Cmd {
		serve := exec.Command(program, "serve")
		serve.Env = slices.Concat([]string{
			"BRAINMOD_LISTEN=" + n.address, "BRAINMOD_METRICS_LISTEN=" + n.metrics,
			"BRAINMOD_DATA=" + stores.Data, "BRAINMOD_DATABASE_URL=" + stores.DatabaseURL, "BRAINMOD_REDIS_URL=" + stores.RedisURL,
			"BRAINMOD_LIMIT_REQUESTS=0", "BRAINMOD_LIMIT_NOTES=0", "BRAINMOD_LIMIT_MESSAGES=0", "BRAINMOD_LIMIT_INVITES=0", "BRAINMOD_LIMIT_ADDRESS=0",
		}, settings)
		return serve
	}
	n.Ready = n.ready
	t.Cleanup(func() {
		n.Kill()
		if log := n.Log(); t.Failed() {
			t.Logf("the end of a node's log:\n%s", log[max(0, len(log)-3000):])
		}
	})
	n.Start(t)
	return n
}

func (n *node) ready() error {
	return client.New(n.url, "").Do(context.Background(), http.MethodGet, "/readyz", nil, nil)
}

// metric returns one series, named with its labels if it has any.
func (n *node) metric(t require.TestingT, series string) float64 {
	response, err := http.Get("http://" + n.metrics + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	_, after, found := strings.Cut(string(page), "\n"+series+" ")
	require.True(t, found, "no metric %s in:\n%s", series, page)
	figure, _, _ := strings.Cut(after, "\n")
	value, err := strconv.ParseFloat(figure, 64)
	require.NoError(t, err)
	return value
}

// person is an account with a machine's token.
type person struct{ login, token string }

func (p person) at(n *node) *client.Client { return client.New(n.url, p.token) }

// signUp makes accounts as `brainmod admin token` does.
func signUp(t *testing.T, stores store.Config, count int) []person {
	t.Helper()
	db, err := store.OpenDB(t.Context(), stores)
	require.NoError(t, err)
	defer db.Close()
	changes, err := auth.NewChanges(t.Context(), db, nil)
	require.NoError(t, err)
	accounts, err := auth.New(db, changes, auth.Config{Now: time.Now})
	require.NoError(t, err)
	people := make([]person, count)
	for i := range people {
		actor, err := accounts.Local(t.Context(), "person"+strconv.Itoa(i))
		require.NoError(t, err)
		token, err := accounts.Issue(t.Context(), actor, auth.Machine, "test")
		require.NoError(t, err)
		people[i] = person{actor.Login, token}
	}
	return people
}

// makeTeam makes a team of up to 26 people, owned by the first.
func makeTeam(t *testing.T, n *node, people []person) wire.Team {
	t.Helper()
	team, err := people[0].at(n).CreateTeam(t.Context(), "core")
	require.NoError(t, err)
	invite, err := people[0].at(n).Invite(t.Context(), team.ID)
	require.NoError(t, err)
	for _, member := range people[1:] {
		_, err := member.at(n).Join(t.Context(), invite.Code)
		require.NoError(t, err)
	}
	return team
}

func dialRedis(t *testing.T, url string) *redis.Client {
	options, err := redis.ParseURL(url)
	require.NoError(t, err)
	connection := redis.NewClient(options)
	t.Cleanup(func() { connection.Close() })
	return connection
}
