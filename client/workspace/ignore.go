package workspace

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	ignorerIdle = 5 * time.Minute
	// maxIgnoreFiles bounds what one git process is remembered to have read.
	maxIgnoreFiles = 10_000
)

// ignored gives the paths that git ignores. A tracked file is never ignored,
// but the index is large and changes often, so only paths that match a pattern
// are put to a git that reads it.
func (t *worktree) ignored(ctx context.Context, c *checkout, paths []string) (map[string]bool, error) {
	matched, err := t.patterns.ask(ctx, c, paths)
	if len(matched) == 0 {
		return nil, err
	}
	return t.indexed.ask(ctx, c, slices.Collect(maps.Keys(matched)))
}

// ignorer keeps a `git check-ignore` running. That git may keep any file that
// it has read, so it is replaced when one that bears on a question has changed.
type ignorer struct {
	readsIndex bool

	mu       sync.Mutex
	cmd      *exec.Cmd
	in       io.WriteCloser
	out      *bufio.Reader
	checkout *checkout
	read     *sources
	idle     *time.Timer
}

func (g *ignorer) ask(ctx context.Context, c *checkout, paths []string) (map[string]bool, error) {
	ctx, cancel := context.WithTimeout(ctx, quickTimeout)
	defer cancel()
	files := g.sources(c, paths)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.checkout != c || g.read.racy || len(g.read.files) > maxIgnoreFiles || slices.ContainsFunc(files, g.read.changed) {
		g.stop()
	}
	for {
		fresh := g.cmd == nil
		if fresh {
			if err := g.start(c); err != nil {
				return nil, gitError(c.repo.Root, err)
			}
		}
		g.read.asked = time.Now()
		g.read.add(files...)
		ignored, err := g.exchange(ctx, paths)
		if err == nil {
			g.idle.Reset(ignorerIdle)
			return ignored, nil
		}
		g.stop()
		if fresh || ctx.Err() != nil {
			return nil, fmt.Errorf("git check-ignore in %s: %w", c.repo.Root, cmp.Or(ctx.Err(), err))
		}
	}
}

// sources lists every file that git may consult for these paths.
func (g *ignorer) sources(c *checkout, paths []string) []string {
	files := []string{
		filepath.Join(c.commonDir, "info", "exclude"),
		absolute(c.repo.Root, cmp.Or(c.config.get("core.excludesfile"), userGitFile("ignore"))),
	}
	if g.readsIndex {
		files = append(files, filepath.Join(c.gitDir, "index"))
	}
	seen := map[string]bool{}
	for _, file := range paths {
		for dir := path.Dir(file); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			files = append(files, filepath.Join(c.repo.Root, dir, ".gitignore"))
		}
	}
	return files
}

func (g *ignorer) start(c *checkout) error {
	// A monitor is a program named by the repo's config, and is of no use here.
	args := []string{"-c", "core.fsmonitor=", "check-ignore", "--stdin", "-z", "--verbose", "--non-matching"}
	if !g.readsIndex {
		args = append(args, "--no-index")
	}
	cmd := GitCommand(context.Background(), c.repo.Root, args...)
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	g.cmd, g.in, g.out = cmd, in, bufio.NewReader(out)
	g.checkout, g.read = c, newSources()
	g.idle = time.AfterFunc(ignorerIdle, g.close)
	return nil
}

func (g *ignorer) exchange(ctx context.Context, paths []string) (map[string]bool, error) {
	process, in := g.cmd.Process, g.in
	defer context.AfterFunc(ctx, func() { _ = process.Kill() })()
	// Writing and reading overlap, or a long list would fill both pipes. A failed
	// write shows as a failed read. "./" stops a leading colon being pathspec magic.
	go func() { _, _ = io.WriteString(in, "./"+strings.Join(paths, "\x00./")+"\x00") }()
	ignored := map[string]bool{}
	for _, file := range paths {
		var answer [4]string // source, line, pattern, path
		for i := range answer {
			field, err := g.out.ReadString(0)
			if err != nil {
				return nil, err
			}
			answer[i] = strings.TrimSuffix(field, "\x00")
		}
		if pattern := answer[2]; pattern != "" && pattern[0] != '!' {
			ignored[file] = true
		}
	}
	return ignored, nil
}

func (g *ignorer) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stop()
}

func (g *ignorer) stop() {
	if g.cmd == nil {
		return
	}
	g.idle.Stop()
	_ = g.cmd.Process.Kill()
	_ = g.cmd.Wait()
	g.cmd, g.checkout = nil, nil
}
