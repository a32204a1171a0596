package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/testenv"
)

const api = "github.com/acme/api"

func TestClonesByAnyURLShareOneKey(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"ssh":         `[remote "origin"] url = ` + origin,
		"https":       `[remote "origin"] url = https://me:not-a-real-token@github.com/Acme/API`,
		"shortcut":    `[remote "origin"] url = gh:api` + "\n" + `[url "https://github.com/acme/"] insteadOf = gh:`,
		"mirror":      `[remote "origin"] url = ` + origin + "\n" + `[url "https://mirror.example.com/"] insteadOf = git@github.com:`,
		"only remote": `[remote "my.hub"] url = ` + origin,
		"two urls":    `[remote "origin"] url = ` + origin + "\nurl = https://example.com/backup/api",
	} {
		r := newRepo(t, "")
		r.write(".git/config", config)
		want := workspace.Repo{Root: r.dir, URL: api, Key: repokey.Key(api), Name: "acme/api", Branch: "main"}
		assert.Equal(t, want, r.file("a.go").Repo, name)
	}
}

// wrap puts a script in front of a real program, which the script finds in $real.
func wrap(t *testing.T, program, script string) {
	testenv.Program(t, "sh")
	real := testenv.Program(t, program)
	bin := folder(t)
	bin.write(program, "#!/bin/sh\nreal='"+real+"'\n"+script+"\n")
	t.Setenv("PATH", bin.dir+":"+os.Getenv("PATH"))
}

func TestAnSSHAliasIsResolvedUnlessItIsOnePersonsRoute(t *testing.T) {
	home := folder(t)
	home.write("config", "Host work github.com-work\n HostName ssh.github.com\nHost forge\n HostName git.example.com\nHost git.example.com\n HostName 10.0.0.7\n")
	wrap(t, "ssh", `exec "$real" -F '`+home.dir+`/config' "$@"`)
	for remote, want := range map[string]string{
		"work:acme/api":                    api,
		"git@github.com-work:acme/api.git": api,
		"ssh://forge/acme/api":             "git.example.com/acme/api",
		"git@git.example.com:acme/api":     "git.example.com/acme/api",
	} {
		assert.Equal(t, want, newRepo(t, remote).file("a.go").Repo.URL, remote)
	}
}

func TestAForkJoinsItsUpstreamOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	r := newRepo(t, "git@github.com:fork/api.git")
	r.git("remote", "add", "upstream", origin)
	settle()
	assert.Equal(t, "fork/api", r.file("a.go").Repo.Name)
	r.git("config", "brainmod.remote", "upstream")
	assert.Equal(t, repokey.Key(api), r.file("a.go").Scope)

	r.git("config", "brainmod.remote", "typo")
	files, err := r.Files(t.Context(), r.dir, []string{"a.go"})
	require.ErrorContains(t, err, "brainmod.remote names no remote")
	assert.Equal(t, "fork/api", files[0].Repo.Name)

	r.git("remote", "rename", "origin", "mine")
	files, err = r.Files(t.Context(), r.dir, []string{"a.go"})
	require.ErrorContains(t, err, "several remotes and no origin")
	assert.False(t, files[0].Shared)
}

func TestARepoWithNoUsableRemoteMatchesOnlyItsOwnClones(t *testing.T) {
	t.Parallel()
	r := folder(t)
	r.git("init", "--quiet", "one/api")
	r.git("init", "--quiet", "two/api")
	r.git("clone", "--quiet", "one/api", "copy")
	one, two, clone := r.file("one/api/a.go"), r.file("two/api/a.go"), r.file("copy/a.go")
	assert.NotEqual(t, one.Scope, two.Scope)
	assert.Equal(t, one.Scope+one.Hash, clone.Scope+clone.Hash)
	for _, file := range []workspace.File{one, two, clone} {
		assert.True(t, file.Repo.Local)
		assert.False(t, file.Shared)
		assert.Equal(t, "api", file.Repo.Name)
	}
}

func TestEverySpellingOfAFileIsOneHold(t *testing.T) {
	t.Parallel()
	r, outside := newRepo(t, origin), folder(t)
	r.write("src/caf\u00e9.ts", "")
	require.NoError(t, os.Symlink(r.dir, filepath.Join(outside.dir, "checkout")))
	require.NoError(t, os.Symlink("src/caf\u00e9.ts", filepath.Join(r.dir, "link.ts")))
	for _, path := range []string{
		"src/caf\u00e9.ts", "SRC/Caf\u00e9.ts", "src/cafe\u0301.ts", "src\\caf\u00e9.ts", "a/../src/caf\u00e9.ts",
		"link.ts", filepath.Join(outside.dir, "checkout/src/caf\u00e9.ts"),
	} {
		file := r.file(path)
		assert.Equal(t, repokey.FileHash(api, "src/caf\u00e9.ts"), file.Hash, path)
		assert.True(t, file.Shared, path)
	}
	require.NoError(t, os.Symlink("new/deep", filepath.Join(r.dir, "dangling")))
	assert.Equal(t, "new/deep/a.go", r.file("dangling/a.go").Path)

	r.git("config", "core.ignoreCase", "true")
	assert.Equal(t, "src/New.ts", r.file("SRC/New.ts").Path)
}

