package faults

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

type call struct {
	session string
	file    int
	release bool
}

type outcome struct {
	holder  string // who a claim was refused for; "" if it was granted
	unknown bool   // the call failed, and may apply at any later time or never
}

// holdModel is the rule for one file, whose state is its holder.
func holdModel() porcupine.Model {
	return porcupine.Model{
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byFile := map[int][]porcupine.Operation{}
			for _, operation := range history {
				file := operation.Input.(call).file
				byFile[file] = append(byFile[file], operation)
			}
			return slices.Collect(maps.Values(byFile))
		},
		Init: func() any { return "" },
		Step: func(state, input, output any) (bool, any) {
			holder, in, out := state.(string), input.(call), output.(outcome)
			switch {
			case in.release && holder == in.session:
				return true, ""
			case in.release:
				return true, holder
			case holder == "" || holder == in.session:
				return out.unknown || out.holder == "", in.session
			}
			return out.unknown || out.holder == holder, holder
		},
	}
}

// contest is clients that claim and release the same few files, and its history.
type contest struct {
	began time.Time
	calls atomic.Int64

	mu                        sync.Mutex
	history                   []porcupine.Operation
	granted, refused, unknown int
}

// contender is one session. It leaves a file alone once a call on it has failed,
// since the checker's time doubles with each call whose outcome is unknown.
type contender struct {
	session string
	random  *rand.Rand
	routes  []*client.Client
	claim   func(context.Context, *client.Client, wire.Claim) (wire.Grant, error)
	unsure  map[int]bool
}

func (c *contest) step(ctx context.Context, by *contender) {
	const files, callsPerSet = 3, 200
	time.Sleep(time.Duration(by.random.IntN(4000)) * time.Microsecond)
	in := call{session: by.session, file: int(c.calls.Add(1))/callsPerSet*files + by.random.IntN(files), release: by.random.IntN(2) == 0}
	if by.unsure[in.file] {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	api, hashes := by.routes[by.random.IntN(len(by.routes))], []string{fileHash(in.file)}
	operation := porcupine.Operation{Input: in, Call: int64(time.Since(c.began))}
	var grant wire.Grant
	var err error
	if in.release {
		err = api.Do(ctx, http.MethodPost, "/v1/holds/release", wire.Release{Session: by.session, Repo: repoKey, Files: hashes}, nil)
	} else {
		grant, err = by.claim(ctx, api, wire.Claim{Session: by.session, Repo: repoKey, Files: hashes})
	}
	operation.Return = int64(time.Since(c.began))

	c.mu.Lock()
	defer c.mu.Unlock()
	var out outcome
	switch {
	case err != nil:
		out.unknown, by.unsure[in.file], operation.Return = true, true, math.MaxInt64
		c.unknown++
	case in.release:
	case grant.Granted:
		c.granted++
	default:
		var holders []string
		for _, holder := range grant.Holders {
			holders = append(holders, holder.Session)
		}
		out.holder = strings.Join(holders, " and ")
		c.refused++
	}
	operation.Output = out
	c.history = append(c.history, operation)
}

// advance waits until this many more claims have been decided.
func (c *contest) advance(t *testing.T, claims int) {
	decided := func() int {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.granted + c.refused
	}
	goal := decided() + claims
	testenv.Eventually(t, func(t require.TestingT) { require.GreaterOrEqual(t, decided(), goal) })
}

func (c *contest) verdict() porcupine.CheckResult {
	return porcupine.CheckOperationsTimeout(holdModel(), c.history, testenv.Patience)
}

func TestClaimsAreLinearizableWhileNodesDieAndLinksFail(t *testing.T) {
	t.Parallel()
	stores := testenv.Production(t)
	people := signUp(t, stores, size(9, 18))
	var nodes []*node
	var toRedis, toNode []*cable
	for i := range 3 {
		toRedis = append(toRedis, layCable(t, strings.TrimPrefix(stores.RedisURL, "redis://")))
		own := stores
		own.RedisURL = "redis://" + toRedis[i].address
		if nodes = append(nodes, startNode(t, own)); i == 0 {
			makeTeam(t, nodes[0], people)
		}
		toNode = append(toNode, layCable(t, nodes[i].address))
	}

	var contenders []*contender
	for i, p := range people {
		by := &contender{session: p.login, random: random(i + 1), claim: claim, unsure: map[int]bool{}}
		for _, route := range toNode {
			by.routes = append(by.routes, client.New("http://"+route.address, p.token))
		}
		if i < len(people)*2/3 { // these claim on a socket while they have one
			socket := watch(t, by.routes[i%len(nodes)]).link
			by.claim = func(ctx context.Context, api *client.Client, request wire.Claim) (wire.Grant, error) {
				if socket.Status().State == wire.LinkOnline {
					return socket.Claim(ctx, request)
				}
				return claim(ctx, api, request)
			}
		}
		contenders = append(contenders, by)
	}
	c := &contest{began: time.Now()}
	stop := background(t, len(contenders), func(ctx context.Context, i int) { c.step(ctx, contenders[i]) })

	chance := random(0)
	direction := func() string { return []string{"upstream", "downstream"}[chance.IntN(2)] }
	faults := []func(i int){
		func(i int) { nodes[i].Kill() },
		func(i int) { toRedis[i].cut() },
		func(i int) { toNode[i].cut() },
		func(i int) { toRedis[i].delay(direction(), 5+chance.IntN(60)) },
		func(i int) { toNode[i].delay(direction(), 5+chance.IntN(60)) },
		func(i int) { toRedis[i].silence("downstream") },
		func(i int) { toNode[i].silence("downstream") },
	}
	rounds := size(1, 10)
	for range rounds {
		for _, fault := range chance.Perm(len(faults)) {
			victim := chance.IntN(len(nodes))
			c.advance(t, 150)
			faults[fault](victim)
			c.advance(t, 15)
			toRedis[victim].mend()
			toNode[victim].mend()
			if fault == 0 {
				nodes[victim].Start(t)
			}
		}
	}
	stop()

	t.Logf("%d faults, %d calls: %d granted, %d refused, %d unknown", rounds*len(faults), len(c.history), c.granted, c.refused, c.unknown)
	require.Equal(t, porcupine.Ok, c.verdict(), "seed %d", *seed)
	require.Greater(t, min(c.granted, c.refused), 50, "too little contest to show anything")
	require.NotZero(t, c.unknown, "no fault reached a client")
}

func TestTheCheckerCatchesAClaimThatIsNotAtomic(t *testing.T) {
	t.Parallel()
	stores := testenv.Production(t)
	people := signUp(t, stores, 6)
	n := startNode(t, stores)
	makeTeam(t, n, people)
	checkThenTake := func(ctx context.Context, api *client.Client, request wire.Claim) (wire.Grant, error) {
		request.Check = true
		if grant, err := claim(ctx, api, request); err != nil || !grant.Granted {
			return grant, err
		}
		time.Sleep(5 * time.Millisecond)
		request.Check, request.Force = false, true
		return claim(ctx, api, request)
	}
	var contenders []*contender
	for i, p := range people {
		contenders = append(contenders, &contender{session: p.login, random: random(i), routes: []*client.Client{p.at(n)}, claim: checkThenTake, unsure: map[int]bool{}})
	}
	c := &contest{began: time.Now()}
	stop := background(t, len(contenders), func(ctx context.Context, i int) { c.step(ctx, contenders[i]) })
	c.advance(t, 500)
	stop()
	require.Equal(t, porcupine.Illegal, c.verdict())
}
