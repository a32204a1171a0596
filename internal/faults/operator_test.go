package faults

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

// refusal returns what a server says that will not start with these variables.
func refusal(t *testing.T, settings ...string) string {
	t.Helper()
	program := testenv.Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), testenv.Patience)
	defer cancel()
	serve := exec.CommandContext(ctx, program, "serve")
	serve.Env = slices.Concat([]string{"BRAINMOD_LISTEN=127.0.0.1:0", "BRAINMOD_DATA=" + t.TempDir()}, settings)
	output, err := serve.CombinedOutput()
	require.Error(t, err)
	require.NotContains(t, string(output), "is serving")
	return string(output)
}

func TestABadSettingStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	nobody, redis := testenv.Address(t), "BRAINMOD_REDIS_URL=redis://"+testenv.Address(t)
	for _, settings := range [][]string{
		{"BRAINMOD_LISTEN=7420"},
		{"BRAINMOD_LISTEN="},
		{"BRAINMOD_PUBLIC_URL=", "BRAINMOD_LISTEN=:0"},
		{"BRAINMOD_PUBLIC_URL=brainmod.example.com"},
		{"BRAINMOD_PUBLIC_URL=https://example.com/brainmod"},
		{"BRAINMOD_PUBLIC_URL=https://me:hush@example.com"},
		{"BRAINMOD_METRICS_LISTEN=yes"},
		{"BRAINMOD_DATA=" + filepath.Join(os.DevNull, "data")},
		{"BRAINMOD_DATABASE_URL=mysql://me:hush@" + nobody, redis},
		{"BRAINMOD_DATABASE_URL=postgres://me:hush@" + nobody + "/brainmod", redis},
		{"BRAINMOD_REDIS_URL=", "BRAINMOD_DATABASE_URL=postgres://" + nobody},
		{"BRAINMOD_REDIS_URL=redis://:hush%@" + nobody},
		{"BRAINMOD_REDIS_URL=redis://:hush@" + nobody},
		{"BRAINMOD_NO_EMBEDDED=true"},
		{"BRAINMOD_NO_EMBEDDED=maybe"},
		{"BRAINMOD_GITHUB_CLIENT_SECRET=hush"},
		{"BRAINMOD_LIMIT_NOTES=many"},
		{"BRAINMOD_LIMIT_NOTES=-1"},
		{"BRAINMOD_MAX_CONNECTIONS=-1"},
		{"BRAINMOD_PROXY_HEADER=X-Forwarded-For: on"},
		{"BRAINMOD_DRAIN=5"},
		{"BRAINMOD_LOG_LEVEL=loud"},
		{"BRAINMOD_DOWNLOADS=" + t.TempDir()},
	} {
		said := refusal(t, settings...)
		variable, _, _ := strings.Cut(settings[0], "=")
		assert.Contains(t, said, variable, settings)
		assert.NotContains(t, said, "hush", settings)
	}
}

func TestFlyNeverFallsBackToTheEmbeddedStores(t *testing.T) {
	t.Parallel()
	file, err := os.ReadFile("../../fly.toml")
	require.NoError(t, err)
	var fly struct{ Env map[string]string }
	require.NoError(t, toml.Unmarshal(file, &fly))
	var settings []string
	for name, value := range fly.Env {
		settings = append(settings, name+"="+value)
	}
	assert.Contains(t, refusal(t, settings...), "set BRAINMOD_DATABASE_URL and BRAINMOD_REDIS_URL")
}

func TestABinaryRefusesANewerSchema(t *testing.T) {
	t.Parallel()
	testenv.EachStore(t, func(t *testing.T, stores store.Config) {
		db, err := store.OpenDB(t.Context(), stores)
		require.NoError(t, err)
		defer db.Close()
		_, err = db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, TRUE)`)
		require.NoError(t, err)
		said := refusal(t, "BRAINMOD_DATA="+stores.Data, "BRAINMOD_DATABASE_URL="+stores.DatabaseURL, "BRAINMOD_REDIS_URL="+stores.RedisURL)
		assert.Contains(t, said, "upgrade brainmod")
	})
}

func TestTheLogIsStructuredAndHoldsNoSecretOrText(t *testing.T) {
	t.Parallel()
	ctx, stores, redis := t.Context(), testenv.Production(t), testenv.StartRedis(t)
	stores.RedisURL = redis.URL
	people := signUp(t, stores, 2)
	n := startNode(t, stores, "BRAINMOD_LOG_LEVEL=debug", "BRAINMOD_LOG_JSON=true")
	api, team := people[0].at(n), makeTeam(t, n, people)
	invite, err := api.Invite(ctx, team.ID)
	require.NoError(t, err)
	require.NoError(t, api.Do(ctx, http.MethodGet, "/join/"+invite.Code+"?canary", nil, nil))
	require.NoError(t, api.Do(ctx, http.MethodPost, "/v1/notes", wire.NewNote{Repo: repoKey, Text: "canary"}, nil))
	require.Error(t, api.Do(ctx, "CANARY", "/canary", nil, nil))
	redis.Kill()
	require.Error(t, api.Do(ctx, http.MethodPut, "/v1/sessions/canary", wire.Heartbeat{Machine: "canary"}, nil))
	testenv.Eventually(t, func(t require.TestingT) {
		require.Contains(t, n.Log(), "the Redis client reports")
		require.EqualValues(t, 1, n.metric(t, `brainmod_requests_total{route="PUT /v1/sessions/{id}",status="503"}`))
	})
	require.NoError(t, n.Signal(os.Interrupt))
	require.NoError(t, n.Wait())

	requests := map[string][]string{} // the messages of each
	for line := range strings.Lines(n.Log()) {
		if strings.HasPrefix(line, "brainmod is serving") { // on standard output
			continue
		}
		var entry struct{ Msg, Route, Request string }
		require.NoError(t, json.Unmarshal([]byte(line), &entry), line)
		if entry.Route == "PUT /v1/sessions/{id}" {
			requests[entry.Request] = append(requests[entry.Request], entry.Msg)
		}
		for _, private := range []string{"canary", "CANARY", invite.Code, people[0].token} {
			assert.NotContains(t, line, private)
		}
	}
	require.Len(t, requests, 1)
	assert.NotContains(t, requests, "")
	for _, messages := range requests {
		assert.Equal(t, []string{"request failed", "request"}, messages)
	}
}

func TestABareServerInstallsItself(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	n, home := startNode(t, testenv.Embedded(t)), t.TempDir()
	install := exec.Command("sh", "-c", "curl -fsSL "+n.url+"/download/install.sh | sh")
	install.Env, install.Dir = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, home
	output, err := install.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "not on your PATH")

	output, err = exec.Command(filepath.Join(home, ".local", "bin", "brainmod"), "version").Output()
	require.NoError(t, err)
	assert.Regexp(t, `^brainmod \S+\n$`, string(output))
}

func TestTheManualListsEveryVariableOfTheServer(t *testing.T) {
	t.Parallel()
	help, err := exec.Command(testenv.Binary(t), "serve", "--help").Output()
	require.NoError(t, err)
	manual, err := os.ReadFile("../../docs/self-hosting.md")
	require.NoError(t, err)
	variables := regexp.MustCompile(`\$(BRAINMOD_\w+)`).FindAllStringSubmatch(string(help), -1)
	require.NotEmpty(t, variables)
	for _, variable := range variables {
		assert.True(t, strings.Contains(string(manual), "`"+variable[1]+"`"), "docs/self-hosting.md lacks %s", variable[1])
	}
}
