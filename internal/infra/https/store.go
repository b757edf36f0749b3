package https

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var notInFileName = regexp.MustCompile(`[^a-zA-Z0-9.-]+`)

// store is one authority's folder, so that a staging authority's certificates are not served after a switch.
type store string

func newStore(folder, directory string) store {
	return store(filepath.Join(folder, notInFileName.ReplaceAllString(strings.TrimPrefix(directory, "https://"), "_")))
}

// read returns nothing for a file that is not there.
func (s store) read(name string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(string(s), name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the certificates: %w", err)
	}
	return content, nil
}

// write replaces a file in one step. Only its owner can read it.
func (s store) write(name string, content []byte) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	path := filepath.Join(string(s), name)
	file, err := os.OpenFile(path+".part", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// load takes a damaged file for a missing one, since a new order replaces it.
func (s store) load(name string) (*domain, error) {
	d := &domain{name: name}
	content, err := s.read(name + ".pem")
	if err != nil {
		return nil, err
	}
	if certificate, err := parseCertificate(name, content); err == nil {
		d.certificate.Store(certificate)
	}
	content, err = s.read(name + ".json")
	if err != nil {
		return nil, err
	}
	var stored history
	if json.Unmarshal(content, &stored) == nil {
		d.history = stored
	}
	return d, nil
}

func (s store) saveHistory(d *domain) error {
	content, err := json.Marshal(d.history)
	if err != nil {
		return err
	}
	return s.write(d.name+".json", content)
}

// saveCertificate puts the key and the chain into one file, so that a crash cannot part them.
func (s store) saveCertificate(name string, key *ecdsa.PrivateKey, chain [][]byte) (*tls.Certificate, error) {
	content, err := encodeKey(key)
	if err != nil {
		return nil, err
	}
	for _, link := range chain {
		content = append(content, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: link})...)
	}
	certificate, err := parseCertificate(name, content)
	if err != nil {
		return nil, fmt.Errorf("check the new certificate: %w", err)
	}
	return certificate, s.write(name+".pem", content)
}

func parseCertificate(name string, content []byte) (*tls.Certificate, error) {
	certificate, err := tls.X509KeyPair(content, content)
	if err != nil {
		return nil, err
	}
	return &certificate, certificate.Leaf.VerifyHostname(name)
}

func encodeKey(key *ecdsa.PrivateKey) ([]byte, error) {
	encoded, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return nil, fmt.Errorf("encode a key: %w", err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}), nil
}

// accountKey makes the key if there is none.
func (s store) accountKey() (crypto.Signer, error) {
	const name = "account.key"
	content, err := s.read(name)
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(content); block != nil {
		return x509.ParseECPrivateKey(block.Bytes)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, fmt.Errorf("make the account's key: %w", err)
	}
	content, err = encodeKey(key)
	if err != nil {
		return nil, err
	}
	return key, s.write(name, content)
}
