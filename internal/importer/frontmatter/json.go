package frontmatter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

// jsonEscape matches each escape, and captures half a surrogate pair that
// stands alone, which encoding/json would replace without a word.
var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|(\\u[dD][89a-fA-F]..)|\\.`)

// JSON reads one object.
func JSON(data []byte) (Fields, error) {
	values, err := parseJSON(data)
	return New(values), err
}

func parseJSON(data []byte) (map[string]any, error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	values, ok := value.(map[string]any)
	if !ok || decoder.InputOffset() < int64(len(data)) {
		return nil, errors.New(`it is not one JSON object, such as {"title": "…", "body": "…"}`)
	}
	if bytes.Contains(data, []byte(`\ud`)) || bytes.Contains(data, []byte(`\uD`)) {
		for _, m := range jsonEscape.FindAllSubmatch(data, -1) {
			if m[1] != nil {
				return nil, fmt.Errorf("%s is only half of a character", m[1])
			}
		}
	}
	return values, nil
}
