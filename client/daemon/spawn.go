package daemon

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/client"
)

const maxLog = 1 << 20

// LogPath is where a daemon that was started on demand writes.
func LogPath(m client.Machine) string { return filepath.Join(Folder(m), "daemon.log") }

// spawn starts a daemon that outlives this process and shares none of its streams.
func spawn(m client.Machine) error {
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	flags := os.O_CREATE | os.O_WRONLY | os.O_APPEND
	if info, err := os.Stat(LogPath(m)); err == nil && info.Size() > maxLog {
		flags |= os.O_TRUNC
	}
	log, err := os.OpenFile(LogPath(m), flags, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	daemon := exec.Command(executable, "daemon", "run")
	daemon.Dir, daemon.Env, daemon.SysProcAttr = Folder(m), environment(m), detached()
	daemon.Stdout, daemon.Stderr = log, log
	if err := daemon.Start(); err != nil {
		return err
	}
	go daemon.Wait() //nolint:errcheck // only to reap one that finds another running
	return nil
}

// environment is what a daemon needs to find its files, git and the network. It
// serves every agent, so it takes nothing else from the one that happened to start it.
func environment(m client.Machine) []string {
	kept := []string{
		"PATH", "HOME", "USER", "LOGNAME", "XDG_CONFIG_HOME", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR",
		"SYSTEMROOT", "PATHEXT", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "TEMP", "TMP",
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(kept, strings.ToUpper(name))
	})
	if filepath.Dir(m.Config) == m.Home {
		env = append(env, "BRAINMOD_HOME="+m.Home)
	}
	env = append(env, "BRAINMOD_CREDENTIALS="+m.Credentials)
	if m.Token != "" {
		env = append(env, "BRAINMOD_TOKEN="+m.Token, "BRAINMOD_SERVER="+m.Server)
	}
	if m.Insecure {
		env = append(env, "BRAINMOD_INSECURE_HTTP=1")
	}
	return env
}
