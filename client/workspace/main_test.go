package workspace_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/workspace"
)

const origin = "git@github.com:acme/api.git"

// TestMain keeps the developer's own git config out of the tests.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		os.Setenv(name, home)
	}
	config := "[user]\nname = Test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n[gc]\nauto = 0\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600); err != nil {
		panic(err)
	}
	m.Run()
}

// repo is a real git repo, and a Workspace to look at it with.
type repo struct {
	t   testing.TB
	dir string
	*workspace.Workspace
}

func folder(t testing.TB) repo {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	r := repo{t, dir, workspace.New()}
	t.Cleanup(r.Close)
	return r
}

func newRepo(t testing.TB, remote string) repo {
	r := folder(t)
	r.git("init", "--quiet", "--template=", "--initial-branch=main")
	if remote != "" {
		r.git("remote", "add", "origin", remote)
	}
	return r
}

func (r repo) in(dir string) repo {
	r.dir = dir
	return r
}

func (r repo) git(args ...string) string {
	r.t.Helper()
	out, err := workspace.Git(r.t.Context(), r.dir, args...)
	require.NoError(r.t, err)
	return out
}

func (r repo) write(path, content string) {
	r.t.Helper()
	path = filepath.Join(r.dir, path)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o700))
}

func (r repo) commit(paths ...string) string {
	r.t.Helper()
	for _, path := range paths {
		r.write(path, time.Now().String())
	}
	r.git("add", "--all")
	r.git("commit", "--quiet", "--allow-empty", "--message=Change")
	return r.git("rev-parse", "HEAD")
}

func (r repo) file(path string) workspace.File {
	r.t.Helper()
	files, err := r.Files(r.t.Context(), r.dir, []string{path})
	require.NoError(r.t, err)
	return files[0]
}

// settle lets the clock that dates files move past what was just written. It
// is the kernel's clock, so a test cannot move it.
func settle() { time.Sleep(40 * time.Millisecond) }
