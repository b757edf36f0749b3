package id

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
)

// Set is a set of ids, in ascending order.
type Set []ID

// NewSet returns the set of some ids.
func NewSet(ids []ID) Set {
	set := slices.Clone(ids)
	slices.Sort(set)
	return set
}

// Has reports whether the set holds an id.
func (s Set) Has(wanted ID) bool {
	_, found := slices.BinarySearch(s, wanted)
	return found
}

// Bytes is the memory that the set takes.
func (s Set) Bytes() int { return 24 + 8*len(s) }

// MarshalJSON packs the ids' differences as varints.
func (s Set) MarshalJSON() ([]byte, error) {
	var packed []byte
	var last ID
	for _, each := range s {
		packed, last = binary.AppendUvarint(packed, uint64(each-last)), each
	}
	return json.Marshal(packed)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Set) UnmarshalJSON(data []byte) error {
	var packed []byte
	if err := json.Unmarshal(data, &packed); err != nil {
		return err
	}
	*s = nil
	for last := ID(0); len(packed) > 0; {
		step, size := binary.Uvarint(packed)
		if size <= 0 {
			return errors.New("a set of ids is damaged")
		}
		last, packed = last+ID(step), packed[size:]
		*s = append(*s, last)
	}
	return nil
}

// Map returns an id of each item.
func Map[T any](items []T, of func(T) ID) []ID {
	ids := make([]ID, len(items))
	for i, item := range items {
		ids[i] = of(item)
	}
	return ids
}
