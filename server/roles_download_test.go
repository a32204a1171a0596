package server_test

var _ = addRoleRows(map[string]roleRow{
	"GET /download/{file}": {path: "/download/install.sh", want: anyone},
})
