package replica

import (
	"cmp"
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

// See takes note of a checkout, and of whether its repo is private now.
func (r *Replica) See(ctx context.Context, repo workspace.Repo) error {
	if err := r.write(ctx, func(w *write) error { return w.see(ctx, repo) }); err != nil || !repo.Shared() {
		return err
	}
	// A private checkout that is gone must not speak for this one for ever.
	gone, err := r.lookAgain(ctx, `repo = $1 AND NOT shared`, repo.Key)
	for _, root := range gone {
		err = cmp.Or(err, r.write(ctx, func(w *write) error {
			return w.exec(ctx, `DELETE FROM checkouts WHERE repo = $1 AND root = $2`, repo.Key, root)
		}))
	}
	return err
}

// lookAgain asks git whether the checkouts that meet a condition are private
// now. It gives the roots of those that are gone, which stay as they were.
func (r *Replica) lookAgain(ctx context.Context, condition string, args ...any) (gone []string, err error) {
	known, err := store.All(ctx, r.db, func(c *workspace.Repo) []any { return []any{&c.Key, &c.Root, &c.Private} },
		`SELECT repo, root, NOT shared FROM checkouts WHERE NOT no_remote AND `+condition, args...)
	for _, was := range known {
		switch now, ok := r.ws.Repo(ctx, was.Root); {
		case !ok && exists(filepath.Join(was.Root, ".git")): // git failed, which tells nothing
		case now.Key != was.Key || now.Root != was.Root:
			gone = append(gone, was.Root)
		case now.Private != was.Private:
			err = cmp.Or(err, r.write(ctx, func(w *write) error { return w.see(ctx, now) }))
		}
	}
	return gone, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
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
	if exists(filepath.Join(repo.Root, path)) {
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
