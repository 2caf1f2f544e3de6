package fetch

import (
	"errors"
	"io"
	"math"
	"math/bits"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"fineprint.example/fineprint/internal/record"
)

const (
	maxCodings    = 3        // each one costs a decoder's memory
	maxZstdWindow = 32 << 20 // RFC 9659 lets a server use 8 MiB

	// Buffers come in powers of two, and those from 4 KiB to 4 MiB are used again.
	smallestClass, largestClass = 12, 22
	// firstGuess is the buffer for a body of unknown length.
	firstGuess = 64 << 10
)

var (
	errTooLarge  = errors.New("the body is too large")
	errCutOff    = errors.New("the body ends early")
	errMalformed = errors.New("the body cannot be decompressed")
	errNotHTML   = errors.New("the body is not HTML")
)

var buffers [largestClass + 1]sync.Pool

// Release lets a later reply use the memory of resp.Body, which must not be read again. Calling it is optional.
func Release(resp *record.Response) {
	if resp != nil {
		recycle(resp.Body)
		resp.Body = nil
	}
}

func newBuffer(size int) []byte {
	class := max(bits.Len(uint(size-1)), smallestClass)
	if class > largestClass {
		return make([]byte, 0, size)
	}
	if buffer, ok := buffers[class].Get().(*[]byte); ok {
		return (*buffer)[:0]
	}
	return make([]byte, 0, 1<<class)
}

func recycle(buffer []byte) {
	if class := bits.Len(uint(cap(buffer))) - 1; smallestClass <= class && class <= largestClass {
		buffers[class].Put(&buffer)
	}
}

// readBody returns a reply's decoded body. It decodes no more than one byte past the limit.
func readBody(reply *http.Response, limit int64, truncate bool) ([]byte, error) {
	limit = min(limit, math.MaxInt/2)
	wire := &wireReader{body: reply.Body}
	decoded, release, err := decode(wire, reply.Header)
	defer release()
	if err != nil {
		return nil, wire.blame(err)
	}
	expected, compressed := int64(firstGuess), decoded != io.Reader(wire)
	if !compressed && reply.ContentLength >= 0 {
		if expected = reply.ContentLength; expected > limit && !truncate {
			return nil, errTooLarge
		}
	}
	// An announced length is believed only up to the largest pooled buffer; past that, bytes have to arrive.
	body, err := readAll(decoded, int(min(expected+1, 1<<largestClass)), int(limit+1))
	switch {
	case err != nil:
		err = wire.blame(err)
	case compressed && wire.count == 0:
		err = errCutOff // even nothing takes some bytes to compress
	case int64(len(body)) > limit && !truncate:
		err = errTooLarge
	default:
		return body, nil
	}
	recycle(body)
	return nil, err
}

// readAll reads until the end or until it has the most bytes that are wanted.
func readAll(r io.Reader, expected, most int) ([]byte, error) {
	body := newBuffer(min(expected, most))
	for len(body) < most {
		if len(body) == cap(body) {
			larger := append(newBuffer(min(2*len(body), most)), body...)
			recycle(body)
			body = larger
		}
		n, err := r.Read(body[len(body):min(cap(body), most)])
		body = body[:len(body)+n]
		if err == io.EOF {
			break
		}
		if err != nil {
			return body, err
		}
	}
	return body, nil
}

// decode undoes each Content-Encoding. Like a browser, it passes over a word that names no compression.
func decode(body io.Reader, header http.Header) (decoded io.Reader, release func(), err error) {
	codings := strings.Split(strings.ToLower(strings.Join(header.Values("Content-Encoding"), ",")), ",")
	var decoders []*zstd.Decoder
	release = func() {
		for _, decoder := range decoders {
			decoder.Close()
		}
	}
	if len(codings) > maxCodings {
		return nil, release, errMalformed
	}
	for _, coding := range slices.Backward(codings) {
		switch strings.TrimSpace(coding) {
		case "gzip", "x-gzip":
			body, err = gzip.NewReader(body)
		case "deflate":
			body, err = zlib.NewReader(body)
		case "br":
			body = brotli.NewReader(body)
		case "zstd":
			var decoder *zstd.Decoder
			if decoder, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err == nil {
				body, decoders = decoder, append(decoders, decoder)
			}
		}
		if err != nil {
			return nil, release, err
		}
	}
	return body, release, nil
}

// wireReader remembers whether the connection failed, which a decoder's error does not tell.
type wireReader struct {
	body   io.Reader
	count  int
	broken bool
}

func (w *wireReader) Read(p []byte) (int, error) {
	n, err := w.body.Read(p)
	w.count += n
	w.broken = w.broken || err != nil && err != io.EOF
	return n, err
}

func (w *wireReader) blame(err error) error {
	if w.broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errCutOff
	}
	return errMalformed
}
