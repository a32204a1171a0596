//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/agent"
)

func TestAHoldLastsAsLongAsItsClaude(t *testing.T) {
	ana, ben := startServer(t).team()
	ana.Env = append(ana.Env, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1") // so that a subagent takes its steps in turn
	holder, rival := ana.terminal(), ben.claude().SDK()
	turn(holder, "Fix the rounding", ana.edit(invoice))

	stillHeld := func(after string) {
		t.Helper()
		rival.Prompt("Add VAT", ben.edit(invoice))
		require.Contains(t, rival.Answer("Wait"), "ana", after)
		rival.Idle()
		turn(holder, "Edit it after "+after, agent.Read(ana.path(invoice)), agent.Write(ana.path(invoice), after))
		require.Equal(t, after, ana.Run(ana.root, "cat", invoice), "a session never holds itself")
	}

	holder.Type("/clear")
	holder.Lose("Fix the rounding")
	stillHeld("clearing")

	module := filepath.Join(ana.ClaudeDir(), "skills", "brainmod", "hooks", "register.tsx")
	source, err := os.ReadFile(module)
	require.NoError(t, err)
	changed := strings.Replace(string(source), "session = new Session(", "$.ui.log('a new copy')\nsession = new Session(", 1)
	require.NoError(t, os.WriteFile(module, []byte(changed), 0o600))
	holder.Type("/reload-plugins")
	holder.See("a new copy")
	stillHeld("a reload")

	first := ana.daemon()
	require.NoError(t, first.Kill())
	testenv.Eventually(t, func(t require.TestingT) { require.NotEqual(t, first.Pid, ana.daemon().Pid) })
	stillHeld("a daemon restart")

	subagent := agent.Step{Tool: "Agent", Input: agent.Object{"description": "Round", "prompt": "Round it"}}
	turn(holder, "Delegate it", subagent, agent.Read(ana.path(invoice)), agent.Write(ana.path(invoice), "by a subagent"), agent.Step{Text: "Rounded."})
	assert.Equal(t, "by a subagent", ana.Run(ana.root, "cat", invoice))
	show(t, holder.Screen())

	watcher := ben.terminal()
	watcher.See("fix-rounding")
	holder.Kill()
	since := time.Now()
	watcher.Lose("fix-rounding")
	t.Log("the killed session left the band after", time.Since(since))
	rival.Prompt("Add VAT", ben.edit(invoice))
	rival.Idle()
	assert.True(t, ben.has(invoice))
}

func TestWorkGoesOnWithoutTheServerAndProtectionResumes(t *testing.T) {
	s := startServer(t)
	ana, ben := s.team()
	first, second := ana.terminal(), ben.terminal()

	for _, outage := range []struct {
		name       string
		begin, end func()
	}{
		{"hung", func() { require.NoError(t, s.Signal(syscall.SIGSTOP)) }, func() { require.NoError(t, s.Signal(syscall.SIGCONT)) }},
		{"killed", s.Kill, func() { s.Start(t) }},
	} {
		during, after := outage.name+".ts", outage.name+"-after.ts"
		outage.begin()
		asked := len(first.Requests()) + 1
		finish := begin(first, "Edit while it is "+outage.name, ana.edit(during))
		first.Await(asked)
		since := time.Now()
		first.Await(asked + 1)
		t.Log("with the server", outage.name, "the edit took", time.Since(since))
		finish()
		require.True(t, ana.has(during))
		show(t, first.See("offline"))

		outage.end()
		first.Lose("offline")
		second.Lose("offline")
		turn(first, "Edit after it was "+outage.name, ana.edit(after))
		finish = begin(second, "Collide after it was "+outage.name, ben.edit(after), ben.edit(during))
		for _, file := range []string{after, during} {
			second.See(file+" was changed", "Go anyway")
			second.Choose("Wait")
		}
		finish()
		assert.False(t, ben.has(after) || ben.has(during))
	}
}

func TestWorkGoesOnWhileTheDaemonHangs(t *testing.T) {
	c := newMachine(t).clone(sshURL, "fix-rounding")
	terminal := c.terminal()
	daemon := c.daemon()
	require.NoError(t, daemon.Suspend())
	t.Cleanup(func() { _ = daemon.Resume() }) // in case the test stops early

	turn(terminal, "Fix the rounding", c.edit(invoice), c.edit("tax.ts"))
	assert.True(t, c.has(invoice) && c.has("tax.ts"))
	screen := terminal.See("unprotected")
	assert.Equal(t, 1, strings.Count(screen, "Edits are not being checked"))
	show(t, screen)

	require.NoError(t, daemon.Resume())
	terminal.Lose("unprotected")
}
