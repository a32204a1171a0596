package repobrain

import "strings"

func (c *checker) intent(blocks []block) {
	fields := labels{
		"purpose": "Purpose", "owner": "Owner", "owners": "Owner", "owner s": "Owner",
		"we do not": "We do not", "we don t": "We do not",
		"primary trade off": "Primary trade-off", "primary tradeoff": "Primary trade-off", "revisit when": "Revisit when",
	}.find(blocks)
	if purpose := fields["Purpose"]; !purpose.stated {
		c.problem(purpose.line, "Purpose is empty; say why this system exists and for whom")
	}
	if owner := fields["Owner"]; !owner.stated {
		c.problem(owner.line, "Owner is empty; name the person or team who approves changes to the brain")
	}
	if boundaries := fields["We do not"]; !boundaries.stated {
		c.warn(boundaries.line, "no boundaries yet; under \"We do not\", say what this system leaves out on purpose")
	}
}

// featureLacks names what a feature's intent must still state, or returns "".
func featureLacks(blocks []block) string {
	const outcome, evidence = "Outcome", "Success / Evidence"
	fields := labels{
		"outcome": outcome, "success evidence": evidence, "success and evidence": evidence,
		"success": evidence, "evidence": evidence, "success criteria": evidence,
		"constraints boundaries": "Boundaries", "boundaries": "Boundaries",
	}.find(blocks)
	var lacks []string
	for _, name := range []string{outcome, evidence} {
		if !fields[name].stated {
			lacks = append(lacks, name)
		}
	}
	return strings.Join(lacks, " and no ")
}
