package gateway

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"freegent/app/protocol"
	"freegent/workspace"
)

// Fingerprint returns what a client pins: the SHA-256 of the certificate.
func Fingerprint(certificate tls.Certificate) string {
	return fmt.Sprintf("%x", sha256.Sum256(certificate.Certificate[0]))
}

// pinned also takes a fingerprint as openssl prints it.
func pinned(fingerprint string) (*tls.Config, error) {
	digits := strings.NewReplacer("sha256", "", "fingerprint=", "", ":", "", " ", "").Replace(strings.ToLower(fingerprint))
	want, err := hex.DecodeString(digits)
	if err != nil || len(want) != sha256.Size {
		return nil, protocol.Usagef("--tls-fingerprint must be the 64 hexadecimal digits that the gateway printed at its start")
	}
	return &tls.Config{
		// The pin takes the place of the chain and the host's name.
		InsecureSkipVerify: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			if got := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(got[:], want) {
				return protocol.Usagef("the gateway's certificate does not match --tls-fingerprint, so nothing was sent to it: compare it with `freegent gateway status` on the gateway's machine")
			}
			return nil
		},
	}, nil
}

// SelfSigned returns the certificate in a PEM file, and makes it if there is
// none, so that a fingerprint holds across restarts.
func SelfSigned(path string) (tls.Certificate, error) {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = makeCertificate(path)
	}
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("cannot make the gateway's certificate: %w", err)
	}
	certificate, err := LoadCertificate(path, path)
	if err != nil {
		err = fmt.Errorf("cannot read %s: %w. Remove it to have a new certificate made, with a new fingerprint", path, err)
	}
	return certificate, err
}

// LoadCertificate reads a certificate and its key from PEM files, which may be the same.
func LoadCertificate(certFile, keyFile string) (tls.Certificate, error) {
	var texts [2][]byte
	for at, path := range []string{certFile, keyFile} {
		data, err := os.ReadFile(path)
		if err == nil {
			texts[at], _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		}
		if err != nil {
			return tls.Certificate{}, err
		}
	}
	return tls.X509KeyPair(texts[0], texts[1])
}

func makeCertificate(path string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "freegent gateway"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(20, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	public, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	data := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return workspace.ReplaceFile(path, data, 0o600, true)
}
