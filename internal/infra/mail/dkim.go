package mail

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"fmt"

	"github.com/emersion/go-msgauth/dkim"
	"golang.org/x/crypto/ssh"

	"plaza/internal/core/email"
)

// signedHeaders has the two that RFC 8058 demands. Naming one that a mail lacks keeps others from adding it.
var signedHeaders = []string{
	"From", "To", "Cc", "Reply-To", "Subject", "Date", "Message-ID", "MIME-Version", "Content-Type", "List-Id",
	"List-Unsubscribe", "List-Unsubscribe-Post",
}

// DKIM signs mail for the domain of its sender.
type DKIM struct {
	selector string
	key      crypto.Signer
}

// NewDKIM reads a private key in PEM. Its public half is published at SELECTOR._domainkey.DOMAIN.
func NewDKIM(selector string, keyPEM []byte) (*DKIM, error) {
	parsed, err := ssh.ParseRawPrivateKey(keyPEM) // it reads both PKCS #1 and PKCS #8
	if err != nil {
		return nil, errors.New("it must hold a private key in PEM without a passphrase, as `openssl genrsa` writes")
	}
	switch key := parsed.(type) {
	case ed25519.PrivateKey:
		return &DKIM{selector: selector, key: key}, nil
	case *rsa.PrivateKey:
		if key.N.BitLen() >= 1024 {
			return &DKIM{selector: selector, key: key}, nil
		}
	}
	return nil, errors.New("it must hold an RSA key of 1024 bits or more, or an Ed25519 key")
}

func (d *DKIM) sign(from email.Address, content []byte) ([]byte, error) {
	var signed bytes.Buffer
	err := dkim.Sign(&signed, bytes.NewReader(content), &dkim.SignOptions{
		Domain: email.Address(from.ASCII()).Domain(), Selector: d.selector, Signer: d.key, HeaderKeys: signedHeaders,
		HeaderCanonicalization: dkim.CanonicalizationRelaxed, BodyCanonicalization: dkim.CanonicalizationRelaxed,
	})
	if err != nil {
		return nil, fmt.Errorf("sign the mail: %w", err)
	}
	return signed.Bytes(), nil
}
