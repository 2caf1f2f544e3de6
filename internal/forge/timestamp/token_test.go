package timestamp_test

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/digitorus/pkcs7"
	rfc3161 "github.com/digitorus/timestamp"

	"fineprint.example/fineprint/internal/forge/timestamp"
	"fineprint.example/fineprint/internal/rig/pki"
)

// Authorities sign in ways that the library does not, so this test signs one of its tokens again.
func TestValidTokensOfOtherMakes(t *testing.T) {
	root, key := pki.Issue(t, nil, pki.CA("Test root")), must(rsa.GenerateKey(rand.Reader, 2048))
	template := pki.Issue(t, root, pki.TimeStamper()).Certificate
	template.PublicKey = nil
	signer := must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, root.Certificate, &key.PublicKey, root.Key))))
	sum, at := sha256.Sum256(data), time.Now().UTC().Truncate(time.Second)
	token := rfc3161.Timestamp{HashAlgorithm: crypto.SHA256, HashedMessage: sum[:], Time: at, Policy: asn1.ObjectIdentifier{1, 2, 3}, AddTSACertificate: true}
	reply := must(token.CreateResponseWithOpts(signer, key, crypto.SHA256))
	signature := must(pkcs7.Parse(must(rfc3161.ParseResponse(reply)).RawToken)).Signers[0]

	// replaceLast swaps bytes for as many others. The signer's part is the last of a token.
	replaceLast := func(reply, old, replacement []byte) []byte {
		swapped := slices.Clone(reply)
		copy(swapped[bytes.LastIndex(reply, old):], replacement)
		return swapped
	}
	signAgain := func(reply, attributes []byte, how crypto.SignerOpts) []byte {
		sum := sha256.Sum256(append([]byte{0x31}, attributes[1:]...))
		return replaceLast(reply, signature.EncryptedDigest, must(key.Sign(rand.Reader, sum[:], how)))
	}
	sorted := must(asn1.Marshal(signature.AuthenticatedAttributes))
	slices.Reverse(signature.AuthenticatedAttributes)
	unsorted := must(asn1.Marshal(signature.AuthenticatedAttributes))
	reordered := replaceLast(reply, sorted[1:], unsorted[1:])
	namesPSS := replaceLast(reply, must(asn1.Marshal(signature.DigestEncryptionAlgorithm.Algorithm)), must(asn1.Marshal(asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 1, 10})))
	sha3 := must(asn1.Marshal(asn1.ObjectIdentifier{2, 16, 840, 1, 101, 3, 4, 2, 8}))

	for name, c := range map[string]struct {
		reply []byte
		want  error
	}{
		"RSA":                       {reply, nil},
		"RSA-PSS":                   {signAgain(namesPSS, sorted, &rsa.PSSOptions{Hash: crypto.SHA256}), nil},
		"unsorted attributes":       {signAgain(reordered, unsorted, crypto.SHA256), nil},
		"only said to be RSA-PSS":   {namesPSS, timestamp.ErrInvalid},
		"reordered after signing":   {reordered, timestamp.ErrInvalid},
		"a hash that we don't know": {replaceLast(reply, must(asn1.Marshal(pkcs7.OIDDigestAlgorithmSHA256)), sha3), timestamp.ErrUnchecked},
	} {
		got, err := timestamp.Verify(c.reply, data, must(timestamp.Roots(root.PEM())))
		if !errors.Is(err, c.want) || got.Equal(at) != (c.want == nil) {
			t.Errorf("%s: dated %v: %v", name, got, err)
		}
	}
}
