package id

import (
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestASetHasItsIDsAndNoOthers(t *testing.T) {
	for seed := range 200 {
		ids := rapid.SliceOf(rapid.Map(rapid.Int64Range(1, 1<<62), func(n int64) ID { return ID(n) })).Example(seed)
		var set Set
		packed, err := json.Marshal(NewSet(ids))
		if err != nil || json.Unmarshal(packed, &set) != nil {
			t.Fatalf("the set of %v does not come back from %s: %v", ids, packed, err)
		}
		for _, each := range append(ids, 1) {
			for _, asked := range []ID{each - 1, each, each + 1} {
				if set.Has(asked) != slices.Contains(ids, asked) {
					t.Fatalf("the set of %v is wrong about %v", ids, asked)
				}
			}
		}
	}
}
