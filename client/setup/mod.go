package setup

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/brainmod/brainmod/client/agents"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/plugin"
)

const (
	// binaryPath tells the mod where brainmod is, and marks the folder as setup's.
	binaryPath = "binary-path"
	// modID is Claude Code's name for a plugin in the skills folder.
	modID = "brainmod@skills-dir"
)

// modDir is a folder from which Claude Code loads a plugin with no entry in its settings.
func (m Machine) modDir() string { return filepath.Join(m.dir(agents.Claude), "skills", "brainmod") }

func (m Machine) hasMod() bool {
	_, err := os.Stat(filepath.Join(m.modDir(), binaryPath))
	return err == nil
}

// marketplaceMod gives the id of a brainmod plugin that the person installed from a marketplace, or "".
func marketplaceMod(s *settings) string {
	for _, entry := range members(field(&s.root, "enabledPlugins")) {
		if id := stringOf(&entry.Name); strings.HasPrefix(id, "brainmod@") && id != modID && stringOf(&entry.Value) == "true" {
			return id
		}
	}
	return ""
}

// modFiles gives the content of each file of the mod, by its path.
func (m Machine) modFiles() (map[string]string, error) {
	files := map[string]string{binaryPath: m.Binary}
	return files, fs.WalkDir(plugin.Files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := plugin.Files.ReadFile(path)
		files[path] = string(content)
		return err
	})
}

// modIsCurrent overlooks other files, since Claude Code writes type declarations into the folder.
func (m Machine) modIsCurrent(want map[string]string) bool {
	have := map[string]string{}
	for path := range want {
		if content, err := os.ReadFile(filepath.Join(m.modDir(), path)); err == nil {
			have[path] = string(content)
		}
	}
	return maps.Equal(have, want)
}

func (m Machine) planMod(plan *Plan) error {
	files, err := m.modFiles()
	if err != nil || m.modIsCurrent(files) {
		return err
	}
	if _, err := os.Lstat(m.modDir()); err == nil && !m.hasMod() {
		return wire.Invalid("%s was not made by brainmod setup; move it away and run setup again", m.modDir())
	}
	plan.add("install the mod", m.modDir(), func() error { return m.installMod(files) })
	return nil
}

// installMod builds the copy outside the skills folder, so that Claude Code never loads half of it.
func (m Machine) installMod(files map[string]string) error {
	if err := os.MkdirAll(filepath.Dir(m.modDir()), 0o700); err != nil {
		return err
	}
	skills, err := filepath.EvalSymlinks(filepath.Dir(m.modDir()))
	if err != nil {
		return err
	}
	staged, err := os.MkdirTemp(filepath.Dir(skills), ".brainmod-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	for path, content := range files {
		path = filepath.Join(staged, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(m.modDir()); err != nil {
		return err
	}
	return os.Rename(staged, m.modDir())
}