func TestTheRepoComesFromTheFile(t *testing.T) {
	t.Parallel()
	r, library, elsewhere := newRepo(t, origin), newRepo(t, ""), folder(t)
	r.commit("src/a.go")
	library.commit("lib.go")
	r.git("submodule", "--quiet", "add", library.dir, "vendor/lib")
	r.git("-C", "vendor/lib", "remote", "set-url", "origin", "https://github.com/acme/lib")
	r.git("worktree", "add", "--quiet", "-b", "feature/tax", filepath.Join(elsewhere.dir, "tax"))
	r.write("docs/.git/junk", "")

	files, err := r.Files(t.Context(), filepath.Join(r.dir, "src"), []string{
		"a.go", "not/yet/made.go", "../vendor/lib/lib.go", filepath.Join(elsewhere.dir, "tax/src/a.go"), "../docs/a.md",
	})
	require.NoError(t, err)
	var got []string
	for _, file := range files {
		got = append(got, file.Repo.Name+" "+file.Repo.Branch+" "+file.Path)
	}
	assert.Equal(t, []string{
		"acme/api main src/a.go", "acme/api main src/not/yet/made.go", "acme/lib main lib.go",
		"acme/api feature/tax src/a.go", "acme/api main docs/a.md",
	}, got)
	assert.Equal(t, files[0].Hash, files[3].Hash)

	for _, path := range []string{filepath.Join(elsewhere.dir, "notes.txt"), filepath.Join(r.dir, ".git", "hooks", "pre-push")} {
		file := r.file(path)
		assert.Equal(t, workspace.File{Abs: path, Path: path, Hash: file.Hash, Scope: workspace.Disk}, file)
	}
	_, ok := r.Repo(t.Context(), elsewhere.dir)
	assert.False(t, ok)
}

func TestABranchSwitchShowsAtOnce(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	commit := r.commit("a.go")
	settle()
	assert.Equal(t, "main", r.file("a.go").Repo.Branch)
	for _, branch := range []string{"tax1", "tax2"} {
		r.git("switch", "--quiet", "--create", branch)
		assert.Equal(t, branch, r.file("a.go").Repo.Branch)
	}
	r.git("switch", "--quiet", "--detach")
	assert.Equal(t, commit[:7], r.file("a.go").Repo.Branch)
}

func TestAPrivateRepoSharesNothingInAnyWorktree(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	r.commit()
	r.git("config", "extensions.worktreeConfig", "true")
	linked := r.in(filepath.Join(folder(t).dir, "linked"))
	r.git("worktree", "add", "--quiet", linked.dir)
	settle()
	require.True(t, linked.file("a.go").Shared)
	require.NoError(t, r.SetPrivate(t.Context(), r.dir, true))
	assert.False(t, linked.file("a.go").Shared)
	assert.Equal(t, repokey.Key(api), linked.file("a.go").Scope)
	require.NoError(t, r.SetPrivate(t.Context(), linked.dir, false))
	assert.True(t, r.file("a.go").Shared)

	linked.git("config", "--worktree", "brainmod.private", "ture")
	assert.False(t, linked.file("a.go").Shared, "a typo errs on the private side")
	assert.ErrorIs(t, r.SetPrivate(t.Context(), t.TempDir(), true), workspace.ErrNoRepo)
}

func TestInheritedGitVariablesAreNotUsed(t *testing.T) {
	r, other := newRepo(t, origin), newRepo(t, "https://github.com/acme/other")
	t.Setenv("GIT_DIR", filepath.Join(other.dir, ".git"))
	assert.Equal(t, api, r.file("a.go").Repo.URL)
}

func TestAFailureStillGivesFilesThatStayOnThisMachine(t *testing.T) {
	r := newRepo(t, origin)
	files, err := r.Files(t.Context(), r.dir, []string{"a\x00b", strings.Repeat("a/", 20_000), "a.go"})
	require.ErrorContains(t, err, "no file name")
	assert.Equal(t, []bool{false, false, true}, []bool{files[0].Shared, files[1].Shared, files[2].Shared})

	r.write(".git/config", "[broken")
	_, err = r.Files(t.Context(), r.dir, []string{"a.go"})
	require.ErrorContains(t, err, "bad config line")

	t.Setenv("PATH", "")
	files, err = r.Files(t.Context(), r.dir, []string{"a.go"})
	require.ErrorContains(t, err, "install git")
	assert.Equal(t, workspace.Disk, files[0].Scope)
	assert.NotEmpty(t, files[0].Hash)
}
