package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/brainmod/brainmod/internal/text"
)

// Machine is where one user's brainmod keeps things, and what their environment says.
type Machine struct {
	Home        string // state: the daemon's socket, sessions and notes
	Config      string // the file that `brainmod config` writes
	Credentials string
	Server      string // BRAINMOD_SERVER
	Token       string // BRAINMOD_TOKEN
	Insecure    bool   // BRAINMOD_INSECURE_HTTP
}

// ThisMachine reads the environment.
func ThisMachine() (Machine, error) {
	m := Machine{Home: os.Getenv("BRAINMOD_HOME"), Server: os.Getenv("BRAINMOD_SERVER"), Token: strings.TrimSpace(os.Getenv("BRAINMOD_TOKEN"))}
	m.Insecure, _ = strconv.ParseBool(os.Getenv("BRAINMOD_INSECURE_HTTP"))
	settings := m.Home
	if m.Home == "" {
		// Not the XDG variables: an editor and a shell often disagree on them, and would get a daemon each.
		user, err := os.UserHomeDir()
		if err != nil {
			return m, fmt.Errorf("set BRAINMOD_HOME: %w", err)
		}
		m.Home, settings = filepath.Join(user, ".local", "state", "brainmod"), filepath.Join(user, ".config", "brainmod")
	}
	m.Config = filepath.Join(settings, "config.json")
	m.Credentials = cmp.Or(os.Getenv("BRAINMOD_CREDENTIALS"), filepath.Join(settings, "credentials.json"))
	for _, path := range []*string{&m.Home, &m.Config, &m.Credentials} {
		var err error
		if *path, err = filepath.Abs(*path); err != nil {
			return m, err
		}
	}
	return m, nil
}

// MachineAt is the machine that BRAINMOD_HOME=home and no other variable describes.
func MachineAt(home string) Machine {
	return Machine{Home: home, Config: filepath.Join(home, "config.json"), Credentials: filepath.Join(home, "credentials.json")}
}

// Name is what teammates see this machine as.
func (Machine) Name() string {
	name, _ := os.Hostname()
	name, _, _ = strings.Cut(name, ".")
	return cmp.Or(name, "unnamed")
}

// readJSON leaves value alone when the file is missing or empty.
func readJSON(path string, value any) error {
	saved, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := text.Decode(saved)
	if err == nil && strings.TrimSpace(content) != "" {
		err = json.Unmarshal([]byte(content), value)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read; mend or delete it: %w", path, err)
	}
	return nil
}

// writeJSON replaces a file in one step. Only its owner can read it.
func writeJSON(path string, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The replacement inherits the mode of the file that it replaces.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(append(content, '\n')))
}
