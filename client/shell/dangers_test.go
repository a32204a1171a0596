package shell_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// destructive maps words of the expected reason to commands. They are only ever parsed.
var destructive = map[string][]string{
	"force push": {
		`git push --force`, `git push -f origin main`, `git push origin main --force`, `git push -uf origin topic`,
		`git push origin +main`, `git push --force-with-lease --force`, `git -C ../api push -f`,
		`git -c http.sslVerify=false --no-pager push --force`, `/usr/bin/git push -f`, `git.exe push -f`,
		`sudo -u deploy git push -f`, `bash -c "git push --force"`, `sh -c 'bash -c "git push -f"'`,
		`git add . && git commit -m wip && git push -f`, `GIT_TRACE=1 git push -f`, `env -i git push "--force"`,
		`eval "git push -f"`, `echo "$(git push -f)"`, `F=--force; git push $F`, "git push \\\n  --force",
		`git push -f origin "$(git branch --show-current)"`, `echo 'git push -f' | bash`,
		`for r in $(git remote); do git push -f "$r"; done`, `timeout 30 git push -f 2>&1 | tail -5`,
	},
	"mirror push": {`git push --mirror backup`},
	"reset --hard": {
		`git reset --hard`, `git reset HEAD~3 --hard`, `git fetch; (cd api && git reset --hard origin/main)`,
		`ssh prod 'cd app && git reset --hard'`,
	},
	"clean -f": {`git clean -f`, `git clean -xdf`, `git clean -d -f -e keep`, `git clean --force`},
	"branch -D": {
		`git branch -D topic`, `git branch -d -f topic`, `git branch --delete --force topic`,
		`git branch | grep old | xargs git branch -D`, `git branch | while read b; do git branch -D "$b"; done`,
	},
	"DROP or TRUNCATE": {
		`psql -c 'DROP TABLE users'`, `psql "$DATABASE_URL" -c "truncate orders cascade"`, `psql --command='select 1; drop schema app'`,
		`mysql -uroot -e"DROP DATABASE shop"`, `sqlite3 app.db 'drop table "users"'`, `echo 'DROP TABLE t;' | psql`,
		"psql <<SQL\n-- it's gone\nBEGIN;\nDROP\n  TABLE $T;\nSQL", `mysql shop <<< 'TRUNCATE TABLE carts'`, `sudo -u postgres dropdb app`,
		"cat <<'SQL' | psql\n\\c app\nDROP TABLE t;\nSQL", `psql -c 'ALTER TABLE users DROP COLUMN email'`,
		`docker compose exec -T db psql -U app -c 'DROP TABLE t'`, `kubectl exec db-0 -- psql -c 'DROP TABLE t'`,
		`mongosh app --eval 'db.dropDatabase()'`,
	},
	"terraform destroy": {
		`terraform destroy`, `terraform -chdir=infra destroy -auto-approve`, `terraform apply -destroy`, `tofu destroy`,
		`terragrunt run-all destroy`,
	},
	"namespace": {
		`kubectl delete namespace staging`, `kubectl --context prod delete ns staging`, `kubectl delete ns/staging`,
		`kubectl -n shop delete pods --all`, `kubectl delete deploy -A -l app=web`,
	},
	"root folder": {`docker exec app rm -rf /`},
}

var alwaysRefused = []string{
	`rm -rf /`, `rm -rf /*`, `rm -r -f /`, `rm --recursive --force --no-preserve-root /`, `sudo rm -fR //`,
	`rm -rf ~`, `rm -rf ~/`, `rm -rf ~/*`, `rm -rf "$HOME"`, `rm -rf "${HOME:?}"/*`, `rm -rf build ~`, `rm / -rf`,
	`cd && rm -rf *`, `cd / && rm -rf ./*`, `rm -rf ../`, `rm -rf ~/..`, `bash -c 'rm -rf ~'`, `D=; rm -rf $D/`, `find ~ -delete`,
}

