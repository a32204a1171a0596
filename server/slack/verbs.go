package slack

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	slackapi "github.com/slack-go/slack"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
	"github.com/brainmod/brainmod/notes"
	"github.com/brainmod/brainmod/notes/channels"
)

const (
	shownNotes    = 5
	mostNotes     = 20
	shownSessions = 30
)

// A call is one command. Its channel and actor are zero unless the verb needs a link.
type call struct {
	*App
	command slackapi.SlashCommand
	words   string // after the verb
	channel wire.Channel
	actor   auth.Actor
}

type verb struct {
	name, arguments, help string
	unlinked              bool // it works in any channel
	run                   func(call, context.Context) (string, error)
}

func verbs() []verb {
	return []verb{
		{name: "remember", arguments: " TEXT", help: "save a team note; start with a kind, such as gotcha: or decision:", run: call.remember},
		{name: "recall", arguments: " WORDS", help: "search the team's notes on this channel's repo", run: call.recall},
		{name: "recent", arguments: " [COUNT]", help: "list the newest notes", run: call.recent},
		{name: "who", help: "list the team's agents at work in the repo", run: call.who},
		{name: "status", help: "show what this channel is linked to", run: call.status},
		{name: "link", arguments: " OWNER/REPO", help: "link this channel; a team owner confirms", unlinked: true, run: call.link},
		{name: "unlink", help: "end the link; a team owner confirms", run: call.unlink},
		{name: "help", help: "show this", unlinked: true, run: call.help},
	}
}

// Verbs lists the words that may follow the command.
func Verbs() (names []string) {
	for _, v := range verbs() {
		names = append(names, v.name)
	}
	return names
}

// run counts a command against whoever linked its channel, or else against Slack's address.
func (a *App) run(ctx context.Context, command slackapi.SlashCommand, address string) (string, error) {
	name, words := Typed(command.Text)
	c := call{App: a, command: command, words: words}
	at := slices.Index(Verbs(), cmp.Or(name, "help"))
	if at < 0 {
		help, err := c.help(ctx)
		return fmt.Sprintf("%q is not a command.\n%s", text.Fit(name, 40), help), err
	}
	chosen := verbs()[at]
	var err error
	if chosen.unlinked {
		err = a.Quota.Address(ctx, address)
	} else if c.channel, c.actor, err = a.Channels.Admit(ctx, c.slackID()); err == nil {
		err = a.Quota.Request(ctx, c.actor.Person)
	}
	if wire.HasCode(err, channels.CodeNotLinked) {
		return "", wire.NotFound("%v; type %s link OWNER/REPO", err, command.Command)
	} else if err != nil {
		return "", err
	}
	return chosen.run(c, ctx)
}

// slackID is the same from every workspace of an Enterprise organisation that shares the channel.
func (c call) slackID() string {
	return cmp.Or(c.command.EnterpriseID, c.command.TeamID) + "/" + c.command.ChannelID
}

func (c call) repo() string { return cmp.Or(c.channel.RepoName, c.channel.Repo) }

func (c call) filter() wire.NoteFilter {
	return wire.NoteFilter{Repo: c.channel.Repo, Team: c.channel.Team.ID}
}

func (c call) remember(ctx context.Context) (string, error) {
	note := wire.NewNote{Text: c.words, Repo: c.channel.Repo, RepoName: c.channel.RepoName, Team: c.channel.Team.ID, Source: "slack"}
	if kind, rest, _ := strings.Cut(c.words, ": "); rest != "" && slices.Contains(notes.Kinds(), strings.ToLower(kind)) {
		note.Kind, note.Text = kind, rest
	}
	// A command that is delivered twice has one trigger, so it saves one note.
	if c.command.TriggerID != "" {
		note.ID = auth.Hash(c.slackID() + " " + c.command.TriggerID + " " + c.words)[:20]
	}
	saved, err := c.Notes.Save(ctx, c.actor, note)
	if saved.Existing {
		return fmt.Sprintf("Team %s has that already, as %s.", c.channel.Team.Name, saved.ShortID()), err
	}
	return fmt.Sprintf("Saved %s about %s for team %s.", saved.ShortID(), c.repo(), c.channel.Team.Name), err
}

