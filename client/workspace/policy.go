package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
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

func policyNames() []string { return []string{Hold: "hold", Warn: "warn", Ignore: "ignore"} }

func (p Policy) String() string { return policyNames()[p] }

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
	content, err := text.Decode(data)
	if err != nil {
		return nil, err
	}
	var table map[string]any
	if err := toml.Unmarshal([]byte(content), &table); err != nil {
		if at, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := at.Position()
			err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(at.Error(), "toml: "))
		}
		return nil, err
	}
	list, err := tableRules(table)
	slices.SortFunc(list, func(a, b rule) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.policy, b.policy))
	})
	return list, err
}

// tableRules reads both `"glob" = "policy"` and `policy = ["glob"]`, here or under [paths].
func tableRules(table map[string]any) (list []rule, err error) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		var more []rule
		switch value := table[key].(type) {
		case string:
			more, err = entryRules(key, value, []any{key})
		case []any:
			more, err = entryRules(key, key, value)
		case map[string]any:
			if !strings.EqualFold(key, "paths") {
				return nil, notARule(key)
			}
			more, err = tableRules(value)
		default:
			err = notARule(key)
		}
		if err != nil {
			return nil, err
		}
		list = append(list, more...)
	}
	return list, nil
}

func entryRules(key, policyName string, globs []any) (list []rule, err error) {
	policy := Policy(slices.Index(policyNames(), strings.ToLower(strings.TrimSpace(policyName))))
	if policy < 0 {
		return nil, notARule(key)
	}
	for _, item := range globs {
		written, ok := item.(string)
		if !ok {
			return nil, notARule(key)
		}
		glob, err := compileGlob(written)
		if err != nil {
			return nil, fmt.Errorf("%q in %s %w", written, policy, err)
		}
		list = append(list, rule{glob, len(strings.ReplaceAll(glob, "*", "")), policy})
	}
	return list, nil
}

func notARule(key string) error {
	return fmt.Errorf(`%q is not a rule; give a quoted glob hold, warn or ignore, as in "docs/**" = "warn" or warn = ["docs/**"]`, key)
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
