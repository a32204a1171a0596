// Package testenv gives tests the real things: Postgres, Redis and other
// programs on private ports, and a clock that moves only when told to.
package testenv

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for something that should happen at once.
const Patience = 60 * time.Second

var atExit struct {
	sync.Mutex
	armed bool
	steps []func()
}

// Main runs a package's tests and then removes what they shared. A package
// that uses Postgres or Binary must call it from TestMain.
func Main(m *testing.M) int {
	atExit.armed = true
	code := m.Run()
	for _, step := range atExit.steps {
		step()
	}
	return code
}

func onExit(t testing.TB, step func()) {
	require.True(t, atExit.armed, "call testenv.Main from TestMain")
	atExit.Lock()
	defer atExit.Unlock()
	atExit.steps = append(atExit.steps, step)
}

// Program returns the path of a program. Without it the test skips or, in CI, fails.
func Program(t testing.TB, name string) string {
	t.Helper()
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	// Debian keeps Postgres's programs and PgBouncer off a user's PATH.
	for _, folder := range []string{"/usr/lib/postgresql/*/bin/", "/usr/sbin/"} {
		if found, _ := filepath.Glob(folder + name); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	Missing(t, name)
	return ""
}

// Missing skips a test for want of something or, in CI, fails it.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", what)
	}
	t.Skipf("%s is not installed", what)
}

var binary struct {
	sync.Mutex
	path string
}

// Binary returns the path of a brainmod built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	binary.Lock()
	defer binary.Unlock()
	if binary.path == "" {
		dir, err := os.MkdirTemp("", "brainmod-bin")
		require.NoError(t, err)
		onExit(t, func() { os.RemoveAll(dir) })
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "github.com/brainmod/brainmod/cmd/brainmod")
		output, err := build.CombinedOutput()
		require.NoError(t, err, "%s", output)
		binary.path, err = exec.LookPath(filepath.Join(dir, "brainmod"))
		require.NoError(t, err)
	}
	return binary.path
}

// Address returns a free loopback address. Its port is below the range that the
// system hands out, so that it is still free when a server restarts on it.
func Address(t testing.TB) string {
	t.Helper()
	for range 100 {
		address := fmt.Sprintf("127.0.0.1:%d", 10_000+rand.IntN(22_000))
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no free port")
	return ""
}

// Eventually waits until check passes, and reports its last failure if it never does.
func Eventually(t testing.TB, check func(t require.TestingT)) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 2 * time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, 100*time.Millisecond) {
		if passes(check) {
			return
		}
		time.Sleep(pause)
	}
	check(t)
}

// Log returns a logger whose lines appear with a failing test.
func Log(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// Clock stands still until it is advanced.
type Clock struct{ nanos atomic.Int64 }

// NewClock returns a clock set to the present second.
func NewClock() *Clock {
	c := &Clock{}
	c.nanos.Store(time.Now().Truncate(time.Second).UnixNano())
	return c
}

// Now is the time to inject.
func (c *Clock) Now() time.Time { return time.Unix(0, c.nanos.Load()) }

// Advance moves the clock.
func (c *Clock) Advance(d time.Duration) { c.nanos.Add(int64(d)) }
