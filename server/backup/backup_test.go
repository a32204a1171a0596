package backup_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/client"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/server/backup"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

func note(t *testing.T, by testserver.Person, team, text string) wire.Note {
	saved, err := client.Call[wire.Note](t.Context(), by.Client, http.MethodPost, "/v1/notes", wire.NewNote{Text: text, Repo: "acme/api", Team: team})
	require.NoError(t, err)
	return saved
}

// found lists the notes that a search finds, which goes through the server's cache.
func found(t *testing.T, by testserver.Person, query string) (texts []string) {
	list, err := client.Call[wire.NoteList](t.Context(), by.Client, http.MethodPost, "/v1/notes/search", wire.NoteSearch{Query: query})
	require.NoError(t, err)
	for _, note := range list.Notes {
		texts = append(texts, note.Text)
	}
	return texts
}

func save(t *testing.T, stores store.Config) string {
	file := filepath.Join(t.TempDir(), "a backup?.db")
	require.NoError(t, backup.Save(t.Context(), stores, file))
	return file
}

func TestRestoringUnderARunningServerUndoesLossButNoRevocation(t *testing.T) {
	t.Parallel()
	ctx, stores := t.Context(), testenv.Embedded(t)
	node := testserver.Start(t, stores)
	ana, bo, cy := node.Person("ana"), node.Person("bo"), node.Person("cy")
	deleted, kept := node.Team("deleted", ana, bo), node.Team("kept", ana, bo, cy)
	note(t, ana, deleted.ID, "deploy with the lost script")
	regretted := note(t, ana, "", "deploy with the secret handshake")
	file := save(t, stores)

	note(t, ana, "", "deploy after the backup")
	laptop := node.Person("ana")
	require.NoError(t, ana.DeleteTeam(ctx, deleted.ID))
	require.NoError(t, ana.RemoveMember(ctx, kept.ID, "bo"))
	require.NoError(t, ana.Do(ctx, http.MethodDelete, "/v1/notes/"+regretted.ID, nil, nil))
	require.NoError(t, cy.Do(ctx, http.MethodDelete, "/v1/tokens/current", nil, nil))
	require.Equal(t, []string{"deploy after the backup"}, found(t, ana, "deploy"))

	done, err := backup.Restore(ctx, stores, file)
	require.NoError(t, err)
	assert.True(t, done.Carried)
	testenv.Eventually(t, func(again require.TestingT) {
		require.Equal(again, []string{"deploy with the lost script"}, found(t, laptop, "deploy"))
		me, err := bo.Me(ctx)
		require.NoError(again, err)
		require.Len(again, me.Teams, 1)
		require.Equal(again, "deleted", me.Teams[0].Name)
	})
	_, err = cy.Me(ctx)
	assert.True(t, wire.HasCode(err, wire.CodeUnauthorized), err)
	err = ana.Do(ctx, http.MethodPost, "/v1/notes", wire.NewNote{ID: regretted.ID, Text: regretted.Text, Repo: "acme/api"}, nil)
	assert.ErrorContains(t, err, "forgotten")
	note(t, ana, "", "writing goes on")
	assert.Len(t, found(t, ana, "writing"), 1)

	_, err = backup.Restore(ctx, stores, done.Replaced)
	require.NoError(t, err)
	assert.Contains(t, found(t, ana, "deploy"), "deploy after the backup", "a restore can be undone")
}

func TestARestoredTeamAlwaysHasAnOwner(t *testing.T) {
	t.Parallel()
	ctx, stores := t.Context(), testenv.Embedded(t)
	node := testserver.Start(t, stores)
	ana, bo := node.Person("ana"), node.Person("bo")
	team := node.Team("core", ana, bo)
	file := save(t, stores)
	require.NoError(t, node.Teams.Admit(ctx, team.ID, node.Person("heir").Actor.Person))
	require.NoError(t, ana.SetRole(ctx, team.ID, "heir", wire.RoleOwner))
	require.NoError(t, ana.RemoveMember(ctx, team.ID, "ana"))

	_, err := backup.Restore(ctx, stores, file)
	require.NoError(t, err)
	members, err := bo.Members(ctx, team.ID)
	require.NoError(t, err)
	require.Len(t, members, 1)
	assert.Equal(t, wire.RoleOwner, members[0].Role)
}

func TestABackupBringsAServerBackInANewFolder(t *testing.T) {
	t.Parallel()
	ctx, lost, fresh := t.Context(), testenv.Embedded(t), testenv.Embedded(t)
	ana := testserver.Start(t, lost).Person("ana")
	note(t, ana, "", "deploy on Fridays")
	before, err := ana.Me(ctx)
	require.NoError(t, err)
	file := save(t, lost)
	if info, err := os.Stat(file); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}

	stranger := testserver.Start(t, fresh)
	_, err = backup.Restore(ctx, fresh, file)
	require.ErrorContains(t, err, "different server")
	stranger.Stop()
	done, err := backup.Restore(ctx, fresh, file)
	require.NoError(t, err)
	assert.False(t, done.Carried)

	ana = ana.On(stranger.Peer())
	after, err := ana.Me(ctx)
	require.NoError(t, err)
	assert.Equal(t, before.Instance, after.Instance)
	assert.Equal(t, []string{"deploy on Fridays"}, found(t, ana, "deploy"))
}

