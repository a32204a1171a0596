package server_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/server"
)

// releaseOf makes a release of one archive, whose brainmod is a shell script.
func releaseOf(t *testing.T, platform, script string) (dir, archive string) {
	source, dir, name := t.TempDir(), t.TempDir(), "brainmod_"+platform+".tar.gz"
	archive = filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(filepath.Join(source, "brainmod"), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
	require.NoError(t, exec.Command(testenv.Program(t, "tar"), "-czf", archive, "-C", source, "brainmod").Run())
	packed, err := os.ReadFile(archive)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "checksums.txt"), fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(packed), name), 0o600))
	return dir, archive
}

func TestTheInstallScriptInstallsOnlyWhatIsWholeAndRuns(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	here := runtime.GOOS + "_" + runtime.GOARCH
	for name, c := range map[string]struct {
		platform, script, says string
		altered, installs      bool
	}{
		"a release":       {platform: here, script: "echo brainmod v9.9.9", says: "Installed brainmod v9.9.9", installs: true},
		"an altered file": {platform: here, script: "echo brainmod v9.9.9", says: "does not match its checksum", altered: true},
		"another system":  {platform: "plan9_386", says: "only for: plan9_386"},
		"a broken build":  {platform: here, script: "exit 127", says: "does not run on this machine"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			release, archive := releaseOf(t, c.platform, c.script)
			if c.altered {
				_, other := releaseOf(t, here, "echo something else")
				require.NoError(t, os.Rename(other, archive))
			}
			node := testserver.Start(t, testenv.Embedded(t), func(config *server.Config) { config.Downloads = release })
			bin := filepath.Join(t.TempDir(), "my bin")
			require.NoError(t, os.Mkdir(bin, 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(bin, "brainmod"), []byte("old"), 0o700))

			install := exec.Command("sh", "-c", "curl -fsSL "+node.URL+"/download/install.sh | sh")
			install.Env = []string{"BRAINMOD_INSTALL_DIR=" + bin + "/", "PATH=" + bin + ":" + os.Getenv("PATH")}
			output, err := install.CombinedOutput()
			assert.Equal(t, c.installs, err == nil, err)
			assert.Contains(t, string(output), c.says)
			assert.NotContains(t, string(output), "not on your PATH")
			installed, err := os.ReadFile(filepath.Join(bin, "brainmod"))
			require.NoError(t, err)
			assert.Equal(t, c.installs, string(installed) != "old")
			left, err := os.ReadDir(bin)
			require.NoError(t, err)
			assert.Len(t, left, 1)
		})
	}
}

func TestOnlyAReleasesOwnFilesAreOffered(t *testing.T) {
	t.Parallel()
	release, _ := releaseOf(t, "linux_arm64", "")
	require.NoError(t, os.WriteFile(filepath.Join(release, "notes.txt"), []byte("private"), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(release, "brainmod_old"), 0o700))
	node := testserver.Start(t, testenv.Embedded(t), func(config *server.Config) { config.Downloads = release })
	for name, want := range map[string]int{
		"brainmod_linux_arm64.tar.gz": 200, "install.ps1": 200,
		"notes.txt": 404, "brainmod_old": 404, "brainmod_old%2F..%2Fnotes.txt": 404, "brainmod_linux_amd64": 404,
	} {
		response, err := http.Get(node.URL + "/download/" + name)
		require.NoError(t, err)
		response.Body.Close()
		assert.Equal(t, want, response.StatusCode, name)
	}
}
