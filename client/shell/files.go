package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLookUps bounds the paths and directory entries that Writes looks at.
const maxLookUps = 10 * MaxWrites

// fileSet gathers the files that a script writes. It takes absolute paths, and ignores "".
type fileSet struct {
	orderedSet
	// trees are listed last, so that a large folder cannot crowd out a file that was named.
	trees   []tree
	made    map[string]bool // folders that the script creates
	lookUps int
}

// tree stands for the files under source, at the same relative paths under target.
type tree struct {
	source, target string
	keepExisting   bool
}

func (f *fileSet) full() bool { return len(f.items) >= MaxWrites || f.lookUps >= maxLookUps }

// stat returns nil for a path that does not exist.
func (f *fileSet) stat(path string, how func(string) (fs.FileInfo, error)) fs.FileInfo {
	if path == "" || f.full() {
		return nil
	}
	f.lookUps++
	info, _ := how(path)
	return info
}

func (f *fileSet) isFolder(path string) bool {
	info := f.stat(path, os.Stat)
	return f.made[path] || info != nil && info.IsDir()
}

func (f *fileSet) mkdir(path string) {
	for ; path != "" && !f.made[path] && len(f.made) < maxLookUps; path = filepath.Dir(path) {
		f.made[path] = true
	}
}

// write adds a file that is created or overwritten.
func (f *fileSet) write(path string) {
	if f.seen[path] || isDevice(path) {
		return
	}
	if info := f.stat(path, os.Stat); !f.full() && (info == nil || info.Mode().IsRegular()) {
		f.add(path)
	}
}

// create adds a file that is written only where there is none.
func (f *fileSet) create(path string) {
	if f.stat(path, os.Lstat) == nil {
		f.write(path)
	}
}

// edit adds a file that is written only where there is one.
func (f *fileSet) edit(path string) {
	if f.stat(path, os.Stat) != nil {
		f.write(path)
	}
}

// remove adds what is deleted. A symbolic link is left out: the file it points to is untouched.
func (f *fileSet) remove(path string, recursive bool) {
	switch info := f.stat(path, os.Lstat); {
	case info == nil:
	case info.Mode().IsRegular():
		f.write(path)
	case info.IsDir() && recursive:
		f.trees = append(f.trees, tree{source: path, target: path})
	}
}

// listTrees gives each tree an equal share of the room that is left.
func (f *fileSet) listTrees() {
	for i, t := range f.trees {
		share := max((MaxWrites-len(f.items))/(len(f.trees)-i), 1)
		f.listTree(t, len(f.items)+share)
	}
}

func (f *fileSet) listTree(t tree, limit int) {
	if f.full() || len(f.items) >= limit || neverEntered(filepath.Base(t.source)) || isDevice(t.source+"/") {
		return
	}
	folder, err := os.Open(t.source)
	if err != nil {
		return
	}
	entries, _ := folder.ReadDir(MaxWrites)
	folder.Close()
	f.lookUps += len(entries) + 1
	var below []tree
	for _, entry := range entries {
		target := filepath.Join(t.target, entry.Name())
		switch {
		case entry.IsDir():
			below = append(below, tree{filepath.Join(t.source, entry.Name()), target, t.keepExisting})
		case !entry.Type().IsRegular() || entry.Name() == ".git" || len(f.items) >= limit:
		case t.keepExisting:
			f.create(target)
		default:
			f.add(target)
		}
	}
	for _, subtree := range below {
		f.listTree(subtree, limit)
	}
}

// neverEntered names the folders that hold no one's work and can be very large.
func neverEntered(name string) bool {
	return among(name, ".git node_modules __pycache__ .venv .tox .mypy_cache .pytest_cache .gradle .next .terraform")
}

// unmatchedGlob reports whether a word that names no file is a pattern.
func unmatchedGlob(word string) bool { return strings.ContainsAny(word, "*?") }
