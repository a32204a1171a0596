package shell

import "strings"

// PatchFiles returns every path that a Codex apply_patch patch adds, updates, deletes or moves a
// file to, as written and each once.
func PatchFiles(patch string) []string {
	var paths orderedSet
	updating := false
	for line := range strings.Lines(patch) {
		// In an update a leading space marks a line of context, which may quote a header.
		if updating && strings.HasPrefix(line, " ") {
			continue
		}
		header, ok := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		if !ok {
			continue
		}
		switch action, path, _ := strings.Cut(header, ": "); action {
		case "Add File", "Delete File", "Update File", "Move to":
			paths.add(strings.TrimSpace(path))
			updating = action == "Update File" || action == "Move to"
		}
	}
	return paths.items
}
