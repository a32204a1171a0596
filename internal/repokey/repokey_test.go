package repokey_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/repokey"
)

const api = "github.com/acme/api"

// spellings maps each remote of the model-labelled table to its normalised URL, or to "".
func spellings(t testing.TB) map[string]string {
	data, err := os.ReadFile("testdata/remotes.tsv")
	require.NoError(t, err)
	rows := map[string]string{}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		remote, want, _ := strings.Cut(strings.TrimSpace(line), "\t")
		rows[remote] = strings.TrimPrefix(want, "-")
	}
	return rows
}

func TestEverySpellingOfARemoteHasOneURL(t *testing.T) {
	t.Parallel()
	for remote, want := range spellings(t) {
		url, ok := repokey.Normalise(remote)
		assert.Equal(t, want, url, remote)
		assert.Equal(t, want != "", ok, remote)
	}
}

func TestParseGivesOneKeyForARemoteAndItsURL(t *testing.T) {
	t.Parallel()
	for remote, url := range spellings(t) {
		if url == "" {
			continue
		}
		for _, repo := range []string{remote, url} {
			key, name, err := repokey.Parse(repo)
			require.NoError(t, err, repo)
			assert.Equal(t, repokey.Key(url), key, repo)
			assert.Equal(t, repokey.Name(url), name, repo)
		}
	}
}

func TestParseReadsKeysAndGitHubNames(t *testing.T) {
	t.Parallel()
	for repo, want := range map[string]string{
		" Acme/API\n": "acme/api", "acme/api.git": "acme/api", "acme/api/": "acme/api",
		strings.ToUpper(repokey.Key(api)): "",
	} {
		key, name, err := repokey.Parse(repo)
		require.NoError(t, err, repo)
		assert.Equal(t, repokey.Key(api), key, repo)
		assert.Equal(t, want, name, repo)
	}
	for _, repo := range []string{"", "api", "/srv/api", "../api", "./api", `C:\repos\api`, "C:/repos/api", "file:///srv/api", "https://github.com"} {
		_, _, err := repokey.Parse(repo)
		assert.ErrorIs(t, err, repokey.ErrNotRepo, repo)
	}
}

// The values come from sha256sum and openssl dgst -hmac.
func TestKeyAndHashAreTheDocumentedDigests(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "e1dcaa3496b93562cbcd84eaed8b8e3e", repokey.Key(api))
	assert.Equal(t, "7498d640ced8a05a", repokey.FileHash(api, "src/invoice.ts"))
}

func TestSpellingsOfOneFileHaveOneHash(t *testing.T) {
	t.Parallel()
	want := repokey.FileHash(api, "src/caf\u00e9.ts")
	for _, path := range []string{"SRC/CAF\u00c9.ts", "src/cafe\u0301.ts", "src\\caf\u00e9.ts", "./a/../src//caf\u00e9.ts"} {
		assert.Equal(t, want, repokey.FileHash(api, path), path)
	}
	assert.NotEqual(t, want, repokey.FileHash(api, "src/cafe.ts"))
	assert.NotEqual(t, want, repokey.FileHash("github.com/fork/api", "src/caf\u00e9.ts"))
}

func FuzzNormalise(f *testing.F) {
	for remote := range spellings(f) {
		f.Add(remote, "p@ss/word")
	}
	f.Fuzz(func(t *testing.T, remote, password string) {
		if url, ok := repokey.Normalise(remote); ok {
			assert.NotEmpty(t, repokey.Name(url))
			assert.NotContains(t, url, "\n")
			key, _, err := repokey.Parse(remote)
			require.NoError(t, err)
			assert.Equal(t, repokey.Key(url), key)
		}
		url, ok := repokey.Normalise("https://me:" + password + "@github.com/acme/api")
		if ok && !strings.Contains(password, "@") {
			assert.Equal(t, api, url, "a password is never part of the URL")
		}
	})
}
