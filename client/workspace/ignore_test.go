package workspace_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/workspace"
)

func TestAnIgnoredFileCollidesOnlyWithItself(t *testing.T) {
	t.Parallel()
	r, clone := newRepo(t, origin), newRepo(t, origin)
	r.commit("tracked.log")
	for _, each := range []repo{r, clone} {
		each.write(".gitignore", "*.log\n!keep.log\nbuild/\n")
	}
	for path, ignored := range map[string]bool{
		"a.log": true, "build/not/yet.js": true, ":odd\nname.log": true,
		"keep.log": false, "tracked.log": false, "app/[id]/page.tsx": false, "-n": false, ":(icase)a": false,
	} {
		assert.Equal(t, ignored, r.file(path).Scope == workspace.Disk, path)
		assert.Equal(t, !ignored, r.file(path).Shared, path)
	}
	assert.NotEqual(t, r.file("a.log").Hash, clone.file("a.log").Hash)
}

func TestAChangeToWhatIsIgnoredShowsAtOnce(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	r.git("config", "core.excludesFile", filepath.Join(r.dir, "mine"))
	for _, source := range []string{".gitignore", "src/.gitignore", ".git/info/exclude", "mine"} {
		for _, pattern := range []string{"*.tmp", "*.bak"} {
			r.write(source, pattern)
			assert.Equal(t, pattern == "*.bak", r.file("src/a.tmp").Shared, source)
			settle()
			assert.Equal(t, pattern == "*.bak", r.file("src/a.tmp").Shared, source)
		}
	}
	require.False(t, r.file("a.bak").Shared)
	r.write("a.bak", "")
	r.git("add", "--force", "a.bak")
	assert.True(t, r.file("a.bak").Shared)
}

func TestAWarmCallStartsNoProcess(t *testing.T) {
	r, log := newRepo(t, origin), filepath.Join(t.TempDir(), "log")
	r.write(".gitignore", "*.log")
	r.commit("a.go")
	wrap(t, "git", `echo "$@" >>'`+log+`'; exec "$real" "$@"`)
	ask := func(name string) {
		r.file(name + "/a.go")
		r.file(name + "/a.log")
		r.snapshot()
	}
	settle()
	ask("cold")
	require.NoError(t, os.Remove(log))
	ask("warm")
	assert.NoFileExists(t, log)
}

func TestAHungGitIsGivenUpOnAndNothingIsShared(t *testing.T) {
	r := newRepo(t, origin)
	wrap(t, "git", `case "$*" in *check-ignore*) exec sleep 60;; esac; exec "$real" "$@"`)
	settle()
	r.snapshot()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	files, err := r.Files(ctx, r.dir, []string{"a.go"})
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, "a.go", files[0].Path)
	assert.False(t, files[0].Shared)
}

func TestLongListsFromManyCallersGetTheirOwnAnswers(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	r.write(".gitignore", "*[02468].txt")
	var callers sync.WaitGroup
	for caller := range 4 {
		callers.Go(func() {
			paths := make([]string, 3000)
			for i := range paths {
				paths[i] = fmt.Sprintf("a/folder/with/a/long/name/%d.txt", i+caller)
			}
			files, err := r.Files(t.Context(), r.dir, paths)
			assert.NoError(t, err)
			for i, file := range files {
				assert.Equal(t, (i+caller)%2 == 1, file.Shared)
			}
			r.Close()
		})
	}
	callers.Wait()
}
