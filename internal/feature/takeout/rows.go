package takeout

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/infra/db"
)

// Params are those of a query for Rows: a few of the rows of @member_id, whose first column is above @after.
type Params = struct{ MemberID, After id.ID }

// Rows returns a part that writes a query's rows as a JSON array, with a field for each column, except that:
//
//   - after_id, for a first column that serves only for paging, is left out;
//   - at, and a name that ends in _at, is written as a time;
//   - amount and currency are written together, as price, and so is a name that ends in _amount, without that;
//   - a name that ends in _json is written without that, as the JSON that it holds, unless it is empty.
func Rows[P ~Params, Row any](name string, query func(context.Context, P) ([]Row, error)) Part {
	var columns []string
	for field := range reflect.TypeFor[Row]().Fields() {
		columns = append(columns, strings.ToLower(wordStart.ReplaceAllString(field.Name, "${1}_$2")))
	}
	return func(ctx context.Context, a *Archive) error {
		return WriteList(a, name, func(last Row) ([]Row, error) {
			after := id.ID(reflect.ValueOf(last).Field(0).Int())
			return query(ctx, P(Params{MemberID: a.Viewer.ID, After: after}))
		}, func(row Row) Record { return recordOf(columns, reflect.ValueOf(row)) })
	}
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

func recordOf(columns []string, row reflect.Value) Record {
	r := Record{}
	for i, column := range columns {
		switch value := row.Field(i); {
		case column == "after_id", column == "currency":
		case column == "at", strings.HasSuffix(column, "_at"):
			r[column] = db.Time(value.Int())
		case strings.HasSuffix(column, "_json"):
			if value.String() != "" {
				r[strings.TrimSuffix(column, "_json")] = json.RawMessage(value.String())
			}
		case column == "amount", strings.HasSuffix(column, "_amount"):
			name := cmp.Or(strings.TrimSuffix(strings.TrimSuffix(column, "amount"), "_"), "price")
			r[name] = money.Money{Amount: value.Int(), Currency: row.FieldByName("Currency").String()}.String()
		default:
			r[column] = value.Interface()
		}
	}
	return r
}
