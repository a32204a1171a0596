package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const sqlClients = "psql pgcli mysql mariadb mycli sqlite3 sqlite litecli duckdb sqlcmd sqlplus usql " +
	"clickhouse clickhouse-client cockroach cqlsh snowsql"

const dropReason = "DROP or TRUNCATE destroys data in a database."

var (
	// sqlNoise matches what SQL does not run: strings, quoted names and comments.
	sqlNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|` + "`[^`]*`" + `|--[^\n]*|/\*.*?\*/`)
	})
	sqlDrop = sync.OnceValue(func() *regexp.Regexp {
		const statementStart = `(^|;|\bbegin\b|\bthen\b|(?m:^\s*([\\.]\w.*|go)$))\s*`
		return regexp.MustCompile(`(?i)` + statementStart + `(drop|truncate)\s+[^\s(;]|\bdrop\s+(column|partition)\s`)
	})
	mongoDrop = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(dropDatabase|drop)\(`) })
	// optionName matches the front of -cDROP and --command=DROP.
	optionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(--[a-z-]+=|-[a-zA-Z])`) })
)

func databaseDestroys(c command) string {
	var destructive *regexp.Regexp
	switch {
	case c.name == "dropdb" && len(grammar{}.parse(c.args).operands) > 0,
		c.name == "mysqladmin" && slices.Contains(c.args, "drop"):
		return dropReason
	case c.name == "mongo", c.name == "mongosh":
		destructive = mongoDrop()
	case among(c.name, sqlClients):
		destructive = sqlDrop()
	default:
		return ""
	}
	for _, text := range append(slices.Clip(c.args), c.input.read()) {
		text = sqlNoise().ReplaceAllStringFunc(optionName().ReplaceAllString(text, ""), func(noise string) string {
			if strings.HasPrefix(noise, "--") || strings.HasPrefix(noise, "/*") {
				return " "
			}
			return " _ "
		})
		if destructive.MatchString(text) {
			return dropReason
		}
	}
	return ""
}
