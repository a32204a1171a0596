package shell

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/pattern"
)

// search is a find command whose tests are all joined by "and". With any other test or operator,
// what it finds is unknown.
type search struct {
	roots              []string
	tests              []func(path string, entry fs.DirEntry) bool
	minDepth, maxDepth int
	unknowable         bool
	deletes            bool
	actions            [][]string
}

// find follows -exec and -delete to the files that they act on, and returns the list it prints.
func (w *walker) find(c command) stream {
	s := w.parseSearch(c.args)
	w.script.commands = append(w.script.commands, c)
	found := sync.OnceValue(func() []string { return w.search(s, c.dir) })
	if s.deletes {
		if len(s.tests) == 0 && !s.unknowable && s.maxDepth > 1 {
			w.run(append([]string{"rm", "-r", "--"}, s.roots...), nil)
		} else {
			w.run(append([]string{"rm", "--"}, found()...), nil)
		}
	}
	for _, action := range s.actions {
		if len(action) == 0 || among(action[0], fileReaders) {
			continue
		}
		w.runForEach(action, "{}", found())
	}
	if s.deletes || len(s.actions) > 0 {
		return nil
	}
	return sync.OnceValue(func() string { return strings.Join(found(), "\n") + "\n" })
}

func (w *walker) parseSearch(words []string) search {
	s := search{maxDepth: maxPathLength}
	for len(words) > 0 && strings.IndexAny(words[0], "-!(") != 0 {
		s.roots, words = append(s.roots, words[0]), words[1:]
	}
	if len(s.roots) == 0 {
		s.roots = []string{"."}
	}
	next := func() (word string) {
		if len(words) > 0 {
			word, words = words[0], words[1:]
		}
		return word
	}
	for negated := false; len(words) > 0; {
		switch word := next(); word {
		case "!", "-not":
			negated = !negated
			continue
		case "-a", "-and", "-print", "-print0", "-depth", "-xdev":
		case "-delete":
			s.deletes = true
		case "-maxdepth":
			s.maxDepth, _ = strconv.Atoi(next())
		case "-mindepth":
			s.minDepth, _ = strconv.Atoi(next())
		case "-type", "-name", "-iname", "-path", "-ipath":
			value := next()
			if s.unknowable = s.unknowable || !w.spend(entryCost*len(value)); !s.unknowable {
				s.addTest(word, value, negated)
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" })
			if end < 0 {
				return search{unknowable: true}
			}
			// An action is also a test for the actions after it.
			s.unknowable = s.unknowable || word != "-exec" || len(s.actions) > 0 || slices.Contains(words[end:], "-delete")
			s.actions, words = append(s.actions, words[:end]), words[end+1:]
		default:
			s.unknowable = true
		}
		negated = false
	}
	return s
}

func (s *search) addTest(name, value string, negated bool) {
	if name == "-type" {
		s.unknowable = value != "f" && value != "d"
		s.tests = append(s.tests, func(_ string, entry fs.DirEntry) bool {
			return (value == "d" && entry.IsDir() || value == "f" && entry.Type().IsRegular()) != negated
		})
		return
	}
	mode := pattern.EntireString
	if strings.HasPrefix(name, "-i") {
		mode |= pattern.NoGlobCase
	}
	expression, err := pattern.Regexp(value, mode)
	matcher, compileErr := regexp.Compile(expression)
	if err != nil || compileErr != nil || !known(value) {
		s.unknowable = true
		return
	}
	s.tests = append(s.tests, func(found string, _ fs.DirEntry) bool {
		if strings.HasSuffix(name, "name") {
			found = path.Base(found)
		}
		return matcher.MatchString(found) != negated
	})
}

// search returns the paths that s finds, as find would print them. The last is unknown when the
// list is incomplete.
func (w *walker) search(s search, dir string) []string {
	if s.unknowable || w.remote {
		return []string{unknown}
	}
	var found []string
	complete := true
	var visit func(shown, absolute string, entry fs.DirEntry, depth int)
	visit = func(shown, absolute string, entry fs.DirEntry, depth int) {
		fails := func(test func(string, fs.DirEntry) bool) bool { return !test(shown, entry) }
		if depth >= s.minDepth && w.spend(len(s.tests)) && !slices.ContainsFunc(s.tests, fails) {
			found = append(found, shown)
		}
		if !entry.IsDir() || depth >= s.maxDepth {
			return
		}
		// Half the budget stays for the commands that act on what was found.
		if neverEntered(entry.Name()) || w.budget < workBudget/2 {
			complete = false
			return
		}
		entries, _ := w.readDir(absolute)
		for _, child := range entries {
			visit(strings.TrimSuffix(shown, "/")+"/"+child.Name(), filepath.Join(absolute, child.Name()), child, depth+1)
		}
	}
	for _, root := range s.roots {
		absolute := resolve(dir, root)
		if info, err := os.Lstat(absolute); err == nil {
			visit(root, absolute, fs.FileInfoToDirEntry(info), 0)
		} else {
			complete = false
		}
	}
	if !complete {
		found = append(found, unknown)
	}
	return found
}
