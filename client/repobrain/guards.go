package repobrain

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainmod/brainmod/client/shell"
	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
)

// The guards. `git config brainmod.guard.<name> false` switches one off.
const (
	SensitiveGuard   = "sensitive"
	FeatureGuard     = "feature"
	DestructiveGuard = "destructive"
	CheckGuard       = "check"
)

const (
	// gitTimeout keeps a slow git from using up the time that an edit may wait.
	gitTimeout = 700 * time.Millisecond
	// maxTold is how many problems an agent is told at once.
	maxTold = 10
)

// Concern is a reason to ask a person before an agent goes on.
type Concern struct {
	Guard string
	// Subject is the repo-relative path, or the command.
	Subject string
	// Reason is a sentence for the person and the model.
	Reason string
	// Never means that the answer is no, without asking.
	Never bool
}

// GuardEdit judges an edit to repo-relative paths in the worktree at root. It gives a concern for
// each sensitive path, and one for the first code file while the feature's intent is incomplete.
// A file that cannot be read guards nothing; Summary and Check report it.
func GuardEdit(root string, paths []string) []Concern {
	if root == "" || len(paths) == 0 {
		return nil
	}
	return append(unlessOff(root, sensitiveConcerns(root, paths)), unlessOff(root, featureConcerns(root, paths))...)
}

func sensitiveConcerns(root string, paths []string) (concerns []Concern) {
	content, err := read(root, SensitiveFile)
	if err != nil {
		return nil
	}
	globs, _ := parseGlobs(content)
	for _, path := range paths {
		var reason string
		if strings.EqualFold(path, SensitiveFile) {
			reason = SensitiveFile + " decides which edits need a person's approval, so a change to it needs one too."
		} else if g, ok := matching(globs, path); ok {
			reason = fmt.Sprintf("%s is a sensitive path (%s in %s), so a change to it needs a person's approval.",
				text.Line(path), quote(g.written), SensitiveFile)
		} else {
			continue
		}
		concerns = append(concerns, Concern{Guard: SensitiveGuard, Subject: path, Reason: reason})
	}
	return concerns
}

func featureConcerns(root string, paths []string) []Concern {
	first := slices.IndexFunc(paths, isCode)
	if first < 0 {
		return nil
	}
	lacks := currentFeatureLacks(root)
	if lacks == "" {
		return nil
	}
	reason := fmt.Sprintf("%s has no %s yet. Write that there before changing code; Markdown and text files stay open.", FeatureFile, lacks)
	return []Concern{{Guard: FeatureGuard, Subject: paths[first], Reason: reason}}
}

func currentFeatureLacks(root string) string {
	content, err := read(root, FeatureFile)
	if err != nil {
		return ""
	}
	blocks, err := parseMarkdown(content)
	if err != nil {
		return ""
	}
	return featureLacks(blocks)
}

func isCode(name string) bool {
	prose := []string{".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc", ".log"}
	return !slices.Contains(prose, strings.ToLower(path.Ext(name)))
}

// GuardCommand judges what a command destroys. What it writes is for GuardEdit.
func GuardCommand(root string, script *shell.Script) []Concern {
	if script == nil || !Exists(root) {
		return nil
	}
	var refused, asked []Concern
	for _, danger := range script.Dangers() {
		concern := Concern{Guard: DestructiveGuard, Subject: script.String(), Reason: danger.Reason, Never: danger.Never}
		if danger.Never {
			refused = append(refused, concern)
		} else {
			asked = append(asked, concern)
		}
	}
	return append(refused, unlessOff(root, asked)...)
}

// AfterEdit returns what to tell an agent about the brain files among paths, or "" when all is well.
func AfterEdit(root string, paths []string, now time.Time) string {
	edited := slices.DeleteFunc(brainFiles(), func(name string) bool {
		return !slices.ContainsFunc(paths, func(path string) bool { return strings.EqualFold(path, name) })
	})
	if len(edited) == 0 || !Exists(root) {
		return ""
	}
	report := check(root, now, edited)
	findings := report.Problems
	for _, warning := range report.Warnings {
		if warning.File == FeatureFile {
			findings = append(findings, warning)
		}
	}
	if len(findings) == 0 || switchedOff(root, CheckGuard) {
		return ""
	}
	var lines []string
	for _, finding := range findings[:min(len(findings), maxTold)] {
		lines = append(lines, finding.String())
	}
	return fmt.Sprintf("After this edit the repo brain has %s. Fix what you can, ask the person for what only they know, "+
		"and confirm with `brainmod repo check`.\n%s", text.Count(len(findings), "problem"), text.Fence("findings", strings.Join(lines, "\n")))
}

// Summary is the line with which a session starts, or "" in a repo with no brain.
func Summary(root string, now time.Time) string {
	report, err := Check(root, now)
	if err != nil {
		return ""
	}
	line := "Repo brain: " + report.Contents()
	if lacks := currentFeatureLacks(root); lacks != "" {
		line += "; the current feature has no " + lacks
	}
	if !report.Sound {
		line += "; " + text.Count(len(report.Problems), "problem") + " (see `brainmod repo check`)"
	}
	return line + "."
}

// unlessOff drops the concerns of one guard when it is switched off. Git is asked only if there are any.
func unlessOff(root string, concerns []Concern) []Concern {
	if len(concerns) == 0 || switchedOff(root, concerns[0].Guard) {
		return nil
	}
	return concerns
}

func switchedOff(root, guard string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	value, err := workspace.Git(ctx, root, "config", "--type=bool", "--get", "brainmod.guard."+guard)
	return err == nil && value == "false"
}
