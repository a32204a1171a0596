package workspace_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/workspace"
)

func (r repo) snapshot() *workspace.Snapshot {
	r.t.Helper()
	before, err := r.Snapshot(r.t.Context(), r.dir)
	require.NoError(r.t, err)
	return before
}

func (r repo) changedBy(command func()) (paths []string) {
	r.t.Helper()
	settle()
	before := r.snapshot()
	command()
	files, err := r.Changed(r.t.Context(), before)
	require.NoError(r.t, err)
	for _, file := range files {
		assert.Equal(r.t, r.file(file.Path), file)
		paths = append(paths, file.Path)
	}
	return paths
}

func TestOnlyWhatACommandNewlyChangedIsReported(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	r.commit("again", "before", "clean", "gone", "replaced", "same", "src/deep/a b", "staged")
	r.write("before", "dirty")
	r.write("again", "dirty")
	r.write("old", "written long ago")
	assert.Equal(t, []string{"again", "gone", "replaced", "src/deep/a b", "staged"}, r.changedBy(func() {
		r.write("again", "DIRTY")
		r.write("untracked", "new")
		r.write("same", r.git("show", "HEAD:same"))
		r.write("staged", "new")
		r.git("add", "staged")
		require.NoError(t, os.Rename(filepath.Join(r.dir, "old"), filepath.Join(r.dir, "replaced")))
		require.NoError(t, os.Remove(filepath.Join(r.dir, "gone")))
		require.NoError(t, os.RemoveAll(filepath.Join(r.dir, "src")))
	}))
	assert.Empty(t, r.changedBy(func() { r.write("another", "beside the deleted files") }))
}

func TestNothingIsReportedWhenHEADMoved(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	assert.Empty(t, r.changedBy(func() { r.commit("a") }))
	for _, move := range [][]string{{"commit", "--allow-empty", "--message=Empty"}, {"switch", "--create", "other"}, {"reset", "--soft", "HEAD~"}} {
		assert.Empty(t, r.changedBy(func() {
			r.write("a", move[0])
			r.git(move...)
		}), move)
	}
	assert.Empty(t, folder(t).changedBy(func() {}))
}

func BenchmarkLargeRepo(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		r := newRepo(b, origin)
		for i := range size {
			r.write(fmt.Sprintf("pkg%d/sub%d/file%d.go", i/1000, i/20, i), "package a")
		}
		r.write(".gitignore", "*.log")
		r.commit()
		r.write("pkg0/sub0/file0.go", "changed")
		settle()
		run := func(name string, step func(i int)) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					step(i)
				}
			})
		}
		run("cold file", func(int) { r.Close(); r.file("a.go") })
		run("new file", func(i int) { r.file(fmt.Sprintf("pkg0/sub0/new%d.go", i)) })
		run("ignored file", func(i int) { r.file(fmt.Sprintf("pkg0/sub0/new%d.log", i)) })
		run("snapshot", func(int) { r.snapshot() })
		run("changed", func(int) {
			_, err := r.Changed(b.Context(), r.snapshot())
			require.NoError(b, err)
		})
	}
}
