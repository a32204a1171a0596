package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// SQLite's driver binds a statement's parameters in quadratic time.
const valuesPerInsert = 250

// Snapshot writes the SQLite database at from, which may be in use, into the empty file to.
func Snapshot(ctx context.Context, from, to string) error {
	if _, err := os.Stat(from); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", sqliteURL(from, "mode=ro&_pragma=busy_timeout(20000)"))
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO $1`, to); err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	// VACUUM INTO does not wait for the disk.
	file, err := os.OpenFile(to, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Replace gives every table in tx the rows that it has in source, a SQLite
// database of the same schema, and returns how many there are.
func Replace(ctx context.Context, tx *sql.Tx, source *DB) (int, error) {
	tables, err := parentsFirst(ctx, source)
	if err != nil {
		return 0, err
	}
	for _, table := range slices.Backward(tables) {
		if _, err := tx.ExecContext(ctx, `DELETE FROM "`+table+`"`); err != nil {
			return 0, fmt.Errorf("emptying %s: %w", table, err)
		}
	}
	total := 0
	for _, table := range tables {
		rows, err := copyTable(ctx, tx, source, table)
		if err != nil {
			return 0, fmt.Errorf("copying %s: %w", table, err)
		}
		total += rows
	}
	return total, nil
}

// parentsFirst lists our tables, each after those that it refers to.
func parentsFirst(ctx context.Context, db *DB) ([]string, error) {
	return All(ctx, db, Column[string], `
		WITH RECURSIVE ours AS (
			SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'goose_db_version'
		), depths (name, depth) AS (
			SELECT name, 0 FROM ours
			UNION SELECT f."table", d.depth + 1 FROM depths d, pragma_foreign_key_list(d.name) f
			WHERE f."table" <> d.name AND d.depth < (SELECT COUNT(*) FROM ours)
		) SELECT name FROM depths GROUP BY name ORDER BY MAX(depth) DESC, name`)
}

func copyTable(ctx context.Context, tx *sql.Tx, source *DB, table string) (count int, err error) {
	rows, err := source.QueryContext(ctx, `SELECT * FROM "`+table+`"`)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	var values []any
	for rows.Next() {
		row, err := readRow(rows, columns)
		if err != nil {
			return 0, err
		}
		count++
		if values = append(values, row...); len(values) >= valuesPerInsert {
			if err := insert(ctx, tx, table, columns, values); err != nil {
				return 0, err
			}
			values = values[:0]
		}
	}
	return count, errors.Join(rows.Err(), insert(ctx, tx, table, columns, values))
}

func readRow(rows *sql.Rows, columns []*sql.ColumnType) ([]any, error) {
	row, places := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		places[i] = &row[i]
	}
	err := rows.Scan(places...)
	for i, column := range columns {
		// SQLite keeps a boolean as a number, which Postgres refuses.
		if number, ok := row[i].(int64); ok && column.DatabaseTypeName() == "BOOLEAN" {
			row[i] = number != 0
		}
	}
	return row, err
}

func insert(ctx context.Context, tx *sql.Tx, table string, columns []*sql.ColumnType, values []any) error {
	if len(values) == 0 {
		return nil
	}
	var names, parameters, tuples []string
	for _, column := range columns {
		names = append(names, `"`+column.Name()+`"`)
	}
	for i := range values {
		parameters = append(parameters, fmt.Sprint("$", i+1))
	}
	for row := range slices.Chunk(parameters, len(columns)) {
		tuples = append(tuples, "("+strings.Join(row, ",")+")")
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO "`+table+`" (`+strings.Join(names, ",")+`) VALUES `+strings.Join(tuples, ","), values...)
	return err
}
