package sessions_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/wire"
)

func TestOneHoldersFilesMakeOneSentence(t *testing.T) {
	t.Parallel()
	m := alone(t)
	files := numbered("src", 8)
	m.hook().edit(files...)
	question := m.mod().try(files...).Question.Text
	assert.Equal(t, "src/0.go, src/1.go, src/2.go, src/3.go, src/4.go (and 3 more) were changed just now "+
		"by your other session (in this checkout; branch main; status: thinking).\nEdit them now?", question)
}

func TestAQuestionPointsOutALaterCommitOfTheFile(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.node.Clock.Advance(time.Hour) // past the clones' first commits
	w.alice.hook().edit("a.go")
	b := w.bob.mod()
	assert.NotContains(t, b.try("a.go").Question.Text, "later commit")

	w.node.Clock.Advance(time.Minute)
	write(t, w.bob.dir, "a.go", "package merged\n")
	commit := exec.Command("git", "-C", w.bob.dir, "-c", "user.name=Alice", "-c", "user.email=alice@example.com", "commit", "-am", "Merge")
	now := w.node.Clock.Now().Format(time.RFC3339)
	commit.Env = []string{"GIT_AUTHOR_DATE=" + now, "GIT_COMMITTER_DATE=" + now}
	require.NoError(t, commit.Run())
	assert.Regexp(t, `Your checkout has a later commit of it \(\w+ by Alice\)`, b.try("a.go").Question.Text)
}

func TestAMessageThatNobodyCanReadIsNotCalledSent(t *testing.T) {
	t.Parallel()
	m := alone(t)
	holder, b := m.hook(), m.mod()
	holder.edit("a.go")
	b.try("a.go")
	b.answer("Message them")
	holder.send(wire.EventEnd)
	passes(t, b.answer("mine next"))
	assert.True(t, strings.HasPrefix(b.notices(), "Not sent: that session has ended"), b.notices())
}