func (c call) recall(ctx context.Context) (string, error) {
	if c.words == "" {
		return "", wire.Invalid("say what to look for, as in %s recall flaky tests", c.command.Command)
	}
	found, err := c.Notes.Search(ctx, c.actor, wire.NoteSearch{NoteFilter: c.filter(), Query: c.words, Limit: shownNotes})
	return cmp.Or(c.list(found.Notes), "No note about "+c.repo()+" matches."), err
}

func (c call) recent(ctx context.Context) (string, error) {
	count, err := strconv.Atoi(cmp.Or(c.words, strconv.Itoa(shownNotes)))
	if err != nil || count < 1 || count > mostNotes {
		return "", wire.Invalid("the count is a number from 1 to %d", mostNotes)
	}
	found, err := c.Notes.List(ctx, c.actor, wire.NotePage{NoteFilter: c.filter(), Limit: count})
	return cmp.Or(c.list(found.Notes), "The team has no notes about "+c.repo()+" yet."), err
}

func (c call) list(found []wire.Note) string {
	var items []string
	for _, note := range found {
		facts := []string{note.ShortID(), note.Kind, note.Area, cmp.Or(note.Author, "a deleted account")}
		if note.Source != "" {
			facts[len(facts)-1] += " via " + note.Source
		}
		facts = append(facts, text.Ago(c.Now().Sub(note.CreatedAt)))
		if note.Confidence != wire.Tentative {
			facts = append(facts, note.Confidence)
		}
		if note.Stale {
			facts = append(facts, "stale: "+note.StaleReason)
		}
		items = append(items, "• "+text.Line(note.Text)+"\n   "+joinFacts(facts...))
	}
	return strings.Join(items, "\n")
}

func joinFacts(facts ...string) string {
	return text.Line(strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · "))
}

// who keeps to the linked repo and shows no paths: not everyone in a channel is in the team.
func (c call) who(ctx context.Context) (string, error) {
	sessions, err := c.Presence.OfTeam(ctx, c.actor, c.channel.Team.ID)
	sessions = slices.DeleteFunc(sessions, func(session wire.Session) bool { return session.Repo.Key != c.channel.Repo })
	if len(sessions) == 0 {
		return "No agent is at work in " + c.repo() + ".", err
	}
	lines := []string{text.Count(len(sessions), "agent") + " in " + c.repo() + ":"}
	for _, session := range sessions[:min(len(sessions), shownSessions)] {
		lines = append(lines, "• "+joinFacts(session.Login, session.Agent, session.Repo.Branch, session.Status))
	}
	if len(sessions) > shownSessions {
		lines = append(lines, "The rest are at "+c.teamPage())
	}
	return strings.Join(lines, "\n"), err
}

func (c call) teamPage() string { return c.PublicURL + "/teams/" + c.channel.Team.ID }

func (c call) status(context.Context) (string, error) {
	return fmt.Sprintf("This channel is linked to %s for team %s. Notes saved here belong to %s, who linked it.", c.repo(), c.channel.Team.Name, c.channel.By), nil
}

func (c call) link(ctx context.Context) (string, error) {
	if c.words == "" {
		return "", wire.Invalid("name the repo, as in %s link acme/api", c.command.Command)
	}
	code, err := c.Channels.Ask(ctx, channels.Request{
		SlackID: c.slackID(), Name: c.command.ChannelName, WorkspaceName: c.command.TeamDomain, AskedBy: c.command.UserName, Repo: c.words,
	})
	return "To finish, an owner of the team opens this within 15 minutes:\n" + c.PublicURL + "/slack/link/" + code, err
}

func (c call) unlink(context.Context) (string, error) {
	return fmt.Sprintf("To finish, an owner of team %s presses Unlink here:\n%s#slack", c.channel.Team.Name, c.teamPage()), nil
}

func (c call) help(context.Context) (string, error) {
	var lines []string
	for _, v := range verbs() {
		lines = append(lines, fmt.Sprintf("%s %s%s — %s", c.command.Command, v.name, v.arguments, v.help))
	}
	return strings.Join(lines, "\n"), nil
}
