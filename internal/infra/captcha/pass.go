package captcha

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// PassLife is how long a pass tells its holder from the others at their address.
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
