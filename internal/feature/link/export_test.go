package link

// SetCodes replaces the source of random codes.
func (s *Service) SetCodes(next func() string) { s.newCode = next }

// ReadRows runs an import's reading and checking without a database.
func ReadRows(file []byte, each func(row int, code, url string, clicks int64)) {
	l, err := openLayout(file, ImportOptions{})
	if err != nil {
		return
	}
	for row := range l.Rows {
		if e, err := l.read(row); err == nil {
			code, codeErr := parseCode(e.code)
			if target, _, err := (rules{}).parse(e.URL); err == nil && codeErr == nil {
				each(row.Number, code, target, e.clicks)
			}
		}
	}
}
