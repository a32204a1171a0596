package plugin_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/agent"
	"github.com/brainmod/brainmod/plugin"
)

// checkout copies the embedded plugin and its checks to a folder that Claude Code may write to.
func checkout(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, plugin.Files))
	require.NoError(t, os.CopyFS(filepath.Join(dir, "tests"), os.DirFS("tests")))
	for _, name := range []string{"tsconfig.json", "biome.json"} {
		content, err := os.ReadFile(name)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return dir
}

// tool finds a program that `npm ci --prefix plugin/tools` installed.
func tool(t *testing.T, home *agent.Home, name string) string {
	path, err := filepath.Abs(filepath.Join("tools", "node_modules", ".bin", name))
	require.NoError(t, err)
	home.Link(testenv.Program(t, "node"))
	return testenv.Program(t, path)
}

func TestClaudeCodeAcceptsThePluginAndTheMarketplace(t *testing.T) {
	t.Parallel()
	home, claude := agent.NewHome(t), testenv.Program(t, "claude")
	home.Run(checkout(t), claude, "plugin", "validate", "--strict", ".")
	home.Run("..", claude, "plugin", "validate", "--strict", ".")
}

func TestThePluginInstallsFromTheMarketplace(t *testing.T) {
	t.Parallel()
	home, claude, repo := agent.NewHome(t), testenv.Program(t, "claude"), t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(repo, ".claude-plugin"), os.DirFS("../.claude-plugin")))
	require.NoError(t, os.CopyFS(filepath.Join(repo, "plugin"), plugin.Files))
	home.Run(home.Dir, claude, "plugin", "marketplace", "add", repo)
	home.Run(home.Dir, claude, "plugin", "install", "brainmod@brainmod")

	// This home has no brainmod, so the mod says how to get one and lets work go on.
	work := t.TempDir()
	terminal := home.Claude(work).Terminal(100)
	terminal.See("unprotected", "is not installed", "go install")
	terminal.Type("Write a file", agent.Write(filepath.Join(work, "a.ts"), "edited"))
	require.Equal(t, 1, strings.Count(terminal.See(agent.Done), "Edits are not being checked"))
	require.FileExists(t, filepath.Join(work, "a.ts"))
}

func TestTheModPassesItsOwnTests(t *testing.T) {
	t.Parallel()
	agent.NewHome(t).Run(checkout(t), testenv.Program(t, "claude"), "plugin", "test", ".")
}

func TestTheModPassesTheLinter(t *testing.T) {
	t.Parallel()
	home := agent.NewHome(t)
	home.Run(checkout(t), tool(t, home, "biome"), "ci", "--error-on-warnings")
}

func TestTheModTypeChecksAgainstTheHost(t *testing.T) {
	t.Parallel()
	home, dir := agent.NewHome(t), checkout(t)
	tsc := tool(t, home, "tsc")
	// Claude Code writes its type declarations only when it loads the folder interactively.
	home.Claude(t.TempDir(), "--plugin-dir", dir).Terminal(100)
	testenv.Eventually(t, func(t require.TestingT) {
		require.FileExists(t, filepath.Join(dir, ".claude-plugin", "types", "tsconfig.json"))
	})
	home.Run(dir, tsc, "-p", ".")
}

func TestEveryFileThatClaudeCodeLoadsIsEmbedded(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"hooks", "skills", "agents"} {
		require.NoError(t, fs.WalkDir(os.DirFS("."), folder, func(path string, _ fs.DirEntry, err error) error {
			require.NoError(t, err)
			_, err = fs.Stat(plugin.Files, path)
			return err
		}))
	}
}
