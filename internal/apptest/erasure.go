package apptest

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"plaza/internal/infra/db/dbtest"
)

// memberRoles are the columns that hold a member's id, even where no foreign key says so.
var memberRoles = []string{
	"actor_id", "author_id", "buyer_id", "member_id", "other_id", "owner_id", "recipient_id", "reporter_id",
	"seller_id", "sender_id", "staff_id",
}

// MemberColumns returns, for each table, the columns that refer to a member. It reads SQLite's catalogue.
func (s *Site) MemberColumns() map[string][]string {
	s.t.Helper()
	rows, err := s.DB.QueryContext(context.Background(), `
		SELECT t.name, c.name, EXISTS (
			SELECT 1 FROM pragma_foreign_key_list(t.name) k WHERE k."from" = c.name AND k."table" = 'members')
		FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'`)
	if err != nil {
		s.t.Fatalf("list the columns: %v", err)
	}
	defer rows.Close()
	columns := map[string][]string{"members": {"id"}}
	for rows.Next() {
		var table, column string
		var foreignKey bool
		if err := rows.Scan(&table, &column, &foreignKey); err != nil {
			s.t.Fatalf("read a column: %v", err)
		}
		if foreignKey || slices.Contains(memberRoles, column) {
			columns[table] = append(columns[table], column)
		}
	}
	if err := rows.Err(); err != nil {
		s.t.Fatalf("list the columns: %v", err)
	}
	return columns
}

// checkErasure fails the test if a row that is not registered as retained still refers to a deleted member.
func (s *Site) checkErasure() {
	count := func(from string) (n int) {
		if err := s.DB.QueryRowContext(context.Background(), "SELECT count(*) FROM "+from).Scan(&n); err != nil {
			s.t.Errorf("count %s: %v", from, err)
		}
		return n
	}
	if dbtest.OnPostgres() || count("members WHERE deleted") == 0 {
		return
	}
	for table, columns := range s.MemberColumns() {
		retained, _ := s.Erasure.Table(table)
		for _, column := range columns {
			left := count(fmt.Sprintf("%s WHERE %s IN (SELECT id FROM members WHERE deleted) AND NOT (%s)",
				table, column, cmp.Or(retained[column], "FALSE")))
			if left > 0 {
				s.t.Errorf("%d rows of %s still have a deleted member as their %s", left, table, column)
			}
		}
	}
}
