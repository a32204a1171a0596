package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"github.com/brainmod/brainmod/internal/repokey"
	"github.com/brainmod/brainmod/internal/text"
)

// Policy is what a collision on a file does.
type Policy int

// The policies, strictest first. The zero Policy holds.
const (
	Hold Policy = iota
	Warn
	Ignore
)

func (p Policy) String() string { return [...]string{"hold", "warn", "ignore"}[p] }

// PolicyFile is read from the top of each worktree.
const PolicyFile = ".brainmod.toml"

const (
	maxPolicyBytes = 64 << 10
	// Matching time multiplies with each of these in a glob.
	maxBranchings = 6
)

type rule struct {
	glob   string
	weight int
	policy Policy
}

// rules are sorted so that the first match wins. A broken file gives no rules and a problem.
type rules struct {
	list    []rule
	problem error
}

func (t *worktree) loadRules() rules {
	loaded, _ := t.rules.get(func(from *sources) (rules, error) {
		file := filepath.Join(t.root, PolicyFile)
		from.add(file)
		list, err := readRules(file)
		if err != nil {
			err = fmt.Errorf("%s is not used: %w", file, err)
		}
		return rules{list, err}, nil
	})
	return loaded
}

func readRules(file string) ([]rule, error) {
	info := stat(file)
	if info == nil {
		return nil, nil
	}
	if info.Size() > maxPolicyBytes {
		return nil, fmt.Errorf("it is over %d KiB", maxPolicyBytes>>10)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return parseRules(data)
}

func parseRules(data []byte) ([]rule, error) {
	var lists struct{ Hold, Warn, Ignore []string }
	content, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	if err := toml.NewDecoder(strings.NewReader(content)).DisallowUnknownFields().Decode(&lists); err != nil {
		return nil, explainTOML(err)
	}
	var list []rule
	for policy, globs := range [][]string{Hold: lists.Hold, Warn: lists.Warn, Ignore: lists.Ignore} {
		for _, written := range globs {
			glob, err := compileGlob(written)
			if err != nil {
				return nil, fmt.Errorf("%q in %s %w", written, Policy(policy), err)
			}
			list = append(list, rule{glob, len(strings.ReplaceAll(glob, "*", "")), Policy(policy)})
		}
	}
	slices.SortStableFunc(list, func(a, b rule) int { return cmp.Compare(b.weight, a.weight) })
	return list, nil
}

func explainTOML(err error) error {
	const form = `it holds only the lists hold, warn and ignore, such as warn = ["docs/**"]`
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := at.Position()
		return fmt.Errorf("line %d: %s; %s", line, strings.TrimPrefix(at.Error(), "toml: "), form)
	}
	return fmt.Errorf("%w; %s", err, form)
}

// compileGlob follows .gitignore: a glob with no inner slash matches at any
// depth, and one that matches a folder matches all that is in it.
func compileGlob(written string) (string, error) {
	written = strings.ReplaceAll(strings.TrimSpace(written), `\`, "/")
	glob := strings.TrimPrefix(repokey.Fold(written), "/")
	switch {
	case strings.HasPrefix(glob, "!"):
		return "", errors.New("starts with !; put the exception in another list, where the longer glob wins")
	case glob == "" || glob == "." || strings.HasPrefix(glob+"/", "../") || !doublestar.ValidatePattern(glob):
		return "", errors.New("is not a glob within the repo")
	case strings.Count(glob, "{")+strings.Count(glob, "**") > maxBranchings:
		return "", fmt.Errorf("has over %d of { and **", maxBranchings)
	}
	if !strings.Contains(strings.TrimSuffix(written, "/"), "/") {
		glob = "**/" + glob
	}
	return strings.TrimSuffix(glob, "/**") + "/**", nil
}

func (r rules) policy(file string) Policy {
	file = repokey.Fold(file)
	for _, rule := range r.list {
		if doublestar.MatchUnvalidated(rule.glob, file) {
			return rule.policy
		}
	}
	if everyoneTouches(path.Base(file)) {
		return Warn
	}
	return Hold
}

// everyoneTouches reports a lock file or a changelog, by its folded name.
func everyoneTouches(name string) bool {
	switch name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum",
		"packages.lock.json", "package.resolved", ".terraform.lock.hcl", "pylock.toml", "conda-lock.yml":
		return true
	}
	extension := path.Ext(name)
	switch extension {
	case ".lock", ".lockfile":
		return true
	case "", ".md", ".markdown", ".rst", ".txt", ".adoc":
		return slices.Contains([]string{"changelog", "changes", "release_notes", "release-notes"}, strings.TrimSuffix(name, extension))
	}
	return false
}
