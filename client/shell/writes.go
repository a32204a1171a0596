package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Writes returns the absolute paths of the files that the script will write or delete, sorted, and
// at most MaxWrites of them. It looks at the disk as it is now.
func (s *Script) Writes() []string {
	files := fileSet{made: map[string]bool{}}
	for _, r := range s.redirects {
		if !files.full() && !unmatchedGlob(r.path) {
			files.write(resolve(r.dir, r.path))
		}
	}
	for _, c := range s.commands {
		if !c.remote && !files.full() && !slices.Contains(c.args, "--help") {
			files.addCommand(c, s.home)
		}
	}
	files.listTrees()
	slices.Sort(files.items)
	return files.items
}

func (f *fileSet) addCommand(c command, home string) {
	each := func(words []string, add func(path string)) {
		for _, word := range words {
			if !f.full() && !unmatchedGlob(word) {
				add(resolve(c.dir, word))
			}
		}
	}
	optionValue := func(g grammar, names ...string) {
		if word, ok := g.parse(c.args).value(names...); ok && word != "-" {
			each([]string{word}, f.write)
		}
	}
	switch c.name {
	case "mkdir":
		each(grammar{short: "m"}.parse(c.args).operands, f.mkdir)
	case "tee", "sponge":
		each(grammar{}.parse(c.args).operands, f.write)
	case "touch":
		if args := (grammar{short: "drt", long: "date reference"}).parse(c.args); !args.has("c", "no-create") {
			each(args.operands, f.create)
		}
	case "truncate":
		each(grammar{short: "rs", long: "reference size"}.parse(c.args).operands, f.write)
	case "dd":
		for _, word := range c.args {
			if path, ok := strings.CutPrefix(word, "of="); ok {
				each([]string{path}, f.write)
			}
		}
	case "sort":
		optionValue(sortGrammar(), "o", "output")
	case "curl":
		if !slices.Contains(c.args, "--output-dir") {
			optionValue(grammar{short: "AbcCdDeEFHKmoruTUwxXyYz", long: "output data header"}, "o", "output")
		}
	case "wget":
		optionValue(grammar{short: "aeiOoPtTUw", long: "output-document"}, "O", "output-document")
	case "sed", "gsed", "perl", "ruby", "awk", "gawk", "yq":
		each(editedInPlace(c), f.edit)
	case "rm", "unlink", "git rm":
		args := grammar{}.parse(c.args)
		if args.has("cached", "dry-run", "n") {
			return
		}
		each(args.operands, func(path string) {
			_, vital := vitalFolder("", path, home)
			f.remove(path, args.has("r", "R", "recursive") && !vital)
		})
	case "git restore", "git checkout":
		each(restored(c), f.edit)
	case "cp", "mv", "git mv", "install":
		f.transfer(c)
	case "apply_patch", "applypatch":
		patch := strings.Join(c.args, "\n")
		if patch == "" {
			patch = c.input.read()
		}
		each(PatchFiles(patch), f.write)
	}
}

func sortGrammar() grammar { return grammar{short: "koStT", long: "key output field-separator"} }

func sedGrammar() grammar {
	return grammar{short: "efl", attached: "iI", long: "expression file line-length"}
}

// editedInPlace returns the file operands of a stream editor that was told to write them back.
func editedInPlace(c command) []string {
	var args arguments
	var inPlace, scriptInOption bool
	switch c.name {
	case "sed", "gsed":
		// BSD's sed takes the backup suffix as a word of its own, usually an empty one.
		words := slices.DeleteFunc(slices.Clone(c.args), func(word string) bool { return word == "" })
		args = sedGrammar().parse(words)
		inPlace, scriptInOption = args.has("i", "I", "in-place"), args.has("e", "f", "expression", "file")
	case "perl", "ruby":
		args = grammar{short: "eEIr", attached: "iCdDFmMVx", ordered: true}.parse(c.args)
		inPlace, scriptInOption = args.has("i"), args.has("e", "E")
	case "awk", "gawk":
		args = grammar{short: "efFiv", long: "include file assign", ordered: true}.parse(c.args)
		extension, _ := args.value("i", "include")
		inPlace, scriptInOption = extension == "inplace", args.has("e", "f", "file")
	case "yq":
		args = grammar{short: "Iop"}.parse(c.args)
		if among(args.first(), "e eval") {
			args.operands = args.from(1)
		}
		inPlace = args.has("i", "inplace", "in-place")
	}
	switch {
	case !inPlace:
		return nil
	case scriptInOption:
		return args.operands
	}
	return args.from(1)
}

// restored returns the paths that git puts back in the working tree. Only named files count:
// in a folder, git rewrites just those that differ.
func restored(c command) []string {
	if c.name == "git checkout" {
		if i := slices.Index(c.args, "--"); i >= 0 {
			return c.args[i+1:]
		}
		return nil
	}
	args := grammar{short: "s", long: "source"}.parse(c.args)
	if args.has("S", "staged") && !args.has("W", "worktree") {
		return nil
	}
	return args.operands
}

// transfer adds what a copy or a move writes, and what a move takes away.
func (f *fileSet) transfer(c command) {
	g := grammar{short: "St", long: "suffix target-directory"}
	if c.name == "install" {
		g = grammar{short: "gmoSt", long: "group mode owner suffix target-directory"}
	}
	args := g.parse(c.args)
	if c.name == "git mv" && args.has("n", "dry-run") || c.name == "install" && args.has("d", "directory") {
		return
	}
	sources := args.operands
	destination, intoFolder := args.value("t", "target-directory")
	if !intoFolder {
		if len(sources) < 2 {
			return
		}
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	}
	target := resolve(c.dir, destination)
	intoFolder = intoFolder || len(sources) > 1 || f.isFolder(target) && !args.has("T", "no-target-directory")
	moves := strings.HasSuffix(c.name, "mv")
	recursive := moves || args.has("r", "R", "a", "recursive", "archive")
	keepExisting, keepParents := args.has("n", "no-clobber"), args.has("parents")

	for _, word := range sources {
		if f.full() || unmatchedGlob(word) {
			continue
		}
		source := resolve(c.dir, word)
		isFolder := f.isFolder(source)
		to := target
		switch {
		case target == "":
		case keepParents:
			to = resolve(target, "./"+word)
		case intoFolder, !isFolder && strings.HasSuffix(destination, "/"):
			to = resolve(target, filepath.Base(word))
		}
		if !isFolder && keepExisting && f.stat(to, os.Lstat) != nil {
			continue
		}
		if moves {
			f.remove(source, true)
		}
		switch {
		case to == "":
		case !isFolder:
			f.write(to)
		case recursive:
			f.mkdir(to)
			f.trees = append(f.trees, tree{source, to, keepExisting})
		}
	}
}
