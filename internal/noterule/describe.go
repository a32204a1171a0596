package noterule

import (
	"fmt"
	"strings"
	"time"

	"github.com/brainmod/brainmod/internal/text"
	"github.com/brainmod/brainmod/internal/wire"
)

// Describe words a note for a model. The caller fences it.
func Describe(n wire.Note, now time.Time) string {
	heading := fmt.Sprintf("%s %s", n.Kind, n.ShortID())
	if n.Area != "" {
		heading += " about " + n.Area
	}
	facts := []string{heading, "personal"}
	if n.Team != "" {
		facts[1] = "team " + n.TeamName
	}
	if n.Author != "" {
		facts = append(facts, "by "+n.Author)
	}
	facts = append(facts, "written "+text.Ago(now.Sub(n.CreatedAt)))
	if n.VerifiedAt.After(n.CreatedAt) {
		facts = append(facts, "verified "+text.Ago(now.Sub(n.VerifiedAt)))
	}
	if n.Confidence != wire.Tentative {
		facts = append(facts, n.Confidence)
	}
	if n = n.At(now); n.Stale {
		facts = append(facts, "stale ("+n.StaleReason+")")
	}
	// The indent keeps a note's text from passing for the heading of another.
	return text.Line(strings.Join(facts, ", ")) + ":\n  " + strings.ReplaceAll(text.Clean(n.Text), "\n", "\n  ")
}
