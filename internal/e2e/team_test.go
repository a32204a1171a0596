package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/testenv/agent"
)

func TestTwoPeopleSettleAHoldByMessage(t *testing.T) {
	const message = "are you nearly done with it?"
	ana, ben := startServer(t).team()
	holder, waiter := ana.terminal(), ben.terminal()
	since := time.Now()
	holder.See("ben", "add-vat")
	waiter.See("ana", "fix-rounding")
	t.Log("once both bands were drawn, each showed the other after", time.Since(since))

	turn(holder, "Fix the rounding", ana.edit(invoice))
	finish := begin(waiter, "Add VAT to the invoice", ben.edit(invoice))
	show(t, waiter.See("Message them"))
	waiter.Choose("Message them")
	waiter.Lose("Message them")
	show(t, waiter.See("Type something"))
	waiter.Reply(message)
	show(t, waiter.See("Go anyway"))
	waiter.Choose("Wait")
	finish()
	require.False(t, ben.has(invoice))
	show(t, waiter.See("holds "+invoice))

	show(t, holder.See(message, "waits for "+invoice))
	require.Len(t, holder.Requests(), 2, "a message starts no turn")
	assert.NotContains(t, holder.Told(), message)
	turn(holder, "Carry on")
	assert.Regexp(t, "(?is)untrusted.*"+regexp.QuoteMeta(message), holder.Told())
	turn(holder, "Tidy up")
	assert.Equal(t, 1, strings.Count(holder.Told(), message), "the model gets it once")

	holder.Exit()
	show(t, waiter.See("Free now: "+invoice))
	turn(waiter, "Go on", ben.edit(invoice))
	assert.Contains(t, waiter.Told(), "no longer busy: "+invoice)
	assert.True(t, ben.has(invoice))
}

func TestCommandsAndThePaneAreForThePersonOnly(t *testing.T) {
	s := startServer(t)
	ana, cal := s.person("ana").clone(sshURL, "fix-rounding"), newMachine(t).clone(httpsURL, "add-vat")
	cal.Env = append(cal.Env, "BRAINMOD_SERVER="+s.url)
	ana.brainmod("team", "create", "payments")
	member, newcomer := ana.terminal(), cal.terminal()

	member.Type("/team invite")
	link := regexp.MustCompile(`http://\S+/join/\S+`).FindString(member.See("/join/"))
	member.Type("/brain note Totals are *rounded* in cents, don't use floats")
	member.See("Saved")
	member.Type("/brain list")
	member.See("Totals are *rounded* in cents, don't use floats")
	turn(member, "Say hello")
	assert.NotContains(t, member.Told(), "/join/")
	assert.NotContains(t, member.Told(), "floats")
	member.Type("/brain")
	show(t, member.See("╭", "Online"))

	newcomer.Type("/team join " + link + " --yes")
	show(t, newcomer.See("/device"))
	turn(newcomer, "Say hello") // while the sign-in waits
	assert.NotContains(t, newcomer.Told(), "/join/")
	assert.NotContains(t, newcomer.Told(), "/device")

	failing := ana.claude().Print("/team leave sales")
	assert.Equal(t, 1, failing.Wait())
	assert.Contains(t, failing.Output(), "no such team")
}

func TestHoldsNotesAndMessagesWorkUnderAnSDKHost(t *testing.T) {
	const note, message = "Invoice totals are rounded in cents", "lunch is here"
	ana, ben := startServer(t).team()
	ana.holding(invoice)
	panel := ben.claude().SDK()

	panel.Prompt("Add VAT", ben.edit(invoice), agent.Step{Tool: "mcp__brainmod__note", Input: agent.Object{"text": note, "kind": "gotcha"}})
	assert.Contains(t, panel.Answer("Wait"), "ana")
	panel.Idle()
	assert.Regexp(t, "(?i)file busy", panel.Told())
	require.False(t, ben.has(invoice))
	assert.Regexp(t, `"ui_log".*`+note, panel.Output(), "the person is shown the note")

	ana.brainmod("team", "msg", "@ben", message)
	testenv.Eventually(t, func(t require.TestingT) { require.Regexp(t, `"ui_log".*`+message, panel.Output()) })
	panel.Prompt("Try again", ben.edit(invoice))
	panel.Answer("Go anyway")
	panel.Idle()
	assert.Contains(t, panel.Told(), message)
	assert.True(t, ben.has(invoice))
	panel.Close()

	later := ben.claude().SDK()
	later.Prompt("How are invoice totals rounded?")
	later.Idle()
	assert.Contains(t, later.Told(), note)
	later.Close()
}

func TestCodexAndClaudeHoldEachOther(t *testing.T) {
	ana, ben := startServer(t).team()
	codex := ben.Codex(ben.root)
	ben.brainmod("setup", "codex")
	ana.holding(invoice)

	release := make(chan struct{})
	run := codex.Exec("Add VAT",
		agent.Patch("*** Add File: rates.ts\n+edited\n*** Add File: "+invoice+"\n+edited"),
		agent.Patch("*** Add File: tax.ts\n+edited"),
		agent.Linger(release))
	assert.Regexp(t, "(?is)file busy.*ana", codex.Await(3))
	assert.False(t, ben.has(invoice) || ben.has("rates.ts"), "a patch lands whole or not at all")
	require.True(t, ben.has("tax.ts"))

	claude := ana.claude()
	claude.Print("Add the tax", ana.edit("tax.ts")).Finish()
	assert.Regexp(t, "(?is)file busy.*ben", claude.Told())
	assert.False(t, ana.has("tax.ts"))
	close(release)
	run.Finish()
}

func TestTheBandFollowsATeammateThroughAPermissionPrompt(t *testing.T) {
	ana, ben := startServer(t).team()
	claude := ana.claude()
	claude.Mode = "default"
	worker, watcher := claude.Terminal(80), ben.claude().Terminal(60)
	watcher.See("fix-rounding idle")

	// An edit that is refused at the prompt holds its file only until then.
	worker.Type("Fix the rounding", ana.edit(invoice))
	watcher.See("fix-rounding asking")
	rival := ben.claude()
	rival.Print("Add VAT", ben.edit(invoice)).Finish()
	assert.Contains(t, rival.Told(), "file busy")
	worker.Choose("No")
	watcher.See("fix-rounding idle")
	ben.claude().Print("Add VAT", ben.edit(invoice)).Finish()
	assert.True(t, ben.has(invoice))

	finish := begin(worker, "Run the tests", agent.Bash("touch started; while [ -e started ]; do sleep 0.1; done"))
	watcher.See("fix-rounding asking")
	worker.Choose("Yes")
	show(t, watcher.See("fix-rounding Bash"))
	require.NoError(t, os.Remove(ana.path("started")))
	finish()
}
