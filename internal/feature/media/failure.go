package media

import (
	"encoding/json"
	"fmt"

	"plaza/internal/core/fault"
)

var errUnprocessed = fault.New(fault.Invalid, "processing_failed",
	"The file could not be processed. Upload it again, or try another.")

// failure is a fault as it is stored, with all that a translation needs.
type failure struct {
	TooLarge bool              `json:"too_large,omitempty"`
	Code     string            `json:"code"`
	Message  string            `json:"message"`
	Args     map[string]string `json:"args,omitempty"`
}

// isFileFault reports whether an error is about the file, so that trying again is useless.
func isFileFault(err error) bool {
	kind := fault.From(err).Kind
	return kind == fault.Invalid || kind == fault.TooLarge
}

func storeFailure(err error) (string, error) {
	f := fault.From(err)
	stored := failure{TooLarge: f.Kind == fault.TooLarge, Code: f.Code, Message: f.Error(), Args: map[string]string{}}
	for name, value := range f.Args {
		stored.Args[name] = fmt.Sprint(value)
	}
	encoded, err := json.Marshal(stored)
	return string(encoded), err
}

func restoreFailure(encoded string) error {
	var stored failure
	if json.Unmarshal([]byte(encoded), &stored) != nil {
		return errUnprocessed
	}
	f := fault.New(fault.Invalid, stored.Code, stored.Message)
	if stored.TooLarge {
		f.Kind = fault.TooLarge
	}
	for name, value := range stored.Args {
		f = f.With(name, value)
	}
	return f
}