var harmless = []string{
	`git push`, `git push -u origin topic`, `git push --force-with-lease`, `git push --force-with-lease=main:abc123 origin main`,
	`git push --force-with-lease --force-if-includes`, `git push --follow-tags`, `git push --dry-run --force`,
	`git push origin fix-force`, `git push -o ci.skip=f origin c++`, `git push --help --force`, `git fetch --force`, `git add -f dist`,
	`git push && rm -f build.log`, `git commit -m "never git push --force"`, `git commit -m 'git reset --hard; rm -rf /'`,
	"git commit -m \"$(cat <<'EOF'\nExplain\n\ngit push --force\nEOF\n)\"", `git log --grep='reset --hard'`,
	`git stash push -m "-f"`, `echo git push --force`, `echo "rm -rf ~" >> notes.md`, `grep -rn "git push -f" docs`,
	`ls # git push -f`, "cat > deploy.sh <<'EOF'\ngit push -f\nterraform destroy\nEOF", `alias yolo='git push -f'`,
	`nuke() { git reset --hard; }`, `gh pr create --body 'needs git push --force'`, `docker push -f image`,
	`git reset`, `git reset --soft HEAD~1`, `git reset -- --hard`, `git clean -n`, `git clean -fdn`, `git clean -n -e f`,
	`git branch -d merged`, `git branch -f topic main`, `git branch fix-D`, `git diff -D`, `make clean -f Makefile`,
	`psql -c 'select * from drops'`, `psql -c "select 'DROP TABLE x'"`, `psql -c "insert into log values ('a; drop table x')"`,
	`psql -c 'select 1 -- ; drop table x'`, `psql -c '/* drop table x */ select 1'`, `mysql -e 'select truncate(1.25, 1)'`,
	`psql -c 'alter table t alter c drop not null'`, `psql -c 'grant truncate on t to app'`, `psql -f drop_tables.sql`,
	`sqlite3 drop.db .tables`, `psql -l | grep 'DROP TABLE'`, `echo 'DROP TABLE t;' > down.sql`, `grep -i 'drop table' schema.sql`,
	`truncate -s 0 app.log`, `dropdb --version`, `mongosh --eval 'db.t.find({a: ".drop("})'`,
	`terraform plan -destroy`, `terraform apply`, `terraform destroy -help`, `terraform workspace select destroy`,
	`kubectl delete pod web-1 -n staging`, `kubectl delete pod ns`, `kubectl get ns`, `kubectl get pods --all-namespaces`,
	`kubectl delete -f pod.yaml`, `kubectl delete ns staging --dry-run=client`, `kubectl delete all -l app=web`,
	`kubectl --namespace ns delete job x`, `kubectl auth can-i delete ns`,
	`rm -rf node_modules dist`, `rm -rf /tmp/build`, `rm -rf ~/.cache/app`, `rm -rf ./*`, `rm -rf "~"`, `rm -f ~/*.log`, `rm ~`,
	`rm -rf "$DIR"/`, `rm -rf "$DIR"/*`, `rm -rf "$(mktemp -d)"`, `HOME=/tmp/fake; rm -rf ~`, `cd "$TMP" && rm -rf *`,
	`rm -rf ""`, `ls -R /`, `find ~ -name '*.pyc' -delete`,
}

func TestDestructiveCommandsAreNamed(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	for reason, commands := range destructive {
		for _, command := range commands {
			if dangers := parse(t, command, repo, home).Dangers(); assert.Len(t, dangers, 1, command) {
				assert.Contains(t, dangers[0].Reason, reason, command)
				assert.False(t, dangers[0].Never, command)
			}
		}
	}
}

func TestRemovingRootOrHomeIsNeverAllowed(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	for _, command := range alwaysRefused {
		if dangers := parse(t, command, repo, home).Dangers(); assert.Len(t, dangers, 1, command) {
			assert.True(t, dangers[0].Never, command)
		}
	}
}

func TestLookAlikesRaiseNoAlarm(t *testing.T) {
	t.Parallel()
	repo, home := project(t)
	for _, command := range harmless {
		assert.Empty(t, parse(t, command, repo, home).Dangers(), command)
	}
}
