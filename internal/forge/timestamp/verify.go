package timestamp

import (
	"bytes"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/digitorus/pkcs7"
	rfc3161 "github.com/digitorus/timestamp"
)

// Why a reply proves nothing.
var (
	ErrInvalid   = errors.New("the time-stamp is refused, damaged or forged")
	ErrOtherData = errors.New("the time-stamp is for other data")
	ErrUntrusted = errors.New("the time-stamp's signer is not a trusted authority")
)

// Verify returns the time at which data existed, by the word of an authority under roots (nil is the system's).
// The chain must have been valid at that time, so a time-stamp outlives its certificate. Revocation is not checked.
func Verify(reply, data []byte, roots *x509.CertPool) (time.Time, error) {
	token, err := open(reply, data)
	if err != nil {
		return time.Time{}, err
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range token.Certificates {
		intermediates.AddCert(certificate)
	}
	_, err = token.signer.Verify(x509.VerifyOptions{
		Roots: roots, Intermediates: intermediates, CurrentTime: token.Time,
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping},
	})
	if err != nil {
		return time.Time{}, fmt.Errorf("%w (%.200q); if it is your authority, name its root certificate in timestamp_ca", ErrUntrusted, err.Error())
	}
	return token.Time.UTC(), nil
}

// Roots reads the PEM file of timestamp_ca.
func Roots(pem []byte) (*x509.CertPool, error) {
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(pem, []byte("\uFEFF"))) {
		return nil, errors.New("the file of timestamp_ca holds no PEM certificate; convert a DER file with openssl x509 -inform der")
	}
	return roots, nil
}

// token is a time-stamp whose signature is right for its signer.
type token struct {
	*rfc3161.Timestamp
	signer *x509.Certificate
}

// open checks all that needs no trust.
func open(reply, data []byte) (token, error) {
	t, err := parse(reply)
	if err != nil {
		// The cause may quote the authority's or a forger's words.
		return token{}, fmt.Errorf("%w: %.200q", ErrInvalid, err.Error())
	}
	// Go takes a certificate that names no usage as fit for all; RFC 3161 wants this usage and no other.
	if !slices.Equal(t.signer.ExtKeyUsage, []x509.ExtKeyUsage{x509.ExtKeyUsageTimeStamping}) {
		return token{}, fmt.Errorf("%w: its certificate is not for time-stamping", ErrUntrusted)
	}
	if sum := sha256.Sum256(data); t.HashAlgorithm != crypto.SHA256 || !bytes.Equal(t.HashedMessage, sum[:]) {
		return token{}, ErrOtherData
	}
	return t, nil
}

func parse(reply []byte) (t token, err error) {
	if len(reply) > maxReply {
		return t, errors.New("it is too large")
	}
	// The library's BER reader indexes past the end of some damaged replies.
	defer func() {
		if recover() != nil {
			err = errors.New("it is not well-formed")
		}
	}()
	if t.Timestamp, err = rfc3161.ParseResponse(reply); err != nil {
		return t, err
	}
	signed, err := pkcs7.Parse(t.RawToken)
	if err != nil {
		return t, err
	}
	// ParseResponse checks the signature only of a token that holds certificates.
	if t.signer = signed.GetOnlySigner(); t.signer == nil {
		return t, errors.New("it lacks its signer's certificate")
	}
	var contentType asn1.ObjectIdentifier
	err = signed.UnmarshalSignedAttribute(pkcs7.OIDAttributeContentType, &contentType)
	if tstInfo := (asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 16, 1, 4}); err != nil || !contentType.Equal(tstInfo) {
		return t, errors.New("it was not signed as a time-stamp")
	}
	return t, nil
}
