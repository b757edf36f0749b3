package cache

// Memo remembers text for a few seconds. Its keys must hold everything that the text is
// made from, so nothing invalidates it. A cached value counts by its pointer, as it never changes.
type Memo[K comparable] struct{ texts *brief[K, string] }

// NewMemo returns a memo of up to so many bytes.
func NewMemo[K comparable](capacity uint64) *Memo[K] {
	return &Memo[K]{newBrief[K](capacity, func(text string, _ bool) uint64 { return 2*overhead + uint64(len(text)) })}
}

// Get returns a key's text, which it makes if it must.
func (m *Memo[K]) Get(key K, create func() (string, error)) (text string, err error) {
	text, known := m.texts.Get(key)
	if !known {
		if text, err = create(); err == nil {
			m.texts.Set(key, text, true)
		}
	}
	return text, err
}
