package workspace

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/internal/repokey"
)

const maxLinks = 40

// absolute reads a path as the agents' tools do: ~ is the home folder, and .. is taken before symlinks.
func absolute(dir, path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// resolve gives the file that a write to path would reach, whether or not it exists yet.
func resolve(dir, path string) string {
	path = absolute(dir, path)
	for range maxLinks {
		existing := nearestExisting(path)
		missing := path[len(existing):]
		if real, err := filepath.EvalSymlinks(existing); err == nil {
			return filepath.Join(real, missing)
		}
		target, err := os.Readlink(existing)
		if err != nil {
			break
		}
		parent, _ := filepath.EvalSymlinks(filepath.Dir(existing))
		path = filepath.Join(absolute(parent, target), missing)
	}
	return path
}

// resolver is resolve for many paths at one moment. It follows each folder's links once.
type resolver map[string]string

func (folders resolver) resolve(dir, path string) string {
	path = absolute(dir, path)
	// Windows also respells a file's own name, such as a short one.
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() || runtime.GOOS == "windows" {
		return resolve(dir, path)
	}
	folder, name := filepath.Split(path)
	if folders[folder] == "" {
		folders[folder] = resolve(dir, folder)
	}
	return filepath.Join(folders[folder], name)
}

func nearestExisting(path string) string {
	for {
		parent := filepath.Dir(path)
		if _, err := os.Lstat(path); err == nil || parent == path {
			return path
		}
		path = parent
	}
}

// realCase respells a /-separated path below root as the disk spells it.
func realCase(root, path string) string {
	parts := strings.Split(path, "/")
	for i, part := range parts {
		names := namesIn(filepath.Join(root, filepath.Join(parts[:i]...)))
		if slices.Contains(names, part) {
			continue
		}
		folded := repokey.Fold(part)
		at := slices.IndexFunc(names, func(name string) bool { return repokey.Fold(name) == folded })
		if at < 0 {
			break
		}
		parts[i] = names[at]
	}
	return strings.Join(parts, "/")
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
