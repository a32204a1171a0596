package workspace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/brainmod/brainmod/client/workspace"
)

const policies = `# Shared by the team.
hold = ["docs/api/openapi.yaml", "go.sum"]
warn = ["docs/", "/TODO.md", 'tools\bin']
ignore = ["docs/generated/**", "*.{snap,golden}"]
`

const mapped = `"docs/api/openapi.yaml" = "hold"
"go.sum" = "hold"
"docs/" = "Warn"
"/TODO.md" = "warn"
'tools\bin' = "warn"
"docs/generated/**" = "ignore"
"*.{snap,golden}" = "ignore"
`

func TestTheLongestGlobGivesThePolicy(t *testing.T) {
	t.Parallel()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(policies)
	require.NoError(t, err)
	r := newRepo(t, origin)
	for _, saved := range []string{policies, mapped, "[paths]\n" + mapped, "\ufeff" + strings.ReplaceAll(policies, "\n", "\r\n"), utf16} {
		r.write(workspace.PolicyFile, saved)
		for policy, paths := range map[workspace.Policy][]string{
			workspace.Hold:   {"src/a.go", "docs/api/openapi.yaml", "go.sum", "src/TODO.md", "src/changelog.go", "docs.go"},
			workspace.Warn:   {"Docs/a.md", "pkg/docs/a.md", "todo.md", "tools/bin/a", "web/package-lock.json", "Cargo.lock", "CHANGELOG.md"},
			workspace.Ignore: {"docs/generated/a/b.md", "src/a.snap", "a.golden"},
		} {
			for _, path := range paths {
				assert.Equal(t, policy, r.file(path).Policy, path)
			}
		}
	}
}

func TestABrokenPolicyFileIsNamedAndTheDefaultsStand(t *testing.T) {
	t.Parallel()
	r := newRepo(t, origin)
	for content, complaint := range map[string]string{
		"ignore = ['*.go']\nserver = 'https://example.com'": `"server" is not a rule`,
		"\nignore = '*.go'":                `"ignore" is not a rule`,
		"go.sum = 'hold'":                  `"go" is not a rule`,
		"'*.go' = 'skip'":                  `"*.go" is not a rule`,
		"warn = [1]":                       `"warn" is not a rule`,
		"ignore = ['*.go'":                 "line 1",
		"ignore = ['*.go', '[a']":          `"[a" in ignore is not a glob`,
		"ignore = ['../a']":                "not a glob within the repo",
		"ignore = ['!a.go']":               "starts with !",
		"warn = ['{a}{a}{a}{a}{a}{a}{a}']": "has over 6",
		strings.Repeat("#", 70_000):        "over 64 KiB",
	} {
		r.write(workspace.PolicyFile, content)
		files, err := r.Files(t.Context(), r.dir, []string{"a.go", "go.sum"})
		require.ErrorContains(t, err, ".brainmod.toml is not used")
		require.ErrorContains(t, err, complaint)
		assert.Equal(t, []workspace.Policy{workspace.Hold, workspace.Warn}, []workspace.Policy{files[0].Policy, files[1].Policy})
		assert.True(t, files[0].Shared)
	}
}

func FuzzPolicyFile(f *testing.F) {
	f.Add(policies)
	f.Add(mapped)
	r := newRepo(f, origin)
	f.Fuzz(func(t *testing.T, content string) {
		r.t = t
		r.write(workspace.PolicyFile, content)
		if files, err := r.Files(t.Context(), r.dir, []string{"docs/a.md"}); err != nil {
			assert.Equal(t, workspace.Hold, files[0].Policy)
		}
	})
}
