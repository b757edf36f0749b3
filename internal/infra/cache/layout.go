package cache

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// encodeKey names a key to other nodes. Forget has checked that its type can be encoded.
func encodeKey(key any) string {
	encoded, _ := json.Marshal(key)
	return string(encoded)
}

// layoutOf describes a type's fields, and fails if one would be lost in JSON.
func layoutOf(t reflect.Type) (string, error) {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return t.String(), nil
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		inner, err := layoutOf(t.Elem())
		return t.Kind().String() + " " + inner, err
	case reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			if !field.IsExported() {
				return "", fmt.Errorf("%s.%s is not exported, so it cannot pass between nodes", t, field.Name)
			}
			inner, err := layoutOf(field.Type)
			if err != nil {
				return "", err
			}
			fields = append(fields, field.Name+" "+inner)
		}
		return "{" + strings.Join(fields, ",") + "}", nil
	case reflect.Interface, reflect.Map, reflect.Func, reflect.Chan:
		return "", fmt.Errorf("a %s cannot pass between nodes", t)
	}
	return t.Kind().String(), nil
}
