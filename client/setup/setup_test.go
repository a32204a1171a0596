package setup_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tailscale/hujson"

	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/client/setup"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/plugin"
)

const (
	claudeSettings = ".claude/settings.json"
	geminiSettings = ".gemini/settings.json"
	mod            = ".claude/skills/brainmod"
)

var (
	install = setup.Options{}
	hooks   = setup.Options{Hooks: true}
	remove  = setup.Options{Remove: true}
)

// home is an empty home folder with nothing on PATH.
type home struct {
	t   testing.TB
	env map[string]string
	setup.Machine
}

func newHome(t testing.TB) home {
	env := map[string]string{}
	return home{t, env, setup.Machine{Binary: "/opt/bin/brainmod", Home: t.TempDir(), Getenv: func(name string) string { return env[name] }}}
}

func (h home) path(name string) string { return filepath.Join(h.Home, name) }

func (h home) write(name, content string) {
	require.NoError(h.t, os.MkdirAll(filepath.Dir(h.path(name)), 0o700))
	require.NoError(h.t, os.WriteFile(h.path(name), []byte(content), 0o750))
}

func (h home) read(name string) string {
	content, err := os.ReadFile(h.path(name))
	require.NoError(h.t, err)
	return string(content)
}

func (h home) run(agent agents.Agent, options setup.Options) setup.Plan {
	h.t.Helper()
	plan, err := h.Plan(agent, options)
	require.NoError(h.t, err)
	require.NoError(h.t, plan.Apply())
	return plan
}

const theirs = `{
    "zebra": 1.50,
    "permissions": {"allow": ["Bash(a && b <c>)", "caf\u00e9"]},
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "say done; brainmod hook claude"}]}
        ],
        "Elsewhere": []
    },
    "alpha": true
}
`

func TestSetupThenRemoveGivesBackTheSameBytes(t *testing.T) {
	t.Parallel()
	commented := "// mine\n{\n\t\"hooks\": {\n\t\t\"Other\": [] // kept\n\t},\n\t\"theme\": \"dark\" /* too */\n}"
	for _, c := range [][3]string{
		{"claude", claudeSettings, theirs},
		{"claude", claudeSettings, strings.ReplaceAll(theirs, "\n", "\r\n")},
		{"claude", claudeSettings, `{"model":"opus"}`},
		{"codex", ".codex/hooks.json", "{}\n"},
		{"gemini", geminiSettings, commented},
		{"gemini", geminiSettings, "{\n  \"a\": 1 // last\n}\n"},
		{"cursor", ".cursor/hooks.json", `{"version": 1, "hooks": {"stop": [{"command": "./mine.sh"}]}}`},
	} {
		h, agent, file, before := newHome(t), agents.Agent(c[0]), c[1], c[2]
		h.write(file, before)
		require.Len(t, h.run(agent, hooks).Changes, 1)
		after := h.read(file)
		assert.Equal(t, len(agent.Events()), strings.Count(after, `"/opt/bin/brainmod hook `+c[0]+`"`), after)
		if strings.Contains(before, "\r\n") {
			assert.Equal(t, strings.Count(after, "\n"), strings.Count(after, "\r\n"))
		}
		assert.Empty(t, h.run(agent, hooks).Changes, "a second run changes nothing")
		h.run(agent, remove)
		assert.Equal(t, before, h.read(file))
		assert.Empty(t, h.run(agent, remove).Changes)
	}
}

func TestEachAgentGetsItsOwnFormat(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.env["CODEX_HOME"], h.env["CLAUDE_CONFIG_DIR"] = h.path("cx"), h.path("cl")
	for _, c := range [][4]string{
		{"claude", "cl/settings.json", "/hooks/PreToolUse", `[{"hooks":[{"type":"command","command":"/opt/bin/brainmod hook claude","timeout":3}]}]`},
		{"claude", "cl/settings.json", "/statusLine", `{"type":"command","command":"/opt/bin/brainmod hook statusline","refreshInterval":2}`},
		{"codex", "cx/hooks.json", "/hooks/SessionEnd", `[{"hooks":[{"type":"command","command":"/opt/bin/brainmod hook codex","timeout":3}]}]`},
		{"gemini", geminiSettings, "/hooks/BeforeTool", `[{"hooks":[{"name":"brainmod","type":"command","command":"/opt/bin/brainmod hook gemini","timeout":3000}]}]`},
		{"cursor", ".cursor/hooks.json", "/hooks/preToolUse", `[{"type":"command","command":"/opt/bin/brainmod hook cursor","timeout":3}]`},
		{"cursor", ".cursor/hooks.json", "/version", `1`},
	} {
		h.run(agents.Agent(c[0]), hooks)
		root, err := hujson.Parse([]byte(h.read(c[1])))
		require.NoError(t, err)
		assert.JSONEq(t, c[3], root.Find(c[2]).String())
	}
	assert.Equal(t, agents.All(), h.Found())
	assert.Empty(t, newHome(t).Found())
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	t.Parallel()
	for content, cause := range map[string]string{
		"{\n\"a\": }": "line 2", "[]": "not a JSON object", `{"a":1,}`: "trailing comma", "{\"a\":\"caf\xe9\"}": "not UTF-8",
		`{"hooks":[]}`: "hooks is not an object", `{"hooks":{"Stop":{}}}`: "hooks.Stop is not a list",
		strings.Repeat(" ", 2<<20): "over 1 MiB", strings.Repeat("[", 500_000): "lists and objects",
	} {
		h := newHome(t)
		h.write(claudeSettings, content)
		_, err := h.Plan(agents.Claude, hooks)
		assert.ErrorContains(t, err, cause)
		assert.ErrorContains(t, err, h.path(claudeSettings))
	}
}

