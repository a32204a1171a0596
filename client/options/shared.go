package options

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/internal/repokey"
)

// Shares reports whether the repo with this normalised URL shares its paths.
// The last pattern that matches decides, and one that starts with "!" says no.
func (o *Options) Shares(url string) bool {
	for _, entry := range slices.Backward(o.shared) {
		pattern, refused := strings.CutPrefix(entry, "!")
		owner, wild := strings.CutSuffix(pattern, "*")
		for _, name := range []string{repokey.Name(url), url} {
			if name == pattern || wild && strings.HasPrefix(name, owner) {
				return !refused
			}
		}
	}
	return false
}

// SetShared returns a sharedFiles list that gives this answer for one repo, whatever other lists say.
func SetShared(list, name string, on bool) string {
	entries := slices.DeleteFunc(splitList(list), func(entry string) bool { return strings.TrimPrefix(entry, "!") == name })
	if !on {
		name = "!" + name
	}
	return strings.Join(append(entries, name), ",")
}

// splitList takes commas, and the brackets and quotes of a list that a host passed as JSON.
func splitList(list string) []string {
	var entries []string
	for entry := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		if entry = strings.Trim(entry, "[]\"' \t\r"); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

func patterns(list string) (string, error) {
	entries := splitList(strings.ToLower(list))
	for i, entry := range entries {
		pattern, refused := strings.CutPrefix(entry, "!")
		if url, ok := repokey.Normalise(pattern); ok {
			pattern = url
		}
		owner := strings.TrimSuffix(pattern, "/*")
		if !strings.Contains(pattern, "/") || strings.ContainsAny(owner, "*?") {
			return "", fmt.Errorf("takes owner/name or owner/* patterns between commas, not %q", entry)
		}
		if entries[i] = pattern; refused {
			entries[i] = "!" + pattern
		}
	}
	return strings.Join(entries, ","), nil
}

// ShareNothing overrides every pattern.
func (o *Options) ShareNothing() { o.shared = nil }
