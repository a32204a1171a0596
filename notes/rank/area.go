package rank

import (
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/brainmod/brainmod/internal/repokey"
)

// Covers reports whether an area or pinned path takes in a repo-relative file:
// it is the file, a folder above it, or a glob that matches either.
func Covers(area, file string) bool {
	return area != "" && covers(repokey.Fold(area), repokey.Fold(file))
}

// IsGlob reports whether an area may cover files that do not start with it.
func IsGlob(area string) bool { return area == "." || strings.ContainsAny(area, "*?[{") }

// covers takes folded paths. An area is tried as it is written first, because
// folders such as app/[id] are no globs.
func covers(area, file string) bool {
	if rest, ok := strings.CutPrefix(file, area); area == "." || ok && (rest == "" || rest[0] == '/') {
		return true
	}
	if !IsGlob(area) {
		return false
	}
	if !strings.Contains(area, "/") {
		area = "**/" + area
	}
	// Each pair of braces multiplies the work of matching.
	if strings.Count(area, "{") > 3 {
		return false
	}
	return doublestar.MatchUnvalidated(area+"/**", file) || doublestar.MatchUnvalidated(area, file)
}
