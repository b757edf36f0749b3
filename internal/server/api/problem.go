package api

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/account"
	"plaza/internal/server"
)

const problemType = "application/problem+json"

// Problem is an RFC 9457 problem document.
type Problem struct { //nolint:errname // the name is also that of its OpenAPI schema
	Title     string `json:"title"`
	Status    int    `json:"status"`
	Code      string `json:"code" doc:"Names the cause, and never changes"`
	Detail    string `json:"detail" doc:"What happened and what to do, in English"`
	Field     string `json:"field,omitempty" doc:"The input at fault, such as title or address.phone"`
	Ticket    string `json:"ticket,omitempty" doc:"Stands for the first step of a sign-in that needs a second"`
	RequestID string `json:"request_id,omitempty" doc:"Finds the request in the server's log"`
}

func (p *Problem) Error() string             { return p.Detail }
func (p *Problem) GetStatus() int            { return p.Status }
func (p *Problem) ContentType(string) string { return problemType }

// GetHeaders implements huma.HeadersError.
func (p *Problem) GetHeaders() http.Header {
	if p.Status == http.StatusUnauthorized {
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return nil
}

func explain(ctx context.Context, err error) *Problem {
	f, status := server.Explain(ctx, err)
	var ticket string
	if step, ok := errors.AsType[*account.SecondStepError](err); ok {
		ticket = step.Ticket
	}
	return &Problem{
		Ticket: ticket, Title: http.StatusText(status), Status: status, Code: f.Code, Detail: f.Error(), Field: f.Field,
		RequestID: server.RequestID(ctx),
	}
}

func writeProblem(w http.ResponseWriter, r *http.Request, err error) {
	problem := explain(r.Context(), err)
	body, err := json.Marshal(problem)
	if err != nil {
		panic(err) // it holds only strings and a number
	}
	maps.Copy(w.Header(), problem.GetHeaders())
	w.Header().Set("Content-Type", problemType)
	server.Send(w, problem.Status, body)
}

var (
	errJSON  = fault.New(fault.Malformed, "invalid_json", "The request body is not a JSON object: {reason}.")
	errShape = fault.New(fault.Invalid, "invalid_field", "The {field} is not acceptable: {reason}.")
	// errMissing is for a field that is needed unless another is given.
	errMissing = errShape.With("reason", "it is missing")
)

// Huma makes its own errors through these variables, and has no other hook.
func init() {
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, message string, _ ...error) huma.StatusError {
		return &Problem{Title: http.StatusText(status), Status: status, Code: fault.ErrInternal.Code, Detail: message}
	}
	huma.NewErrorWithContext = func(ctx huma.Context, status int, message string, errs ...error) huma.StatusError {
		return explain(ctx.Context(), rejection(status, message, errs))
	}
}

// rejection restates the first thing that Huma found wrong with a request.
func rejection(status int, message string, errs []error) error {
	detail, ok := errors.AsType[*huma.ErrorDetail](errors.Join(errs...))
	if !ok {
		detail = &huma.ErrorDetail{Message: message}
	}
	reason := text.Excerpt(detail.Message, 200)
	if status >= http.StatusInternalServerError {
		return errors.Join(append(errs, errors.New(message))...)
	}
	_, field, _ := strings.Cut(detail.Location, ".")
	if name, missing := strings.CutPrefix(reason, "expected required property "); missing {
		name = strings.TrimSuffix(name, " to be present")
		if field == "" || field == "address" {
			field, reason = strings.TrimPrefix(field+"."+name, "."), "it is missing"
		} else {
			reason = "its " + name + " is missing"
		}
	}
	if !strings.HasPrefix(field, "address.") { // the one object whose parts are inputs of their own
		field, _, _ = strings.Cut(field, ".")
	} else if key := unknownKey("address", errs); key != "" {
		field, reason = "address", "it has no field "+text.Excerpt(key, 64)
	}
	field, _, _ = strings.Cut(field, "[")
	if field == "" {
		return errJSON.With("reason", reason)
	}
	return errShape.On(text.Excerpt(field, 64)).With("reason", reason)
}

// unknownKey returns a key that an object in the body may not have, if any. A misspelt key explains a missing one.
func unknownKey(object string, errs []error) string {
	for _, err := range errs {
		detail, ok := errors.AsType[*huma.ErrorDetail](err)
		if !ok || detail.Message != validation.MsgUnexpectedProperty {
			continue
		}
		if key, inside := strings.CutPrefix(detail.Location, "body."+object+"."); inside {
			return key
		}
	}
	return ""
}
