package mail

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"plaza/internal/core/id"
)

const webhookTimeout = 10 * time.Second

// Webhook sends text messages to a service of the operator's, which passes them on.
type Webhook struct {
	url string
}

// NewWebhook takes a URL. A name and a password in it are sent as basic authentication.
func NewWebhook(address string) (*Webhook, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("it must be like https://sms.example.com/send")
	}
	return &Webhook{address}, nil
}

// Send implements Sender.
func (w *Webhook) Send(ctx context.Context, messageID id.ID, msg Message) error {
	ctx, cancel := context.WithTimeout(ctx, webhookTimeout)
	defer cancel()
	body, err := json.Marshal(map[string]string{
		"id": messageID.String(), "to": msg.To, "code": msg.Code, "language": msg.Language,
		"text": "[" + msg.Site + "] " + strings.Join(strings.Fields(msg.text()), " "),
	})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	// Following a redirect would turn the POST into a GET, and lose the message with a 200.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL, which may hold a secret
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: the SMS webhook answered %d", errPermanent, status)
	case status >= http.StatusMultipleChoices:
		return fmt.Errorf("the SMS webhook answered %d", status)
	}
	return nil
}
