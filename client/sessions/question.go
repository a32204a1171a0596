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
	if s.Asked[c.holds[0].peer()] > 1 {
		labels = append(labels, trustLabel)
	}
	return wire.Verdict{Question: &wire.Question{Header: "File busy", Text: b.account(c.holds, "\n") + "\nEdit it now?", Options: labels}}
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
	verdict, decided := b.interpret(s, c, e)
	b.mu.Unlock()
	if compose {
		b.messageHolder(ctx, s, c.holds[0], e.Answer)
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
	case c.stage == composing:
		s.Asked[c.holds[0].peer()]-- // the same question comes back
	case c.stage == askingGuard && e.Answer == goLabel:
		for _, concern := range c.concerns {
			s.allow(concern.subject, never)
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
			s.allow(peerSubject(c.holds[0].peer()), never)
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
		if s.Waits[keyOf(held.file)] == nil {
			s.Waits[keyOf(held.file)] = &wait{File: held.file, Since: now}
		}
		s.Refused[holdSubject(held.file)] = refusal{Path: held.file.Abs, At: now}
		wanted = append(wanted, held.file)
	}
	s.unsaved, b.unreviewed = true, true
	files := s.arguments(wanted)
	if choice == "" {
		s.notice("Held an edit. " + b.account(c.holds, " ") + " To go ahead anyway, run " + s.command("allow "+files) + ".")
	}
	return s.refuse(c, "brainmod: file busy. Nothing was changed, because another agent is working on it."+choice+"\n"+
		text.Fence("holder", b.account(c.holds, "\n"))+"\n"+
		"Work on something else, or run `brainmod wait "+files+"`, which returns when it is free. Do not write it another way.")
}