func TestAMovedBinaryIsUpdatedInPlaceAndQuoted(t *testing.T) {
	t.Parallel()
	sh, h := testenv.Program(t, "sh"), newHome(t)
	h.run(agents.Codex, install)
	for _, dir := range []string{`Jo's "new" $tools`, "plain"} {
		h.Binary = h.path(dir + "/brainmod")
		h.write(dir+"/brainmod", "#!/bin/sh\necho \"$0\" \"$@\"")
		h.run(agents.Codex, install)
		var file struct {
			Hooks map[string][]struct{ Hooks []struct{ Command string } }
		}
		require.NoError(t, json.Unmarshal([]byte(h.read(".codex/hooks.json")), &file))
		require.Len(t, file.Hooks["Stop"], 1)
		testenv.Eventually(t, func(t require.TestingT) {
			out, err := exec.Command(sh, "-c", file.Hooks["Stop"][0].Hooks[0].Command).Output()
			require.NoError(t, err)
			assert.Equal(t, h.Binary+" hook codex\n", string(out))
		})
	}
}

func TestLinkedSettingsStayLinkedAndAStatusLineStays(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.write("dotfiles/claude.json", "\ufeff"+`{"statusLine":{"type":"command","command":"mine"}}`)
	h.write(".claude/other", "")
	require.NoError(t, os.Symlink(h.path("dotfiles/claude.json"), h.path(claudeSettings)))
	before, err := os.Stat(h.path(claudeSettings))
	require.NoError(t, err)

	assert.Contains(t, h.run(agents.Claude, hooks).Advice[0], "Your status line stays")
	assert.Contains(t, h.read("dotfiles/claude.json"), "hook claude")
	assert.Contains(t, h.read("dotfiles/claude.json"), `"command":"mine"`)
	after, err := os.Stat(h.path(claudeSettings))
	require.NoError(t, err)
	assert.Equal(t, before.Mode(), after.Mode())
}

func TestTheModIsACopyThatNamesTheBinary(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	plan, err := h.Plan(agents.Claude, install)
	require.NoError(t, err)
	require.Len(t, plan.Changes, 1)
	assert.NoDirExists(t, h.path(".claude"), "planning writes nothing")

	h.run(agents.Claude, install)
	manifest, err := fs.ReadFile(plugin.Files, ".claude-plugin/plugin.json")
	require.NoError(t, err)
	assert.Equal(t, string(manifest), h.read(mod+"/.claude-plugin/plugin.json"))
	assert.Equal(t, h.Binary, h.read(mod+"/binary-path"))
	assert.NoFileExists(t, h.path(claudeSettings))
	assert.Empty(t, h.run(agents.Claude, install).Changes)

	h.write(mod+"/hooks/retired.ts", "")
	h.Binary = "/new/brainmod"
	h.run(agents.Claude, install)
	assert.NoFileExists(t, h.path(mod+"/hooks/retired.ts"))
	h.run(agents.Claude, hooks)
	assert.NoDirExists(t, h.path(mod))
}

func TestAModThatSetupDidNotInstallIsLeftAlone(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.write(mod+"/SKILL.md", "mine")
	_, err := h.Plan(agents.Claude, install)
	require.ErrorContains(t, err, "was not made by brainmod setup")
	assert.Empty(t, h.run(agents.Claude, remove).Changes)

	h.write(claudeSettings, `{"enabledPlugins":{"brainmod@acme":true}}`)
	plan := h.run(agents.Claude, install)
	assert.Empty(t, plan.Changes)
	assert.Contains(t, plan.Advice[0], "brainmod@acme")
}

func TestABinaryFromGoRunIsNotRegistered(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Binary = "/tmp/go-build123/b001/exe/brainmod"
	_, err := h.Plan(agents.Codex, install)
	assert.ErrorContains(t, err, "go install")
}

func FuzzSettingsSurvive(f *testing.F) {
	for _, seed := range []string{theirs, "", "{/* a */}", `{"hooks":null,"hooks":{"AfterTool":[null,{"hooks":7},],},}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		h := newHome(t)
		h.write(geminiSettings, content)
		if _, err := h.Plan(agents.Gemini, install); err != nil {
			return
		}
		h.run(agents.Gemini, install)
		assert.Empty(t, h.run(agents.Gemini, install).Changes)
		h.run(agents.Gemini, remove)
		assert.Empty(t, h.run(agents.Gemini, remove).Changes)
		assert.Equal(t, strings.Count(content, "/*"), strings.Count(h.read(geminiSettings), "/*"))
	})
}
