package client_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
)

func TestPlainHTTPIsForLoopbackUnlessChosen(t *testing.T) {
	t.Parallel()
	for server, allowed := range map[string]bool{
		"http://127.0.0.1:7420": true, "http://localhost": true, "http://[::1]:1": true, "https://example.com": true,
		"http://example.com": false, "http://127.0.0.1.example.com": false, "http://10.0.0.1": false,
	} {
		_, err := client.CheckServer(server, false)
		assert.Equal(t, allowed, err == nil, server)
		_, err = client.CheckServer(server, true)
		assert.NoError(t, err, server)
	}
}

func TestATokenIsKeptPrivateAndGoesOnlyToItsServer(t *testing.T) {
	t.Parallel()
	machine := client.MachineAt(t.TempDir())
	require.NoError(t, os.WriteFile(machine.Credentials, nil, 0o644))
	require.NoError(t, machine.SaveSignIn(client.SignIn{Server: "https://a.example.com", Token: "t"}))
	info, err := os.Stat(machine.Credentials)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}

	signIn, err := machine.SignIn()
	require.NoError(t, err)
	_, err = signIn.For(machine.Options(nil).Server)
	require.NoError(t, err)
	machine.Server = "https://b.example.com"
	_, err = signIn.For(machine.Options(nil).Server)
	require.ErrorContains(t, err, "your token is for https://a.example.com")

	machine.Server = ""
	require.NoError(t, machine.SignOut())
	assert.Equal(t, "https://a.example.com", machine.Options(nil).Server, "the next login goes there again")
}

func TestAnUnreadableConfigSharesNothing(t *testing.T) {
	t.Parallel()
	machine := client.MachineAt(t.TempDir())
	require.NoError(t, os.WriteFile(machine.Config, []byte(`{"sharedFiles": "!acme/api",`), 0o600))
	resolved := machine.Options(map[string]string{"sharedFiles": "acme/*"})
	assert.False(t, resolved.Shares("github.com/acme/api"))
	assert.NotEmpty(t, resolved.Problems)
	require.Error(t, machine.SetOption("band", "off"), "the file is left for the person to mend")
}
