package web

import (
	"cmp"
	"time"

	"github.com/brainmod/brainmod/internal/wire"
)

// A tally counts the notes of one repo or one person.
type tally struct {
	Key, Name    string // a repo's key and name, or a login twice
	Notes, Stale int
	Latest       time.Time
}

// Label names a repo's tally.
func (t tally) Label() string { return repoLabel(t.Key, t.Name) }

// activity sums the notes that a person can see. Its lists have the latest first.
type activity struct {
	Repos, People []tally
	Notes, Stale  int
}

func (s *Site) activity(v *visit) (activity, error) {
	rows, err := s.Notes.Activity(v.ctx, v.actor)
	sum := activity{
		Repos:  tallyBy(rows, func(row wire.NoteActivity) (string, string) { return row.Repo, row.RepoName }),
		People: tallyBy(rows, func(row wire.NoteActivity) (string, string) { return row.Author, row.Author }),
	}
	for _, repo := range sum.Repos {
		sum.Notes += repo.Notes
		sum.Stale += repo.Stale
	}
	return sum, err
}

// tallyBy relies on rows having the latest first.
func tallyBy(rows []wire.NoteActivity, identify func(wire.NoteActivity) (key, name string)) []tally {
	var tallies []tally
	places := map[string]int{}
	for _, row := range rows {
		key, name := identify(row)
		if _, seen := places[key]; !seen {
			places[key] = len(tallies)
			tallies = append(tallies, tally{Key: key, Latest: row.LatestAt})
		}
		t := &tallies[places[key]]
		t.Name = cmp.Or(t.Name, name)
		t.Notes += row.Notes
		t.Stale += row.Stale
	}
	return tallies
}

func (s *Site) activityPage(v *visit) error {
	sum, err := s.activity(v)
	if err != nil {
		return err
	}
	page := struct {
		Activity activity
		Sources  sources
	}{Activity: sum}
	if page.Sources, err = s.sources(v, ""); err != nil {
		return err
	}
	page.Activity.Repos = page.Sources.withRepos(sum.Repos)
	return v.render("activity", page)
}
