package wire

import "strings"

// PickTeam returns the one of a person's teams with this id or name, or their
// only team for "". Where that is ambiguous, the error lists the choices.
func PickTeam(mine []Team, name string) (Team, error) {
	name = strings.TrimSpace(name)
	var matches []Team
	for _, team := range mine {
		if team.ID == strings.TrimPrefix(name, "#") {
			return team, nil
		}
		if name == "" || team.Tag() == (Team{Name: name}).Tag() {
			matches = append(matches, team)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(mine) == 0:
		return Team{}, NotFound("you are in no team; create or join one first")
	case len(matches) == 0:
		return Team{}, NotFound("you are in no such team; yours are %s", choices(mine))
	}
	return Team{}, Invalid("say which team, by name or id: %s", choices(matches))
}

func choices(teams []Team) string {
	names := make([]string, len(teams))
	for i, team := range teams {
		names[i] = team.Name + " (" + team.ID + ")"
	}
	return strings.Join(names, ", ")
}
