// Package captcha asks for digits that are shown distorted, or spoken. A challenge's
// digits follow from its name, so only those that were answered are stored.
package captcha

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	drawn "github.com/dchest/captcha"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/infra/captcha/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// Life is how long a challenge can be answered.
const Life = 15 * time.Minute

// The size of a challenge's image, in pixels.
const Width, Height = drawn.StdWidth, drawn.StdHeight

const length = 6

// Both ask for a new challenge, since any answer spends one.
var (
	ErrRequired = fault.New(fault.Forbidden, "captcha_required", "Type the digits in the picture to go on.").
			On("captcha")
	ErrWrong = fault.New(fault.Forbidden, "captcha_wrong",
		"Those were not the digits, or they came too late. Try these new ones.").On("captcha")
)

var challengeForm = regexp.MustCompile(`^([1-9][0-9]{0,11})-[A-Z2-7]{26}$`)

// Proof is an answer to a challenge. The zero value is none.
type Proof struct {
	Challenge, Answer string
}

// Captchas makes challenges and verifies answers.
type Captchas struct {
	db     *db.DB
	secret []byte
}

// New returns the service.
func New(database *db.DB, events *outbox.Outbox, secret []byte) *Captchas {
	events.Every(outbox.Bulk, "expire-captchas", time.Hour, func(ctx context.Context) error {
		return database.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
			return store.New(tx).Expire(ctx, tx.Now())
		})
	})
	return &Captchas{db: database, secret: secret}
}

// Challenge names a new challenge.
func (c *Captchas) Challenge() string {
	return strconv.FormatInt(c.db.Now().Add(Life).Unix(), 10) + "-" + rand.Text()
}

// Answer returns a challenge's digits.
func (c *Captchas) Answer(challenge string) string {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write([]byte(challenge))
	digits := mac.Sum(nil)[:length]
	for i := range digits {
		digits[i] = '0' + digits[i]%10
	}
	return string(digits)
}

// Image returns a challenge as a PNG.
func (c *Captchas) Image(challenge string) ([]byte, error) {
	return c.render(challenge, func(digits []byte) io.WriterTo {
		return drawn.NewImage(challenge, digits, Width, Height)
	})
}

// Audio returns a challenge as a WAV, spoken in en or zh.
func (c *Captchas) Audio(challenge, language string) ([]byte, error) {
	return c.render(challenge, func(digits []byte) io.WriterTo { return drawn.NewAudio(challenge, digits, language) })
}

func (c *Captchas) render(challenge string, draw func(digits []byte) io.WriterTo) ([]byte, error) {
	if _, alive := c.expiry(challenge); !alive {
		return nil, fault.ErrNotFound
	}
	var out bytes.Buffer
	_, err := draw(bytes.Map(func(digit rune) rune { return digit - '0' }, []byte(c.Answer(challenge)))).WriteTo(&out)
	return out.Bytes(), err
}

func (c *Captchas) expiry(challenge string) (at time.Time, alive bool) {
	match := challengeForm.FindStringSubmatch(challenge)
	if match == nil {
		return at, false
	}
	seconds, err := strconv.ParseInt(match[1], 10, 64)
	at = time.Unix(seconds, 0)
	left := at.Sub(c.db.Now())
	return at, err == nil && left > 0 && left <= Life+time.Minute // nodes' clocks differ a little
}

// Verify spends a challenge, whether its answer is right or not.
func (c *Captchas) Verify(ctx context.Context, p Proof) error {
	if p.Challenge == "" || p.Answer == "" {
		return ErrRequired
	}
	at, alive := c.expiry(p.Challenge)
	if !alive {
		return ErrWrong
	}
	err := c.db.Write(ctx, func(tx *db.Tx) error {
		spent, err := store.New(tx).Spend(ctx, store.SpendParams{Challenge: p.Challenge, ExpiresAt: at.UnixMilli()})
		if err != nil {
			return fmt.Errorf("spend the captcha: %w", err)
		}
		if spent == 0 {
			return ErrWrong
		}
		return nil
	})
	if err != nil {
		return err
	}
	typed := strings.Join(strings.Fields(text.Fold(p.Answer)), "")
	if !hmac.Equal([]byte(typed), []byte(c.Answer(p.Challenge))) {
		return ErrWrong
	}
	return nil
}

// PassLife is how long a pass lets its holder be rate-limited apart from others at their address.
const PassLife = 12 * time.Hour

// NewPass returns a pass for someone at an address who has solved a captcha.
func (c *Captchas) NewPass(address string) string {
	name := strconv.FormatInt(c.db.Now().Add(PassLife).Unix(), 10) + "-" + rand.Text()
	return name + "." + c.signPass(name, address)
}

// ValidPass reports whether a pass was given at this address, and has not expired.
func (c *Captchas) ValidPass(pass, address string) bool {
	name, signature, _ := strings.Cut(pass, ".")
	expiry, _, _ := strings.Cut(name, "-")
	seconds, err := strconv.ParseInt(expiry, 10, 64)
	if err != nil || seconds <= c.db.Now().Unix() {
		return false
	}
	return hmac.Equal([]byte(signature), []byte(c.signPass(name, address)))
}

func (c *Captchas) signPass(name, address string) string {
	mac := hmac.New(sha256.New, c.secret)
	mac.Write([]byte("pass " + name + " " + address))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}
