package client_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
)

func TestCredentialsAreInTheConfigFolderUnlessAVariableMovesThem(t *testing.T) {
	home := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "USERPROFILE": home, "BRAINMOD_HOME": "", "BRAINMOD_CREDENTIALS": ""} {
		t.Setenv(name, value)
	}
	credentials := func() string {
		machine, err := client.ThisMachine()
		require.NoError(t, err)
		return machine.Credentials
	}
	assert.Equal(t, filepath.Join(home, ".config", "brainmod", "credentials.json"), credentials())
	t.Setenv("BRAINMOD_HOME", filepath.Join(home, "state"))
	assert.Equal(t, filepath.Join(home, "state", "credentials.json"), credentials())
	t.Setenv("BRAINMOD_CREDENTIALS", filepath.Join(home, "work.json"))
	assert.Equal(t, filepath.Join(home, "work.json"), credentials())
}

func TestATokenInTheEnvironmentGoesNowhereWhenTheConfigCannotBeRead(t *testing.T) {
	t.Parallel()
	machine := client.MachineAt(t.TempDir())
	machine.Token = "bm_token"
	require.NoError(t, os.WriteFile(machine.Config, []byte(`{"server": "https://brainmod.example.com",}`), 0o600))
	_, err := machine.SignIn()
	require.ErrorContains(t, err, "config.json cannot be read")
}
