package wire

// Roles in a team.
const (
	RoleOwner  = "owner"
	RoleMember = "member"
)

// Team is a team as one of its members sees it.
type Team struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Role string `json:"role,omitempty" enum:"owner,member"`
}
