package e2e

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv/agent"
)

// race has two headless Claudes ask for one file at the same instant. It returns
// the clone whose edit landed, and what the other's model was told.
func race(t *testing.T, one, other *clone) (winner *clone, told string) {
	now, release := make(chan struct{}), make(chan struct{})
	clones := []*clone{one, other}
	var claudes []*agent.Claude
	var runs []*agent.Process
	for _, c := range clones {
		claude, edit := c.claude(), c.edit(invoice)
		edit.After = now
		claudes, runs = append(claudes, claude), append(runs, claude.Print("Fix the invoice", edit, agent.Linger(release)))
	}
	for _, claude := range claudes {
		claude.Await(1)
	}
	close(now)
	results := []string{claudes[0].Await(2), claudes[1].Await(2)}
	close(release)
	for _, run := range runs {
		run.Finish()
	}

	require.NotEqual(t, one.has(invoice), other.has(invoice), "exactly one edit lands")
	if one.has(invoice) {
		return one, results[1]
	}
	return other, results[0]
}

func TestOfTwoTeammatesOneEditLandsAndTheOtherModelIsToldWhy(t *testing.T) {
	ana, ben := startServer(t).team()
	winner, told := race(t, ana, ben)

	login := map[*clone]string{ana: "ana", ben: "ben"}[winner]
	require.Regexp(t, "(?s)file busy.*(ago|just now) by "+login+" .*"+winner.git("branch", "--show-current"), told)
}

func TestSignedOutTheHoldWorksOnOneMachineWithNoConnection(t *testing.T) {
	var connections atomic.Int32
	unused := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { connections.Add(1) }))
	defer unused.Close()
	m := newMachine(t)
	m.Env = append(m.Env, "BRAINMOD_SERVER="+unused.URL)
	one, other := m.clone(sshURL, "fix-rounding"), m.clone(httpsURL, "add-vat")

	winner, told := race(t, one, other)
	require.Regexp(t, "(?s)file busy.*(ago|just now) by your other session .*"+winner.git("branch", "--show-current"), told)

	one.holding("tax.ts")
	terminal := other.terminal()
	finish := begin(terminal, "Add the tax", other.edit("tax.ts"))
	show(t, terminal.See("tax.ts", "fix-rounding", "Go anyway"))
	terminal.Choose("Go anyway")
	finish()
	show(t, terminal.Screen())
	assert.True(t, other.has("tax.ts"))

	assert.Zero(t, connections.Load())
	assert.Empty(t, networkSockets(t, m.daemon()))
}

func TestEachAnswerToTheDialogDoesWhatItSays(t *testing.T) {
	ana, ben := startServer(t).team()
	ana.holding(invoice)
	terminal := ben.terminal()

	finish := begin(terminal, "Add VAT to the invoice", ben.edit(invoice))
	show(t, terminal.See(invoice, "ana", "fix-rounding", "Wait", "Go anyway", "Message them"))
	terminal.Choose("Wait")
	assert.Regexp(t, "(?i)file busy", finish())
	require.False(t, ben.has(invoice))
	screen := terminal.See("file busy", "holds "+invoice)
	assert.NotContains(t, screen, "untrusted", "the person is spared the advice for the model")
	show(t, screen)

	finish = begin(terminal, "Try it from the shell", agent.Bash("mkdir -p src/billing && echo edited > "+invoice))
	terminal.Dismiss()
	assert.Regexp(t, "(?i)file busy", finish())
	require.False(t, ben.has(invoice))

	finish = begin(terminal, "Try once more", ben.edit(invoice), agent.Write(ben.path(invoice), "edited twice\n"))
	show(t, terminal.See("Go anyway"))
	terminal.Choose("Go anyway")
	assert.NotRegexp(t, "(?i)file busy", finish(), "the second edit is not asked about")
	assert.Equal(t, "edited twice", ben.Run(ben.root, "cat", invoice))
	show(t, terminal.Screen())
}

func TestWhereNobodyCanBeAskedTheHeadlessModeApplies(t *testing.T) {
	m := newMachine(t)
	one, other := m.clone(sshURL, "fix-rounding"), m.clone(httpsURL, "add-vat")
	one.holding(invoice)

	claude := other.claude()
	claude.Mode = "dontAsk"
	assert.Regexp(t, "(?i)file busy", turn(claude.Terminal(80), "Add VAT", other.edit(invoice)))

	claude = other.claude("--settings", `{"pluginConfigs":{"brainmod@skills-dir":{"options":{"holdModeHeadless":"warn"}}}}`)
	claude.Print("Add VAT", other.edit(invoice)).Finish()
	assert.True(t, other.has(invoice))
	assert.Contains(t, claude.Told(), "fix-rounding", "the model is warned")
}
