package repobrain

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/natefinch/atomic"

	"github.com/brainmod/brainmod/internal/wire"
)

const (
	readmeFile = "brain/README.md"
	claudeFile = "CLAUDE.md"
	agentsFile = "AGENTS.md"

	blockBegin = "<!-- brainmod:begin -->"
	blockEnd   = "<!-- brainmod:end -->"
	// foreignBlock opens the team-brain plugin's block, which imports the same files.
	foreignBlock = "team-brain:begin"
)

//go:embed templates
var templateFiles embed.FS

// templates use [[ ]] because workflows use {{ }}. Any workflow can include "install-steps.yml".
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Delims("[[", "]]").ParseFS(templateFiles, "templates/*"))
})

func render(name string, data any) string {
	var out strings.Builder
	if err := templates().ExecuteTemplate(&out, name, data); err != nil {
		panic(err)
	}
	// A checkout on Windows may have given the templates CRLF.
	return tidy(out.String())
}

// The actions of a Change.
const (
	Created = "created"
	Updated = "updated"
	Kept    = "kept"
)

// Change says what Init did about one file.
type Change struct {
	File   string `json:"file"`
	Action string `json:"action"`
}

// Init creates the brain's files where they are absent, and keeps one managed block in CLAUDE.md
// and in AGENTS.md. With an error it still returns what it did before.
func Init(root string) ([]Change, error) {
	var changes []Change
	for _, name := range []string{IntentFile, ConstraintsFile, DecisionsFile, LessonsFile, SensitiveFile, readmeFile, WorkflowFile} {
		action := Kept
		if _, err := os.Lstat(filepath.Join(root, name)); err != nil {
			action = Created
			if err := create(root, name, render(path.Base(name), nil)); err != nil {
				return changes, err
			}
		}
		changes = append(changes, Change{name, action})
	}
	// Many repos link one of the two files to the other. The real one goes first, and gets the imports.
	names, linked := []string{claudeFile, agentsFile}, false
	for i, name := range names {
		if target, err := os.Readlink(filepath.Join(root, name)); err == nil && filepath.Clean(target) == names[1-i] {
			names, linked = []string{names[1-i]}, true
			break
		}
	}
	for _, name := range names {
		action, err := keepBlock(root, name, linked || name == claudeFile)
		if err != nil {
			return changes, err
		}
		changes = append(changes, Change{name, action})
	}
	return changes, nil
}

func create(root, name, content string) error {
	return writeInside(root, name, os.O_CREATE|os.O_EXCL, []byte(content))
}

func keepBlock(root, name string, imports bool) (action string, err error) {
	block := blockBegin + "\n" + render("block.md", imports) + blockEnd
	file, err := openSaved(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return Created, create(root, name, block+"\n")
	}
	if err != nil {
		return "", wire.Invalid("%s cannot be read: %v", name, err)
	}
	begin, end := file.encode(blockBegin), file.encode(blockEnd)
	begins, ends := bytes.Count(file.saved, begin), bytes.Count(file.saved, end)
	from, to := bytes.Index(file.saved, begin), bytes.Index(file.saved, end)+len(end)
	switch {
	case begins+ends == 0 && strings.Contains(file.content, foreignBlock):
		return Kept, nil
	case begins+ends == 0:
		return Updated, file.append(file.gap(true) + block + "\n")
	case begins != 1 || ends != 1 || to <= from:
		return "", wire.Invalid("%s must have one %s and then one %s; repair or delete the block, and run this again", name, blockBegin, blockEnd)
	case strings.Contains(tidy(file.content), block):
		return Kept, nil
	}
	return Updated, file.replace(slices.Concat(file.saved[:from], file.encode(block), file.saved[to:]))
}

// replace swaps in the whole file at once, so that a crash cannot lose the team's part of it.
func (f *savedFile) replace(data []byte) error {
	// Writing nothing proves that the file lies inside the repo.
	if err := f.append(""); err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(filepath.Join(f.root, f.name))
	if err != nil {
		return err
	}
	return atomic.WriteFile(target, bytes.NewReader(data))
}
