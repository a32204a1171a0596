package replica

import (
	"context"
	"os"
	"path/filepath"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/store"
)

// unsharedRepos are those of which nothing may be sent. One private clone is enough.
const unsharedRepos = `(SELECT repo FROM checkouts WHERE NOT shared)`

func (w *write) isShared(ctx context.Context, repo string) (shared bool, err error) {
	err = w.QueryRowContext(ctx, `SELECT $1 NOT IN `+unsharedRepos, repo).Scan(&shared)
	return shared, err
}

// see records a checkout. If it has gained its first remote, and so a new key, its notes follow.
func (w *write) see(ctx context.Context, repo workspace.Repo) error {
	if repo.Key == "" {
		return nil
	}
	if !repo.Local {
		moved, err := w.read(ctx, w, `repo IN (SELECT repo FROM checkouts WHERE root = $3 AND no_remote)`, repo.Root)
		if err != nil {
			return err
		}
		for _, r := range moved {
			r.Repo, r.RepoName, w.reindex = repo.Key, repo.Name, true
			if err := w.store(ctx, r); err != nil {
				return err
			}
		}
	}
	return w.exec(ctx, `
		INSERT INTO checkouts (repo, root, shared, no_remote) VALUES ($1, $2, $3, $4)
		ON CONFLICT DO UPDATE SET shared = $3 WHERE shared <> $3`, repo.Key, repo.Root, repo.Shared(), repo.Local)
}

// See takes note of a checkout, and of whether it is private now.
func (r *Replica) See(ctx context.Context, repo workspace.Repo) error {
	return r.write(ctx, func(w *write) error { return w.see(ctx, repo) })
}

// lookAgain asks git whether the checkouts that meet a condition are private
// now. One that is gone stays as it was.
func (r *Replica) lookAgain(ctx context.Context, condition string, args ...any) error {
	type checkout struct {
		repo, root string
		shared     bool
	}
	known, err := store.All(ctx, r.db, func(c *checkout) []any { return []any{&c.repo, &c.root, &c.shared} },
		`SELECT repo, root, shared FROM checkouts WHERE NOT no_remote AND `+condition, args...)
	for _, c := range known {
		if repo, ok := r.ws.Repo(ctx, c.root); ok && repo.Key == c.repo && repo.Shared() != c.shared {
			repo.Root = c.root
			if err := r.See(ctx, repo); err != nil {
				return err
			}
		}
	}
	return err
}

// inRepo makes an absolute path relative to the top of the repo. One that is
// outside it stays outside, for validation to refuse.
func inRepo(repo workspace.Repo, path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	for dir := filepath.Clean(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if real, _ := filepath.EvalSymlinks(dir); real == repo.Root {
			relative, _ := filepath.Rel(dir, path)
			return filepath.ToSlash(relative)
		}
	}
	if _, err := os.Lstat(filepath.Join(repo.Root, path)); err == nil {
		return path // such as /src, meant from the top of the repo
	}
	return "../" + filepath.Base(path)
}

func allInRepo(repo workspace.Repo, paths []string) []string {
	relative := make([]string, len(paths))
	for i, path := range paths {
		relative[i] = inRepo(repo, path)
	}
	return relative
}
