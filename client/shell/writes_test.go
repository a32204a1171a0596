package shell_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client/shell"
)

func create(t testing.TB, root string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		path = filepath.Join(root, path)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, nil, 0o644))
	}
}

// project makes a home folder with a small repo in it. Commands are only ever parsed, never run.
func project(t testing.TB) (repo, home string) {
	t.Helper()
	home = t.TempDir()
	repo = filepath.Join(home, "repo")
	create(t, repo, ".git/HEAD", ".env", "README.md", "go.mod", "my notes.txt", "app/[id]/page.tsx",
		"src/a.ts", "src/b.ts", "src/lib/c.ts", "docs/guide.md", "node_modules/left/index.js")
	return repo, home
}

func parse(t testing.TB, command, dir, home string) *shell.Script {
	t.Helper()
	script, err := shell.Parse(command, dir, home)
	require.NoError(t, err, "%.200s", command)
	return script
}

// relative joins paths with commas, as seen from root.
func relative(t *testing.T, root string, paths []string) string {
	t.Helper()
	var short []string
	for _, path := range paths {
		rel, err := filepath.Rel(root, path)
		require.NoError(t, err)
		short = append(short, filepath.ToSlash(rel))
	}
	return strings.Join(short, ",")
}

var writers = [][2]string{
	{`echo hi > src/a.ts`, "src/a.ts"},
	{`echo hi >>new.txt`, "new.txt"},
	{`make &> build.log`, "build.log"},
	{`make >& build.log`, "build.log"},
	{`make 2>err.log >| out.log`, "err.log,out.log"},
	{`: > "my notes.txt"`, "my notes.txt"},
	{`> my\ notes.txt`, "my notes.txt"},
	{"cat > src/new.ts <<'EOF'\nrm README.md > $x\nEOF", "src/new.ts"},
	{"cat <<EOF >> README.md\r\nmore\r\nEOF\r\n", "README.md"},
	{"cat <<EOF\n$(rm go.mod)\nEOF", "go.mod"},
	{`{ echo a; echo b; } > go.mod`, "go.mod"},
	{`echo x | tee -a README.md go.mod >/dev/null`, "README.md,go.mod"},
	{`echo x | sudo -u app tee .env`, ".env"},
	{`make | tee >(cat > copy.log)`, "copy.log"},
	{`sed -i 's/a/b/' src/a.ts`, "src/a.ts"},
	{`sed -i '' 's/a/b/' src/a.ts`, "src/a.ts"},
	{`sed -i.bak -e 's/a/b/' -e 's/c/d/' src/a.ts src/b.ts`, "src/a.ts,src/b.ts"},
	{`sed -Ei "s/$OLD/$NEW/" src/*.ts`, "src/a.ts,src/b.ts"},
	{`sed 's/a/b/' --in-place go.mod`, "go.mod"},
	{`sed -i -f README.md go.mod`, "go.mod"},
	{`/usr/bin/sed -i s/a/b/ src/{a,b}.ts`, "src/a.ts,src/b.ts"},
	{`sed -i s/a/b/ "app/[id]"/*.tsx`, "app/[id]/page.tsx"},
	{`sed -i s/a/b/ app/[id]/page.tsx`, "app/[id]/page.tsx"},
	{`perl -pi -e 's/a/b/' src/a.ts`, "src/a.ts"},
	{`perl -0777 -i.bak -pe 's/a/b/' src/b.ts`, "src/b.ts"},
	{`awk -i inplace '{print $1}' go.mod`, "go.mod"},
	{`yq -i '.a = 1' go.mod`, "go.mod"},
	{`jq . go.mod | sponge go.mod`, "go.mod"},
	{`jq . go.mod > tmp.json && mv tmp.json go.mod`, "go.mod,tmp.json"},
	{`cp src/a.ts src/b.ts`, "src/b.ts"},
	{`cp src/a.ts docs`, "docs/a.ts"},
	{`cp -t docs src/*.ts`, "docs/a.ts,docs/b.ts"},
	{`cp .env{,.bak}`, ".env.bak"},
	{`cp -r src/lib docs`, "docs/lib/c.ts"},
	{`cp -r src/lib fresh`, "fresh/c.ts"},
	{`cp -a src/lib/. docs/`, "docs/c.ts"},
	{`cp "$TEMPLATE" go.mod`, "go.mod"},
	{`mkdir -p out/js && cp src/a.ts out/js`, "out/js/a.ts"},
	{`install -m 644 go.mod docs/`, "docs/go.mod"},
	{`mv src/a.ts src/z.ts`, "src/a.ts,src/z.ts"},
	{`mv src/lib src/util`, "src/lib/c.ts,src/util/c.ts"},
	{`mv src/a.ts "$DEST"`, "src/a.ts"},
	{`rm -f src/a.ts missing.ts`, "src/a.ts"},
	{`\rm -- go.mod`, "go.mod"},
	{`rm -rf src`, "src/a.ts,src/b.ts,src/lib/c.ts"},
	{`rm src/*`, "src/a.ts,src/b.ts"},
	{`git mv src/a.ts src/lib`, "src/a.ts,src/lib/a.ts"},
	{`git rm -r docs`, "docs/guide.md"},
	{`git -C src -c core.quotepath=off rm a.ts`, "src/a.ts"},
	{`git checkout main -- go.mod`, "go.mod"},
	{`git restore --source HEAD~1 go.mod`, "go.mod"},
	{`truncate -s 0 README.md`, "README.md"},
	{`dd if=/dev/zero of=blob.bin bs=1k count=1`, "blob.bin"},
	{`touch src/new.ts src/a.ts`, "src/new.ts"},
	{`sort -u -o go.mod go.mod`, "go.mod"},
	{`curl -fsSLo vendor.js https://example.com/v.js`, "vendor.js"},
	{`cd src && rm a.ts`, "src/a.ts"},
	{`cd src/lib; cd ..; cd -; rm c.ts`, "src/lib/c.ts"},
	{`cd src || exit 1; rm a.ts`, "src/a.ts"},
	{`(cd src && rm a.ts); rm go.mod`, "go.mod,src/a.ts"},
	{`cd src | cat; rm go.mod`, "go.mod"},
	{`pushd src >/dev/null; rm b.ts; popd; rm go.mod`, "go.mod,src/b.ts"},
	{`cd src && cd "$(git rev-parse --show-toplevel)" && rm go.mod`, "go.mod"},
	{`cd "$SOMEWHERE" && rm ~/repo/go.mod README.md`, "go.mod"},
	{`echo x > "$HOME/repo/go.mod"; echo y > $(pwd)/README.md`, "README.md,go.mod"},
	{`env LC_ALL=C sed -i s/a/b/ go.mod`, "go.mod"},
	{`env -C src rm a.ts`, "src/a.ts"},
	{`LC_ALL=C timeout -k 1 5s nice -n 5 rm go.mod`, "go.mod"},
	{`bash -lc 'cd src && echo x > a.ts'`, "src/a.ts"},
	{`bash -euo pipefail -c 'rm "$1"' _ go.mod`, "go.mod"},
	{"sh <<'EOF'\nrm go.mod\nEOF", "go.mod"},
	{`eval "cd src"; eval rm a.ts`, "src/a.ts"},
	{`F=src/a.ts; sed -i s/a/b/ "$F"`, "src/a.ts"},
	{`export D=src; rm ${D}/b.ts`, "src/b.ts"},
	{`files=(go.mod "my notes.txt"); rm "${files[@]}"`, "go.mod,my notes.txt"},
	{`for f in src/*.ts; do mv "$f" "${f%.ts}.js"; done`, "src/a.js,src/a.ts,src/b.js,src/b.ts"},
	{`if [ -f go.mod ]; then rm go.mod; else echo > README.md; fi`, "README.md,go.mod"},
	{`bump() { sed -i s/1/2/ "$1"; }; bump go.mod`, "go.mod"},
	{`echo src/a.ts src/b.ts | xargs rm`, "src/a.ts,src/b.ts"},
	{`printf '%s\n' a b | xargs -I{} cp go.mod docs/{}.txt`, "docs/a.txt,docs/b.txt"},
	{`find src -name '*.ts' -not -path '*/lib/*' -exec sed -i s/a/b/ {} +`, "src/a.ts,src/b.ts"},
	{`find . -type f -name '*.md' -print0 | xargs -0 perl -pi -e s/a/b/`, "README.md,docs/guide.md"},
	{`find src -maxdepth 1 -name 'a.*' -delete`, "src/a.ts"},
	{`rm $(find docs -type f)`, "docs/guide.md"},
	{"cd src && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.ts\n*** Move to: z.ts\n@@\n-x\n+y\n*** End Patch\nEOF", "src/a.ts,src/z.ts"},
}

