package cache

// Memo remembers text for a few seconds. Its keys must hold everything that the text is
// made from, so nothing invalidates it. A cached value counts by its pointer, as it never changes.
type Memo[K comparable] struct{ texts *table[K, string] }

// NewMemo returns a memo of up to so many bytes.
func NewMemo[K comparable](capacity uint64) *Memo[K] {
	return &Memo[K]{
		newTable(Spec[K, string]{Capacity: capacity, Weigh: func(text string) int { return overhead + len(text) }},
			nil),
	}
}

// Get returns a key's text, which it makes if it must.
func (m *Memo[K]) Get(key K, create func() (string, error)) (string, error) {
	if text, known := m.texts.get(key); known {
		return text, nil
	}
	text, err := create()
	if err != nil {
		return "", err
	}
	m.texts.set(key, text, true)
	return text, nil
}
