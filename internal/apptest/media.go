package apptest

import (
	"bytes"
	"net/http"
	"os"
	"testing"
	"time"
)

// Upload is a file that has been announced.
type Upload struct {
	ID     string `json:"id"`
	Upload struct {
		Method  string            `json:"method"`
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
	} `json:"upload"`
}

// Media is an image or a video.
type Media struct {
	ID        string  `json:"id"`
	State     string  `json:"state"`
	URL       string  `json:"url"`
	SrcSet    string  `json:"srcset"`
	CoverURL  string  `json:"cover_url"`
	Width     int     `json:"width"`
	Height    int     `json:"height"`
	Duration  float64 `json:"duration"`
	Error     string  `json:"error"`
	ErrorCode string  `json:"error_code"`
	Name      string  `json:"name"`
	Size      int     `json:"size"`
}

// Announce asks for an upload.
func (c *Client) Announce(purpose string, size int) Upload {
	c.t.Helper()
	return As[Upload](c.Do("POST", "/uploads", JSON{"purpose": purpose, "content_type": "image/jpeg", "size": size}).
		Want(http.StatusCreated))
}

// Transfer sends bytes as an upload says, without a token.
func (c *Client) Transfer(u Upload, content []byte) *Response {
	c.t.Helper()
	sender := c.site.Visitor().In(c.t)
	for name, value := range u.Upload.Headers {
		sender = sender.WithHeader(name, value)
	}
	return sender.At(u.Upload.Method, u.Upload.URL, bytes.NewReader(content))
}

// Confirm says that an upload's bytes are sent.
func (c *Client) Confirm(u Upload) *Response {
	c.t.Helper()
	return c.Do("POST", "/uploads/"+u.ID+"/complete", nil)
}

// Offer announces, sends and confirms a file, and returns the answer to the last.
func (c *Client) Offer(purpose string, content []byte) *Response {
	c.t.Helper()
	u := c.Announce(purpose, len(content))
	c.Transfer(u, content).Want(http.StatusOK)
	return c.Confirm(u)
}

// Upload offers a file, and waits until it is ready or has failed.
func (c *Client) Upload(purpose string, content []byte) Media {
	c.t.Helper()
	return c.Await(As[Media](c.Offer(purpose, content).Want(http.StatusOK)))
}

// Await waits until an upload is ready or has failed.
func (c *Client) Await(m Media) Media {
	c.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); m.State == "processing"; time.Sleep(20 * time.Millisecond) {
		m = As[Media](c.Get("/media/" + m.ID).Want(http.StatusOK))
		if time.Now().After(deadline) {
			c.t.Errorf("upload %s is still being processed", m.ID)
			break
		}
	}
	return m
}

// File returns a local file's bytes.
func File(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
