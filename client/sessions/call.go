package sessions

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/brainmod/brainmod/client/options"
	"github.com/brainmod/brainmod/client/repobrain"
	"github.com/brainmod/brainmod/client/shell"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/wire"
)

// call is one use of a tool, from before it runs until after.
type call struct {
	id, tool, command string
	began             time.Time
	written           []workspace.File // all that it writes
	files             []workspace.File // those of them that can collide
	before            []fs.FileInfo    // files, as they were on disk
	snapshots         []*workspace.Snapshot
	concerns          []concern

	stage    stage
	holds    []conflict
	accepted map[peerID]bool
	nobody   bool // its question found nobody to ask
}

type stage int

const (
	deciding stage = iota
	askingGuard
	askingHold
	composing
	running
	awaitingPermission
)

// callID makes do for hosts that give a call no id.
func callID(e wire.Event) string {
	return cmp.Or(e.Call, e.Tool+"\x00"+e.Command+"\x00"+strings.Join(e.Paths, "\x00"))
}

func (c *call) mode(s *session) string {
	if c.nobody {
		return s.options.HoldModeHeadless
	}
	return s.mode()
}

func (c *call) canAsk(s *session) bool { return s.Mod && !s.Headless && !c.nobody }

// describe works out what a tool will write. Unlocked.
func (b *Sessions) describe(ctx context.Context, s *session, e wire.Event) (*call, *shell.Script) {
	c := &call{id: callID(e), tool: e.Tool, command: e.Command, began: b.Now(), accepted: map[peerID]bool{}}
	paths := e.Paths
	var script *shell.Script
	if e.Command != "" && !e.Opaque {
		home, _ := os.UserHomeDir()
		// What cannot be parsed is still noticed afterwards.
		if script, _ = shell.Parse(e.Command, e.Dir, home); script != nil {
			paths = append(slices.Clone(paths), script.Writes()...)
		}
	}
	files, err := b.Workspace.Files(ctx, e.Dir, paths)
	b.complain(s, err)
	seen := map[fileKey]bool{}
	for _, file := range files {
		if seen[keyOf(file)] {
			continue
		}
		seen[keyOf(file)] = true
		c.written = append(c.written, file)
		if file.Policy != workspace.Ignore {
			info, _ := os.Stat(file.Abs)
			c.files, c.before = append(c.files, file), append(c.before, info)
		}
	}
	return c, script
}

// complain shows the person a fault in their setup, once. Unlocked.
func (b *Sessions) complain(s *session, err error) {
	if err == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if s.first(b.Now(), err.Error()) {
		s.notice(err.Error())
	}
}

// Unlocked.
func (b *Sessions) beforeTool(ctx context.Context, s *session, e wire.Event) wire.Verdict {
	return b.decide(ctx, s, b.begin(ctx, s, e))
}

// begin records a call that has yet to be decided. Unlocked.
func (b *Sessions) begin(ctx context.Context, s *session, e wire.Event) *call {
	c, script := b.describe(ctx, s, e)
	worktrees := b.worktrees(ctx, e, script)
	c.concerns = guard(c.written, worktrees, script)
	if e.Command != "" && (script == nil || !script.ReadOnly()) {
		for _, root := range worktrees {
			if snapshot, err := b.Workspace.Snapshot(ctx, root); err == nil && snapshot != nil {
				c.snapshots = append(c.snapshots, snapshot)
			}
		}
	}
	reads, _ := b.Workspace.Files(ctx, e.Dir, e.Reads) // any fault shows at the next edit

	b.mu.Lock()
	defer b.mu.Unlock()
	s.calls[c.id] = c
	for _, file := range reads {
		s.reads = bounded(s.reads, file)
	}
	if len(c.written) > 0 && c.written[0].Repo.Root != "" {
		s.LastRoot = c.written[0].Repo.Root
	}
	return c
}

// worktrees returns the roots of those in which a command runs. Unlocked.
func (b *Sessions) worktrees(ctx context.Context, e wire.Event, script *shell.Script) (roots []string) {
	const most = 8
	if e.Command == "" {
		return nil
	}
	folders := []string{e.Dir}
	if script != nil {
		folders = append(folders, script.Folders()...)
	}
	for _, folder := range folders[:min(len(folders), most)] {
		if folder == "" {
			continue
		}
		if repo, ok := b.Workspace.Repo(ctx, folder); ok && !slices.Contains(roots, repo.Root) {
			roots = append(roots, repo.Root)
		}
	}
	return roots
}

// decide takes a call as far as it can go without the person: guards first, then the hold. Unlocked.
func (b *Sessions) decide(ctx context.Context, s *session, c *call) wire.Verdict {
	b.mu.Lock()
	verdict, stopped := b.judgeConcerns(s, c)
	b.mu.Unlock()
	if stopped {
		return verdict
	}
	var holds []conflict
	if len(c.files) > 0 {
		holds = b.claim(ctx, s, c)
	}
	if len(holds) == 0 && len(c.written) > 0 {
		b.cover(s, c.written)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	c.holds = holds
	switch {
	case len(holds) == 0:
		s.run(c)
		return wire.Verdict{}
	case c.canAsk(s) && c.mode(s) == options.Ask:
		s.Asked[holds[0].peer()]++
		return b.askAboutHold(s, c)
	}
	return b.refuseHeld(s, c, "")
}

func (s *session) run(c *call) {
	c.stage = running
	s.setStatus(label(c.tool))
	if len(c.written) > 0 && c.command == "" {
		s.running = c.written[0]
	}
	delete(s.Allowed, commandSubject(c.command)) // a command is allowed once
}

// refuse drops a call that will not run.
func (s *session) refuse(c *call, reason string) wire.Verdict {
	delete(s.calls, c.id)
	s.setStatus(wire.StatusThinking)
	return wire.Verdict{Deny: reason}
}

func (s *session) setStatus(status string) { s.Status, s.running = status, workspace.File{} }

// Unlocked.
func (b *Sessions) asking(s *session, e wire.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s.Status = wire.StatusAsking
	for _, c := range s.calls {
		if c.stage == running && (e.Call == "" || e.Call == c.id) {
			c.stage = awaitingPermission
		}
	}
}

// keepFresh renews the claims of edits that wait on a permission prompt. A hook
// may never hear that the person said no, so its claims are not renewed for ever.
func (b *Sessions) keepFresh(s *session) {
	now := b.Now()
	for _, c := range s.calls {
		if c.stage != awaitingPermission || !s.Mod && now.Sub(c.began) > wire.MaxWindow {
			continue
		}
		for _, file := range c.files {
			if t := s.Touches[keyOf(file)]; t != nil && !t.Released && now.Sub(t.At) >= wire.HeartbeatEvery {
				b.touch(s, file, false)
			}
		}
	}
}

// afterEdit returns the problems that a call left in the repo's brain. Unlocked.
func (b *Sessions) afterEdit(c *call) (problems []string) {
	for root, paths := range pathsByRoot(c.written) {
		if problem := repobrain.AfterEdit(root, paths, b.Now()); problem != "" {
			problems = append(problems, problem)
		}
	}
	return problems
}

func pathsByRoot(files []workspace.File) map[string][]string {
	paths := map[string][]string{}
	for _, file := range files {
		if file.Repo.Root != "" {
			paths[file.Repo.Root] = append(paths[file.Repo.Root], file.Path)
		}
	}
	return paths
}
