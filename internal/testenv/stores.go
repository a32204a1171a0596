package testenv

import (
	"context"
	"net"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/wire"
)

// EachStore runs a test on the embedded stores and on real Postgres and Redis, in parallel.
func EachStore(t *testing.T, test func(t *testing.T, stores store.Config)) {
	t.Helper()
	for name, stores := range map[string]func(testing.TB) store.Config{"embedded": Embedded, "production": Production} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, stores(t))
		})
	}
}

// Embedded returns empty embedded stores, which serve one node.
func Embedded(t testing.TB) store.Config { return store.Config{Data: t.TempDir()} }

var shared struct {
	sync.Mutex
	postgres *Postgres
}

// Production returns an empty Postgres database and a Redis of the test's own, which serve any number of nodes.
func Production(t testing.TB) store.Config {
	t.Helper()
	redis := StartRedis(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.postgres == nil {
		shared.postgres = startPostgres(t, func(step func()) { onExit(t, step) }, "-c", "fsync=off", "-c", "max_connections=400")
	}
	name := "test_" + wire.NewID()
	require.NoError(t, shared.postgres.exec("CREATE DATABASE "+name))
	return store.Config{DatabaseURL: shared.postgres.URL(name), RedisURL: redis.URL}
}

// Redis is a redis-server that keeps nothing across a restart.
type Redis struct {
	Process
	Address, URL string
}

// StartRedis runs a Redis until the test ends. settings are further arguments.
func StartRedis(t testing.TB, settings ...string) *Redis {
	t.Helper()
	program, address := Program(t, "redis-server"), Address(t)
	host, port, _ := net.SplitHostPort(address)
	r := &Redis{Address: address, URL: "redis://" + address}
	r.Dir = t.TempDir()
	r.Command = func() *exec.Cmd {
		return exec.Command(program, append([]string{"--bind", host, "--port", port, "--dir", r.Dir, "--save", ""}, settings...)...)
	}
	r.Ready = Listening(address)
	t.Cleanup(r.Kill)
	r.Start(t)
	return r
}

// Listening is a Process's Ready for a server that is ready once it accepts connections.
func Listening(address string) func() error {
	return func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// Postgres is a database server whose data survives a restart.
type Postgres struct {
	Process
	Address string
}

// StartPostgres runs a Postgres for one test that needs to kill it. Its database is "postgres".
func StartPostgres(t testing.TB) *Postgres { return startPostgres(t, t.Cleanup) }

func startPostgres(t testing.TB, cleanup func(func()), settings ...string) *Postgres {
	t.Helper()
	initdb, postgres := Program(t, "initdb"), Program(t, "postgres")
	dir, err := os.MkdirTemp("", "brainmod-postgres") // t.TempDir is closed to other users
	require.NoError(t, err)
	p := &Postgres{Address: Address(t)}
	p.Dir = dir
	cleanup(func() {
		// An interrupt lets Postgres remove its shared memory.
		if p.running != nil && p.Signal(os.Interrupt) == nil {
			_ = p.Wait()
		}
		p.Kill()
		os.RemoveAll(dir)
	})
	output, err := Unprivileged(exec.Command(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync"), dir).CombinedOutput()
	require.NoError(t, err, "%s", output)

	host, port, _ := net.SplitHostPort(p.Address)
	p.Command = func() *exec.Cmd {
		return Unprivileged(exec.Command(postgres, append([]string{"-D", "data", "-h", host, "-p", port, "-k", ""}, settings...)...), dir)
	}
	p.Ready = func() error { return p.exec("SELECT 1") }
	p.Start(t)
	return p
}

// URL is the address of one of its databases.
func (p *Postgres) URL(database string) string {
	return "postgres://postgres@" + p.Address + "/" + database + "?sslmode=disable"
}

func (p *Postgres) exec(statement string) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, p.URL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
