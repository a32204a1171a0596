package agent

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
)

// Claude is one Claude Code, to be run with Print, Terminal or SDK.
type Claude struct {
	*Model
	// Mode is the permission mode, acceptEdits unless changed.
	Mode string

	home *Home
	dir  string
	args []string
}

// Claude prepares a Claude Code that works in dir, with further arguments such as --plugin-dir.
func (h *Home) Claude(dir string, args ...string) *Claude {
	h.t.Helper()
	h.Link(testenv.Program(h.t, "claude"))
	return &Claude{Model: newModel(h.t), Mode: "acceptEdits", home: h, dir: dir, args: args}
}

func (c *Claude) command(args ...string) *exec.Cmd {
	args = slices.Concat(args, []string{"--permission-mode", c.Mode}, c.args)
	cmd := c.home.Command(c.dir, filepath.Join(c.home.Bin, "claude"), args...)
	cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+c.URL)
	return cmd
}

// Print starts `claude -p`, whose model replies with steps.
func (c *Claude) Print(prompt string, steps ...Step) *Process {
	c.t.Helper()
	c.Script(steps...)
	return start(c.t, c.command("-p", prompt))
}

// onboard records the answers to the questions of a first interactive start.
func (c *Claude) onboard() {
	path := filepath.Join(c.home.ClaudeDir(), ".claude.json")
	state := Object{}
	if saved, err := os.ReadFile(path); err == nil {
		require.NoError(c.t, json.Unmarshal(saved, &state))
	}
	projects, ok := state["projects"].(Object)
	if !ok {
		projects = Object{}
	}
	projects[c.dir] = Object{"hasTrustDialogAccepted": true}
	state["projects"], state["hasCompletedOnboarding"] = projects, true
	state["customApiKeyResponses"] = Object{"approved": []string{dummyKey}}
	require.NoError(c.t, os.MkdirAll(c.home.ClaudeDir(), 0o700))
	require.NoError(c.t, os.WriteFile(path, []byte(encode(state)), 0o600))
}
