package web

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"regexp"
	"slices"

	"plaza/internal/server"
)

const (
	// formKey is the hidden field that every form gets when its page is sent.
	formKey = "form_key"
	// receiptCookie changes with each form that worked, and is the key of the pages that follow. So
	// after a lost reply a page has the same key, even if it is loaded again, and otherwise a new one.
	receiptCookie = "plaza_receipt"
)

var (
	receiptPattern = regexp.MustCompile(`^[A-Z2-7]{26}$`)
	// multipartKey finds the key at the start of a form that uploads a file.
	multipartKey = regexp.MustCompile(`name="` + formKey + `"\r\n\r\n([A-Z2-7]+)\r\n`)
)

// submission finds the key of a form: in a header if a script sent it, and otherwise in its hidden field.
func (w *web) submission(rw http.ResponseWriter, r *http.Request, route server.Route) (server.Submission, error) {
	// Or another site could have a browser replay the attacker's own sign-in.
	if w.origins.Check(r) != nil {
		return server.Submission{}, server.ErrCrossSite
	}
	s := server.Submission{Key: r.Header.Get(server.KeyHeader)}
	// The second click on "Sign in" or "Sign out" may bring another login cookie than the first.
	if route.Who >= server.Members && !route.EndsLogin {
		s.Sender = cookieValue(r, server.LoginCookie)
	}
	if s.Key != "" {
		return s, nil
	}

	v := w.visit(rw, r)
	s.Receipt = v.cookie(receiptCookie, rand.Text(), 0)
	if route.Stream {
		s.Key = peekKey(r)
		return s, nil
	}
	body, err := server.ReadBody(rw, r, route.MaxBody)
	if err != nil {
		return s, err
	}
	for field := range bytes.SplitSeq(body, []byte("&")) {
		if key, found := bytes.CutPrefix(field, []byte(formKey+"=")); found {
			s.Key = string(key)
			break
		}
	}
	return s, nil
}

// peekKey reads the key of a multipart form, and leaves the body whole for the handler.
func peekKey(r *http.Request) string {
	buffered := bufio.NewReader(r.Body)
	r.Body = struct {
		io.Reader
		io.Closer
	}{buffered, r.Body}
	head, _ := buffered.Peek(256) // a body that is short or broken is the handler's to report
	if match := multipartKey.FindSubmatch(head); match != nil {
		return string(match[1])
	}
	return ""
}

// pageKey returns the key for the forms of the page that is being sent.
func (v *visit) pageKey() string {
	receipt := cookieValue(v.r, receiptCookie)
	if v.r.Method == http.MethodPost || !receiptPattern.MatchString(receipt) {
		return rand.Text()
	}
	return receipt
}

// withFormKeys puts the key into every form that posts. Doing it to the finished page means that no
// template can leave it out, and that cached parts hold none. Members' text cannot contain a form tag.
func withFormKeys(html []byte, key string) []byte {
	field := `<input type="hidden" name="` + formKey + `" value="` + key + `">`
	out := slices.Grow([]byte(nil), len(html)+64*len(field))
	for {
		start := bytes.Index(html, []byte("<form "))
		if start < 0 {
			return append(out, html...)
		}
		end := start + bytes.IndexByte(html[start:], '>') + 1
		if end == start {
			return append(out, html...)
		}
		out = append(out, html[:end]...)
		if bytes.Contains(html[start:end], []byte(` method="post"`)) {
			out = append(out, field...)
		}
		html = html[end:]
	}
}
