package sessions

import (
	"context"
	"slices"
	"strings"

	"github.com/brainmod/brainmod/client/workspace"
	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// The options of the dialogs. Only the exact label lets an edit through.
const (
	waitLabel    = "Wait"
	stopLabel    = "Stop"
	goLabel      = "Go anyway"
	messageLabel = "Message them"
	trustLabel   = "Go on all their files"
	backLabel    = "Back"
)

func (b *Sessions) askAboutHold(s *session, c *call) wire.Verdict {
	c.stage = askingHold
	s.setStatus(wire.StatusAsking)
	labels := []string{waitLabel, goLabel, messageLabel}
	holder := c.holds[0].peer()
	if _, repeated := c.askedBefore[holder]; !repeated {
		_, c.askedBefore[holder] = s.Asked[holder]
	}
	s.Asked[holder] = b.Now()
	if c.askedBefore[holder] {
		labels = append(labels, trustLabel)
	}
	question := "Edit it now?"
	if slices.ContainsFunc(c.holds, func(held conflict) bool { return held.file.Abs != c.holds[0].file.Abs }) {
		question = "Edit them now?"
	}
	return wire.Verdict{Question: &wire.Question{Header: "File busy", Text: b.account(c.holds, "\n") + "\n" + question, Options: labels}}
}

func (b *Sessions) askForMessage(c *call) wire.Verdict {
	c.stage = composing
	// A path that the repo does not share must not leave the machine in a ready-made message.
	return wire.Verdict{Question: &wire.Question{
		Header:  "Message",
		Text:    "What do you want to tell " + b.who(c.holds[0].Holder) + "? Pick one, or type your own.",
		Options: []string{"I need a file you are editing. Tell me when you are done?", "I am about to edit a file that you changed.", backLabel},
	}}
}

// answer carries a call on from its question. Unlocked.
func (b *Sessions) answer(ctx context.Context, s *session, e wire.Event) wire.Verdict {
	b.mu.Lock()
	c := s.calls[callID(e)]
	b.mu.Unlock()
	if c == nil { // an earlier daemon asked
		c = b.begin(ctx, s, e)
		if verdict := b.decide(ctx, s, c); verdict.Question == nil || e.Unanswered == "" && !slices.Contains(verdict.Question.Options, e.Answer) {
			return verdict
		}
	}

	b.mu.Lock()
	compose := c.stage == composing && e.Unanswered == "" && e.Answer != backLabel
	holds := c.holds
	verdict, decided := b.interpret(s, c, e)
	b.mu.Unlock()
	if compose {
		b.messageHolder(ctx, s, holds[0], e.Answer)
	}
	if decided {
		return verdict
	}
	return b.decide(ctx, s, c)
}

// interpret applies an answer. Unless that decides the call, it must be judged again, as things may have changed.
func (b *Sessions) interpret(s *session, c *call, e wire.Event) (verdict wire.Verdict, decided bool) {
	switch {
	case e.Unanswered == wire.Nobody:
		c.nobody = true
	case c.stage == askingGuard && e.Answer == goLabel:
		for _, concern := range c.concerns {
			until := never
			if concern.path == "" { // a command that is then held must not keep its yes
				until = b.Now().Add(s.options.Window)
			}
			s.allow(concern.subject, until)
		}
	case c.stage == askingGuard:
		return s.refuse(c, "brainmod asked the person, who said no. "+reasons(c.concerns)+said(e.Answer)+"\nDo not try another way."), true
	case c.stage != askingHold:
	case e.Answer == messageLabel:
		return b.askForMessage(c), true
	case e.Answer == goLabel || e.Answer == trustLabel:
		for _, held := range c.holds {
			c.accepted[held.peer()] = true
		}
		if e.Answer == trustLabel {
			s.allow(peerSubject(c.holds[0].peer()), b.Now().Add(longMemory))
		}
	default:
		return b.refuseHeld(s, c, " The person chose to wait."+said(e.Answer)), true
	}
	return verdict, false
}

// said passes on what the person typed in place of an option.
func said(answer string) string {
	if answer = strings.TrimSpace(answer); answer == "" || answer == waitLabel || answer == stopLabel {
		return ""
	}
	return " They said: " + text.Clean(answer)
}

// refuseHeld tells the model why, and puts the session in line for the files.
func (b *Sessions) refuseHeld(s *session, c *call, choice string) wire.Verdict {
	var wanted []workspace.File
	now := b.Now()
	for _, held := range c.holds {
		b.queue(s, held.file, held)
		s.Refused[holdSubject(held.file)] = refusal{Path: held.file.Abs, At: now}
		wanted = append(wanted, held.file)
	}
	s.unsaved = true
	files := s.arguments(wanted)
	if choice == "" {
		s.notice("Held an edit. " + b.account(c.holds, " ") + " To go ahead anyway, run " + s.command("allow "+files) + ".")
	}
	return s.refuse(c, "brainmod: file busy. Nothing was changed, because another agent is working on it."+choice+"\n"+
		text.Fence("holder", b.account(c.holds, "\n"))+"\n"+
		"Work on something else, or run `brainmod wait "+files+"`, which returns when it is free. Do not write it another way.")
}
