package faults

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
)

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

func write(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// certificate writes out the one for 127.0.0.1 that httptest uses.
func certificate(t *testing.T) (certificateFile, keyFile string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	dir := t.TempDir()
	return write(t, dir, "certificate.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))),
		write(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

func TestRedisWithTLSAndAPassword(t *testing.T) {
	t.Parallel()
	certificateFile, keyFile := certificate(t)
	address, trust := testenv.Address(t), "SSL_CERT_FILE="+certificateFile
	testenv.StartRedis(t, "--tls-port", port(address), "--tls-cert-file", certificateFile, "--tls-key-file", keyFile,
		"--tls-auth-clients", "no", "--requirepass", "hush/hush")
	stores := testenv.Production(t)
	stores.RedisURL = "rediss://:hush%2Fhush@" + address
	people := signUp(t, stores, 2)
	nodes := []*node{startNode(t, stores, trust)}
	makeTeam(t, nodes[0], people)
	nodes = append(nodes, startNode(t, stores, trust))
	testenv.Eventually(t, allSee([]*watcher{watch(t, people[0].at(nodes[0])), watch(t, people[1].at(nodes[1]))}, 1))

	database := "BRAINMOD_DATABASE_URL=" + stores.DatabaseURL
	require.Regexp(t, "BRAINMOD_REDIS_URL.*certificate", refusal(t, database, "BRAINMOD_REDIS_URL="+stores.RedisURL))
	wrong := refusal(t, database, trust, "BRAINMOD_REDIS_URL=rediss://:hushed@"+address)
	require.Regexp(t, "BRAINMOD_REDIS_URL.*password", wrong)
	require.NotContains(t, wrong, "hush")
}

func TestHoldsFollowASentinelFailover(t *testing.T) {
	t.Parallel()
	secured := []string{"--requirepass", "data", "--masterauth", "data", "--repl-diskless-sync-delay", "0"}
	master := testenv.StartRedis(t, secured...)
	replica := testenv.StartRedis(t, append(secured, "--replicaof", "127.0.0.1", port(master.Address))...)
	testenv.Eventually(t, func(t require.TestingT) { require.Contains(t, replica.Log(), "Finished with success") })

	program, address := testenv.Program(t, "redis-server"), testenv.Address(t)
	sentinel := &testenv.Process{Dir: t.TempDir(), Ready: testenv.Listening(address)}
	settings := write(t, sentinel.Dir, "sentinel.conf", fmt.Sprintf(`
		bind 127.0.0.1
		port %s
		requirepass watch
		sentinel monitor main 127.0.0.1 %s 1
		sentinel auth-pass main data
		sentinel down-after-milliseconds main 2000
		sentinel failover-timeout main 5000
	`, port(address), port(master.Address)))
	sentinel.Command = func() *exec.Cmd { return exec.Command(program, settings, "--sentinel") }
	t.Cleanup(sentinel.Kill)
	sentinel.Start(t)

	stores := testenv.Production(t)
	stores.RedisURL = "redis+sentinel://:watch@" + address + "?master_name=main&password=data"
	p := startPair(t, stores)
	testenv.Eventually(t, func(t require.TestingT) { require.Contains(t, sentinel.Log(), "+slave") })

	master.Kill()
	require.Empty(t, p.holds.edit(t, "second.go"))
	timed(t, "whole on the replica", p.whole(2))
	require.Contains(t, p.waits.edit(t, "second.go"), p.holder.login)
}

func TestPostgresBehindPgBouncer(t *testing.T) {
	t.Parallel()
	program, postgres, address := testenv.Program(t, "pgbouncer"), testenv.StartPostgres(t), testenv.Address(t)
	bouncer := &testenv.Process{Dir: filepath.Join(postgres.Dir, "bouncer"), Ready: testenv.Listening(address)}
	require.NoError(t, os.Mkdir(bouncer.Dir, 0o700))
	// Round robin gives almost every transaction a different server connection from the last.
	settings := write(t, bouncer.Dir, "pgbouncer.ini", strings.Join([]string{
		"[databases]", "postgres = host=127.0.0.1 user=postgres port=" + port(postgres.Address),
		"[pgbouncer]", "listen_addr = 127.0.0.1", "listen_port = " + port(address), "unix_socket_dir =", "auth_type = any",
		"pool_mode = transaction", "default_pool_size = 4", "server_round_robin = 1", "",
	}, "\n"))
	bouncer.Command = func() *exec.Cmd { return testenv.Unprivileged(exec.Command(program, settings), bouncer.Dir) }
	t.Cleanup(bouncer.Kill)
	bouncer.Start(t)

	pooled := strings.Replace(postgres.URL("postgres"), postgres.Address, address, 1)
	killUnderWrites(t, store.Config{DatabaseURL: pooled, RedisURL: testenv.StartRedis(t).URL}, bouncer)
	require.NotContains(t, postgres.Log(), "prepared statement")
}
