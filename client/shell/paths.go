package shell

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// unknown stands in a word for text that only running the command would give. It is a Unicode
// noncharacter, so it passes through expansion and nested shells and no real command holds it.
const unknown = "\uffff"

const maxPathLength = 4096

func known(word string) bool { return !strings.Contains(word, unknown) }

// resolve returns the absolute path that a word names from dir, or "" when that cannot be known.
func resolve(dir, word string) string {
	if word == "" || len(word) > maxPathLength || !known(word) {
		return ""
	}
	if runtime.GOOS == "windows" && word[0] == '/' {
		// Git Bash spells C:\x as /c/x; its other absolute paths lie in its own installation.
		drive, rest, _ := strings.Cut(word[1:], "/")
		if len(drive) != 1 {
			return ""
		}
		word = strings.ToUpper(drive) + ":/" + rest
	}
	if filepath.IsAbs(word) {
		return filepath.Clean(word)
	}
	if dir == "" || len(dir)+len(word) > maxPathLength {
		return ""
	}
	return filepath.Join(dir, word)
}

func isDevice(word string) bool {
	return strings.HasPrefix(word, "/dev/") || strings.HasPrefix(word, "/proc/") || strings.HasPrefix(word, "/sys/")
}

// vitalFolder reports whether removing word recursively takes all of root or home, and names which.
func vitalFolder(dir, word, home string) (name string, ok bool) {
	if word == "*" || strings.HasSuffix(word, "/*") {
		word = strings.TrimSuffix(word, "*") + "."
	}
	if known(word) && path.Clean(word) == "/" {
		return "the root folder", true
	}
	target := resolve(dir, word)
	switch {
	case target == "":
		return "", false
	case filepath.Dir(target) == target:
		return "the root folder", true
	case home == target || strings.HasPrefix(home, target+string(filepath.Separator)):
		return "the home folder", true
	}
	return "", false
}

// worktreeRoot returns the nearest folder at or above dir that has a .git, or unknown.
func worktreeRoot(dir string) string {
	for dir != "" {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			break
		}
		dir = parent
	}
	return unknown
}

// programName returns the program that a command word names, without its folder or ".exe".
func programName(word string) string {
	return strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe")
}
