package ui

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"io"
	"net/http"
	"regexp"

	"plaza/internal/server"
)

const (
	// formKey is the hidden field that every form gets when its page is sent.
	formKey = "form_key"
	// receiptCookie changes with each form that worked, and is the key of the pages that follow. So
	// after a lost reply a page has the same key, even if it is loaded again, and otherwise a new one.
	receiptCookie = "plaza_receipt"
	// browserCookie ties an answer to the browser that earned it, also before and after a login.
	browserCookie = "plaza_browser"
)

var (
	receiptPattern = regexp.MustCompile(`^[A-Z2-7]{26}$`)
	// multipartKey finds the key at the start of a form that uploads a file.
	multipartKey = regexp.MustCompile(`name="` + formKey + `"\r\n\r\n([A-Z2-7]+)\r\n`)
)

// submission finds the key of a form: in a header if a script sent it, and otherwise in its hidden field.
func (router *Router) submission(
	w http.ResponseWriter, r *http.Request, route server.Route,
) (server.Submission, error) {
	// Or another site could have a browser replay the attacker's own sign-in.
	if router.origins.Check(r) != nil {
		return server.Submission{}, server.ErrCrossSite
	}
	s := server.Submission{Key: r.Header.Get(server.KeyHeader), Sender: cookieValue(r, browserCookie)}
	// The second click on "Sign in" or "Sign out" may bring another login cookie than the first.
	if route.Who >= server.Members && !route.EndsLogin {
		s.Sender = cookieValue(r, server.LoginCookie)
	}
	if s.Key != "" {
		return s, nil
	}

	s.Receipt = router.newRequest(w, r).newCookie(receiptCookie, rand.Text(), 0)
	if route.Stream {
		s.Key = peekKey(r)
		return s, nil
	}
	body, err := server.ReadBody(w, r, route.MaxBody)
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

// formKeyOfPage returns the key for the forms of the page that is being sent.
func (r *Request) formKeyOfPage() string {
	if r.HTTP.Method == http.MethodPost {
		return rand.Text() // the cookie still holds the key that this request has used
	}
	receipt := r.Cookie(receiptCookie)
	if !receiptPattern.MatchString(receipt) {
		receipt = rand.Text()
		r.SetCookie(receiptCookie, receipt, 0)
	}
	return receipt
}

// addFormKeys puts the key into every form that posts, and reports whether there was one. Doing it to
// the finished page means that no template can leave it out. The result may be in spare.
func (r *Request) addFormKeys(html []byte, spare *bytes.Buffer) ([]byte, bool) {
	ends := keyedForms(html)
	if len(ends) == 0 {
		return html, false
	}
	if r.Cookie(browserCookie) == "" {
		r.SetCookie(browserCookie, rand.Text(), 0)
	}
	field := `<input type="hidden" name="` + formKey + `" value="` + r.formKeyOfPage() + `">`
	spare.Grow(len(html) + len(ends)*len(field))
	copied := 0
	for _, end := range ends {
		spare.Write(html[copied:end])
		spare.WriteString(field)
		copied = end
	}
	spare.Write(html[copied:])
	return spare.Bytes(), true
}

// keyedForms returns where the opening tag of each form that posts ends. Members' text holds no such tag.
// Choosing a language or theme twice is harmless, and leaving that form out keeps readers free of cookies. So does
// data-keyless, for a form on a reader's page whose handler knows a repeat by itself.
func keyedForms(html []byte) (ends []int) {
	for at := 0; ; {
		start := bytes.Index(html[at:], []byte("form ")) // a search for "<" would stop at every tag
		if start < 0 {
			return ends
		}
		at += start + 1
		if at < 2 || html[at-2] != '<' {
			continue
		}
		tag, _, _ := bytes.Cut(html[at:], []byte(">"))
		at = min(at+len(tag)+1, len(html))
		keyless := bytes.Contains(tag, []byte(` action="/preferences"`)) ||
			bytes.HasSuffix(tag, []byte(` data-keyless`))
		if bytes.Contains(tag, []byte(` method="post"`)) && !keyless {
			ends = append(ends, at)
		}
	}
}
