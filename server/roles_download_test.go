package server_test

func init() {
	addRoleRows(map[string]roleRow{
		"GET /download/{file}": {path: "/download/install.sh", want: anyone},
	})
}