var nonWriters = []string{
	`cat src/a.ts`,
	`grep -rn "rm go.mod" src`,
	`grep '>' README.md`,
	`echo "x > go.mod"`,
	`echo x \> go.mod`,
	`echo rm go.mod`,
	`echo 'sed -i s/a/b/ go.mod'`,
	`ls # > go.mod`,
	`git commit -m "mv src/a.ts src/b.ts; rm go.mod"`,
	"git commit -m \"$(cat <<'EOF'\nrm go.mod\n\necho > README.md\nEOF\n)\"",
	"cat <<'EOF'\n$(rm go.mod)\nEOF",
	"python3 - <<EOF\nif a > b: print('rm go.mod')\nEOF",
	`node -e 'xs.map(x => go.mod)'`,
	`wc -l < go.mod`,
	`make > /dev/null 2>&1`,
	`echo oops >&2; exec 3>&-`,
	`echo oops > /dev/stderr`,
	`make | tee /dev/tty`,
	`make | tee`,
	`diff <(sort go.mod) <(sort README.md)`,
	`[[ a > go.mod ]] && echo later`,
	`(( 3 > 2 )) && echo $((4 >> 1))`,
	`sed 's/a/b/' go.mod`,
	`sed -n '/-i/p' go.mod`,
	`sed -e 's/i/j/' go.mod`,
	`sed -i s/a/b/ missing.txt`,
	`perl -ne 'print if /i/' go.mod`,
	`perl -Mstrict -Ilib -e 'print' go.mod`,
	`perl README.md -i go.mod`,
	`awk '$1 > 2' go.mod`,
	`grep -i x go.mod`,
	`yq '.a' go.mod`,
	`sort -k2 go.mod`,
	`dd if=go.mod of=/dev/null`,
	`curl -o - https://example.com`,
	`curl -so /dev/null https://example.com`,
	`cp -n README.md go.mod`,
	`cp go.mod "$DEST"`,
	`cp *.missing docs`,
	`cp src docs`,
	`cp --help go.mod README.md`,
	`rm src`,
	`rm -f *.tmp`,
	`rm '*.md'`,
	`rm -rf node_modules .git`,
	`rm -rf "$BUILD_DIR"/src`,
	`rm "${NAME:-go.mod}"`,
	`rm ${PREFIX#?}go.mod`,
	`rm "$(mktemp)"`,
	`echo x > "out-$(date +%s).log"`,
	`touch go.mod`,
	`mkdir -p src/new`,
	`chmod +x go.mod`,
	`git rm --cached go.mod`,
	`git rm -n go.mod`,
	`git mv --dry-run go.mod x`,
	`git restore --staged go.mod`,
	`git checkout -b docs`,
	`git diff -- go.mod`,
	`git add go.mod`,
	`command -v rm go.mod`,
	`npm rm go.mod`,
	`docker rm go.mod`,
	`docker exec app rm go.mod`,
	`docker exec app sh -c 'echo x > /app/go.mod'`,
	`ssh build 'rm go.mod; echo > README.md'`,
	`cd docs && rm -f go.mod`,
	`cd "$DIR" && rm go.mod`,
	`if test -d x; then cd x; fi; rm go.mod`,
	`F=go.mod; read F; rm "$F"`,
	`F=go.mod true; rm "$F"`,
	`(F=go.mod); rm "$F"`,
	`clean() { rm go.mod; }`,
	`bash -n -c 'rm go.mod'`,
	`find . -name '*.ts' -exec grep -l x {} +`,
	`find src -mtime +30 -delete`,
	`find src -type f -exec grep -q x {} \; -delete`,
	`grep -rl old src | xargs sed -i s/old/new/`,
	`echo go.mod >/dev/null | xargs rm`,
	`echo go.mod | xargs cat`,
}

