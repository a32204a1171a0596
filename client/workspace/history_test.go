package workspace_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/workspace"
)

func day(n int) time.Time { return time.Unix(1_700_000_000, 0).AddDate(0, 0, n) }

// on runs a git command that makes a commit, dated day n.
func (r repo) on(n int, args ...string) string {
	r.git("add", "--all")
	cmd := workspace.GitCommand(r.t.Context(), r.dir, append(args, "--message=Change")...)
	cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_COMMITTER_DATE=%d +0000", day(n).Unix()))
	require.NoError(r.t, cmd.Run())
	return r.git("rev-parse", "HEAD")
}

func TestTheDefaultBranchIsTheRemotesWhenThereIsOne(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	head := func() string {
		commit, err := r.DefaultHead(t.Context(), r.dir)
		require.NoError(t, err)
		return commit
	}
	assert.Empty(t, head())
	first, second := r.commit("a"), r.commit("a")
	r.git("switch", "--quiet", "--create", "feature")
	third := r.commit("a")
	assert.Equal(t, second, head())
	r.git("update-ref", "refs/remotes/origin/main", first)
	assert.Equal(t, first, head())
	r.git("update-ref", "refs/remotes/origin/develop", third)
	r.git("remote", "set-head", "origin", "develop")
	assert.Equal(t, third, head())
}

func TestAChangeCountsFromWhenItReachedTheDefaultBranch(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	last := func(r repo, since int, paths ...string) string {
		commit, at, err := r.LastChange(t.Context(), r.dir, paths, day(since))
		require.NoError(t, err)
		assert.Equal(t, commit != "", at.After(day(since)))
		return commit
	}
	r.write("billing/tax.go", "1")
	r.write("auth.go", "1")
	r.on(1, "commit")
	r.git("switch", "--quiet", "--create", "feature")
	r.write("billing/tax.go", "2")
	r.on(2, "commit")
	assert.Empty(t, last(r, 1, "billing"))

	r.git("switch", "--quiet", "main")
	merge := r.on(5, "merge", "--no-ff", "feature")
	assert.Equal(t, merge, last(r, 3, "../outside", "billing/"))
	assert.Empty(t, last(r, 5, "billing"))
	assert.Empty(t, last(r, 3, "auth.go", "*"))
	assert.Empty(t, last(r, 3))

	shallow := folder(t)
	shallow.git("clone", "--quiet", "--depth=1", "file://"+r.dir, ".")
	assert.Empty(t, last(shallow, 3, "auth.go"))
}
