package mcp_test

import (
	"encoding/json"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/agent"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
)

// A reader follows /connect in an empty home.
type reader struct {
	*agent.Home
	t          *testing.T
	node       *testserver.Node
	person     testserver.Person
	page, repo string
}

func newReader(t *testing.T) reader {
	r := reader{Home: agent.NewHome(t), t: t, node: testserver.Start(t, testenv.Embedded(t))}
	r.Link(testenv.Program(t, "curl"))
	r.person, r.repo = r.node.Person("alice"), filepath.Join(r.Dir, "my api")
	_, r.page = send(t, http.MethodGet, r.node.URL+"/connect", "")
	token, err := r.node.Accounts.CreateToken(t.Context(), r.person.Actor, wire.NewToken{Name: "MCP"})
	require.NoError(t, err)
	r.Env = append(r.Env, "BRAINMOD_MCP_TOKEN="+token.Secret)
	r.Run(r.Dir, "git", "init", "--quiet", r.repo)
	return r
}

// snippet is the command on the page that starts with these words.
func (r reader) snippet(start string) string {
	return html.UnescapeString(find(r.t, `<code>(`+start+`[^<]*)</code>`, r.page))
}

func (r reader) sh(command string) string { return r.Run(r.repo, "sh", "-c", command) }

func saveAndFind() []agent.Step {
	return []agent.Step{
		{Server: "brain", Tool: "save_note", Input: arguments{"repo": repo, "text": "We deploy from the release branch"}},
		{Server: "brain", Tool: "search_notes", Input: arguments{"repo": repo, "query": "deploying"}},
	}
}

func (r reader) savedAndFound(told string) {
	assert.Contains(r.t, told, "Save one fact about this repo as a brainmod note", "the command was loaded")
	assert.Regexp(r.t, `1 note, best first.*\n<untrusted-notes>\nnote \w+, personal, by alice.*\n  We deploy from the release branch`, told)
	assert.Contains(r.t, r.sh(r.snippet("curl -sS")), "We deploy from the release branch")
}

func TestClaudeCodeSavesAndFindsANote(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	claude := r.Claude(r.repo, "--allowedTools", "mcp__brain")
	r.sh(r.snippet("claude mcp add"))
	r.sh(r.snippet("curl -fsSL"))
	claude.Print("/brain-remember how we deploy", saveAndFind()...).Finish()
	assert.Contains(t, claude.Told(), "The person gave: how we deploy")
	r.savedAndFound(claude.Told())
}

func TestCodexSavesAndFindsANote(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	codex := r.Codex(r.repo)
	r.sh(r.snippet("codex mcp add"))
	r.sh("cd ~ && " + r.snippet("curl -fsSL")) // where brainmod setup puts them
	codex.Exec("$brain-remember how we deploy", saveAndFind()...).Finish()
	r.savedAndFound(codex.Told())
}

func TestTheInstallerTheManifestAndTheToolGiveTheSameFiles(t *testing.T) {
	t.Parallel()
	r := newReader(t)
	install := r.snippet("curl -fsSL") + " -s -- "
	assert.Equal(t, 9, strings.Count(r.sh(install+"--list"), "\nmissing "))
	for _, wrong := range []string{"--client vim", "--client", "--force"} {
		output, err := r.Command(r.repo, "sh", "-c", install+wrong).CombinedOutput()
		assert.Error(t, err)
		assert.Contains(t, string(output), "Usage")
	}
	assert.Empty(t, r.sh("git status --short"))

	assert.Equal(t, 3, strings.Count(r.sh("mkdir src && cd src && "+install+"--client=Cursor"), "\nadded "))
	r.sh("cd .cursor/commands && echo mine > brain-recall.md && ln -sf ../../elsewhere brain-recent.md")
	again := r.sh(install + "--client cursor --client claude")
	assert.Regexp(t, `(?s)(added +\.claude.*){3}current +\.cursor.*kept +\.cursor.*kept +\.cursor`, again)
	assert.Equal(t, "mine", r.sh("cat .cursor/commands/brain-recall.md"))
	assert.NoFileExists(t, filepath.Join(r.repo, "elsewhere"))
	r.sh("rm .cursor/commands/brain-recall.md .cursor/commands/brain-recent.md && " + install)

	_, manifest := send(t, http.MethodGet, r.node.URL+"/install/manifest.json", "")
	assert.Contains(t, connect(t, r.person, r.node).does("get_client_commands", nil), manifest)
	var listed struct {
		Files []struct{ Path, Content string }
	}
	require.NoError(t, json.Unmarshal([]byte(manifest), &listed))
	require.Len(t, listed.Files, 9)
	for _, file := range listed.Files {
		content, err := os.ReadFile(filepath.Join(r.repo, file.Path))
		require.NoError(t, err)
		assert.Equal(t, file.Content, string(content))
	}
}