func TestWhatIsNoBackupChangesNothing(t *testing.T) {
	t.Parallel()
	ctx, stores := t.Context(), testenv.Embedded(t)
	ana := testserver.Start(t, stores).Person("ana")
	note(t, ana, "", "deploy on Fridays")
	file := save(t, stores)
	whole, err := os.ReadFile(file)
	require.NoError(t, err)
	for name, content := range map[string][]byte{"empty": nil, "text": []byte("CREATE TABLE people ();\n"), "cut short": whole[:len(whole)/2]} {
		bad := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(bad, content, 0o600))
		_, err := backup.Restore(ctx, stores, bad)
		assert.ErrorContains(t, err, bad)
	}
	assert.Len(t, found(t, ana, "deploy"), 1)
	assert.ErrorContains(t, backup.Save(ctx, stores, file), "exists already")
	assert.ErrorContains(t, backup.Save(ctx, testenv.Embedded(t), file+"2"), "there is no database")
}

func TestCopyingIntoPostgresTakesEveryRowOfEveryTable(t *testing.T) {
	t.Parallel()
	ctx, embedded, production := t.Context(), testenv.Embedded(t), testenv.Production(t)
	node := testserver.Start(t, embedded)
	ana, bo := node.Person("ana"), node.Person("bo")
	team := node.Team("core", ana, bo)
	for i := range 45 { // several inserts' worth
		note(t, ana, team.ID, fmt.Sprintf("step%d is naïve", i))
	}
	_, err := ana.Send(ctx, wire.NewMessage{To: "@bo", Text: "hello"})
	require.NoError(t, err)
	_, err = ana.Invite(ctx, team.ID)
	require.NoError(t, err)

	both := store.Config{Data: embedded.Data, DatabaseURL: production.DatabaseURL}
	_, err = backup.Copy(ctx, both)
	require.ErrorContains(t, err, "stop it")
	node.Stop()
	from, err := store.OpenDB(ctx, embedded)
	require.NoError(t, err)
	defer from.Close()
	_, err = from.ExecContext(ctx, `
		INSERT INTO note_vectors (note_id, model, brain_id, seq, digest, vector)
		SELECT id, 'model', brain_id, seq, '', CASE seq WHEN 1 THEN x'' ELSE x'00ff' END FROM notes`)
	require.NoError(t, err)
	_, err = backup.Copy(ctx, both)
	require.NoError(t, err)

	to, err := store.OpenDB(ctx, production)
	require.NoError(t, err)
	defer to.Close()
	tables, err := store.All(ctx, to, store.Column[string], `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)
	require.NoError(t, err)
	require.Contains(t, tables, "notes")
	for _, table := range tables {
		var want, got int
		require.NoError(t, from.QueryRowContext(ctx, `SELECT COUNT(*) FROM `+table).Scan(&want))
		require.NoError(t, to.QueryRowContext(ctx, `SELECT COUNT(*) FROM `+table).Scan(&got))
		assert.Equal(t, want, got, table)
	}

	bo = bo.On(testserver.Start(t, production))
	assert.Contains(t, found(t, bo, "step44"), "step44 is naïve")
	inbox, err := bo.Inbox(ctx, true)
	require.NoError(t, err)
	assert.Len(t, inbox, 1)
	_, err = backup.Copy(ctx, both)
	assert.ErrorContains(t, err, "copy into a new one")
}

func BenchmarkSaveAndRestore(b *testing.B) {
	for _, notes := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(notes, " notes"), func(b *testing.B) {
			ctx, stores := b.Context(), testenv.Embedded(b)
			node := testserver.Start(b, stores)
			_, err := node.Notes.Save(ctx, node.Person("ana").Actor, wire.NewNote{Text: "the first of many", Repo: "acme/api"})
			require.NoError(b, err)
			db, err := store.OpenDB(ctx, stores)
			require.NoError(b, err)
			defer db.Close()
			_, err = db.ExecContext(ctx, `
				WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1)
				INSERT INTO notes (id, brain_id, seq, author_id, signed, body, fingerprint, repo, repo_name, kind, tags, created_at)
				SELECT hex(randomblob(8)), brain_id, n, author_id, signed, body, hex(randomblob(8)), repo, repo_name, kind, tags, n FROM notes, numbers`, notes)
			require.NoError(b, err)
			for b.Loop() {
				file := filepath.Join(b.TempDir(), "backup.db")
				require.NoError(b, backup.Save(ctx, stores, file))
				_, err := backup.Restore(ctx, stores, file)
				require.NoError(b, err)
			}
		})
	}
}
