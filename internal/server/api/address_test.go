package api

import (
	"encoding/json"
	"net/http"
	"reflect"
	"testing"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/fault"
)

func TestASchemaErrorInsideAnAddressNamesItsField(t *testing.T) {
	t.Parallel()
	type parcel struct {
		Address Address `json:"address"`
	}
	registry := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schema := registry.Schema(reflect.TypeFor[parcel](), false, "")
	const rest = `"name": "Amy", "country": "SG", "region": "", "city": "", "line1": "93 Stamford Road"`
	for fields, want := range map[string][2]string{
		`"postal_code": ""`:                 {"address.phone", "it is missing"},
		`"postal_code": "", "phone": 12345`: {"address.phone", "expected string"},
		`"zip": "178897", "phone": "12345"`: {"address", "it has no field zip"},
	} {
		var body any
		if err := json.Unmarshal([]byte(`{"address": {`+rest+", "+fields+"}}"), &body); err != nil {
			t.Fatal(err)
		}
		var result huma.ValidateResult
		huma.Validate(registry, schema, huma.NewPathBuffer([]byte("body"), 4), huma.ModeWriteToServer, body, &result)
		got := fault.From(rejection(http.StatusUnprocessableEntity, "validation failed", result.Errors))
		if got.Field != want[0] || got.Args["reason"] != want[1] {
			t.Errorf("%s: got %q on %q, want %q", fields, got, got.Field, want)
		}
	}
}