func TestWritesNamesTheFilesThatACommandChanges(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	for _, row := range writers {
		script := parse(t, row[0], repo, home)
		assert.Equal(t, row[1], relative(t, repo, script.Writes()), row[0])
		assert.False(t, script.ReadOnly(), row[0])
	}
}

func TestReadsMentionsAndUnknownsAreNotWrites(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	for _, command := range nonWriters {
		assert.Empty(t, parse(t, command, repo, home).Writes(), command)
	}
}

func TestRemovingALinkDoesNotWriteItsTarget(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	require.NoError(t, os.Symlink("src", filepath.Join(repo, "link")))
	assert.Empty(t, parse(t, "rm -rf link", repo, home).Writes())
}

func TestALargeFolderDoesNotCrowdOutOtherFiles(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	for i := range shell.MaxWrites + 10 {
		create(t, repo, fmt.Sprintf("dist/%d/%d.js", i%10, i))
	}
	writes := parse(t, "rm -rf dist docs go.mod", repo, home).Writes()
	assert.LessOrEqual(t, len(writes), shell.MaxWrites)
	assert.Greater(t, len(writes), shell.MaxWrites/3)
	assert.Subset(t, writes, []string{filepath.Join(repo, "go.mod"), filepath.Join(repo, "docs", "guide.md")})
}

func TestPatchFilesListsEveryHeaderButNoQuotedOne(t *testing.T) {
	t.Parallel()
	patch := "*** Begin Patch\n*** Add File: new file.txt\n+*** Delete File: quoted\n*** Delete File: /abs/old.go\n" +
		"*** Update File: a.go\n*** Move to: b.go\n@@\n *** Update File: context\n-x\n*** End of File\n*** Update File: a.go\n*** End Patch\n"
	want := []string{"new file.txt", "/abs/old.go", "a.go", "b.go"}
	assert.Equal(t, want, shell.PatchFiles(patch))
	assert.Equal(t, want, shell.PatchFiles(strings.ReplaceAll(patch, "\n", "\r\n")))
}
