package main

import (
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/brainmod/brainmod/auth"
	"github.com/brainmod/brainmod/internal/store"
	"github.com/brainmod/brainmod/internal/testenv/testserver"
)

const teamSize = 8

// person has one machine, and so one connection.
type person struct {
	login    string
	teams    []string
	sessions int
	// allBusy makes each of their sessions busy; otherwise a third of all sessions are.
	allBusy bool
	// Their sessions start with this file and those after it.
	firstFile int
	token     string
}

// inTeams returns people with one session each, in teams of a size.
func inTeams(prefix string, count, size int) []*person {
	people := make([]*person, count)
	for i := range people {
		people[i] = &person{login: fmt.Sprint(prefix, i), teams: []string{fmt.Sprint(prefix, i/size)}, sessions: 1}
	}
	return people
}

// inManyTeams returns teams that share their first person.
func inManyTeams(teams int) []*person {
	hub := &person{login: "hub", sessions: 1, allBusy: true}
	others := inTeams("spoke", teams*(teamSize-1), teamSize-1)
	for i := 0; i < len(others); i += teamSize - 1 {
		hub.teams = append(hub.teams, others[i].teams...)
	}
	return append([]*person{hub}, others...)
}

// withManySessions returns a team whose first person runs many busy agents.
func withManySessions(sessions int) []*person {
	people := inTeams("fleet", teamSize, teamSize)
	people[0].sessions, people[0].allBusy = sessions, true
	return people
}

// teammates returns, for each person, the indexes of the others who see them.
func teammates(people []*person) []map[int]bool {
	members := map[string][]int{}
	for i, p := range people {
		for _, team := range p.teams {
			members[team] = append(members[team], i)
		}
	}
	seen := make([]map[int]bool, len(people))
	for i, p := range people {
		seen[i] = map[int]bool{}
		for _, team := range p.teams {
			for _, other := range members[team] {
				seen[i][other] = true
			}
		}
		delete(seen[i], i)
	}
	return seen
}

// enrol gives accounts, tokens and teams to those who have none yet, through a node in this process.
func enrol(s *scope, stores store.Config, people []*person) {
	s.nested(func(s *scope) {
		node := testserver.Start(s, stores)
		var joining sync.Mutex
		teams := map[string]string{}
		join := func(actor auth.Actor, name string) error {
			joining.Lock()
			defer joining.Unlock()
			if id, ok := teams[name]; ok {
				return node.Teams.Admit(s.ctx, id, actor.Person)
			}
			team, err := node.Teams.Create(s.ctx, actor, name)
			teams[name] = team.ID
			return err
		}
		var work errgroup.Group
		work.SetLimit(2)
		for _, p := range people {
			if p.token != "" {
				continue
			}
			work.Go(func() error {
				actor, err := node.Accounts.Local(s.ctx, p.login)
				if err == nil {
					p.token, err = node.Accounts.Issue(s.ctx, actor, auth.Machine, "loadgen")
				}
				for i := 0; err == nil && i < len(p.teams); i++ {
					err = join(actor, p.teams[i])
				}
				return err
			})
		}
		s.check(work.Wait())
	})
}
