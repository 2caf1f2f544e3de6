package fetch_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/web/fetch"
)

func compress(coding string, data []byte) []byte {
	for name := range strings.SplitSeq(strings.ToLower(coding), ", ") {
		var packed bytes.Buffer
		var w io.WriteCloser
		switch name {
		case "gzip":
			w = gzip.NewWriter(&packed)
		case "deflate":
			w = zlib.NewWriter(&packed)
		case "br":
			w = brotli.NewWriterLevel(&packed, 2)
		case "zstd":
			w, _ = zstd.NewWriter(&packed)
		default:
			continue
		}
		_, _ = w.Write(data)
		w.Close()
		data = packed.Bytes()
	}
	return data
}

func (w *web) encoded(path, coding string, data []byte) {
	w.HandleFunc(path, func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Encoding", coding)
		out.Header().Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = out.Write(data)
	})
}

func fees(lines int) string {
	var text strings.Builder
	for n := range lines {
		fmt.Fprintf(&text, "Fee %d is %d EUR.\n", n, n*n)
	}
	return text.String()
}

func TestSizeIsMeasuredAfterDecoding(t *testing.T) {
	text := fees(10_000)
	limit := func(bytes int) option { return func(r *fetch.Request) { r.Settings.MaxBytes = int64(bytes) } }
	for _, coding := range []string{"identity", "utf-8", "gzip", "GZIP", "deflate", "br", "zstd", "gzip, br"} {
		t.Run(coding, func(t *testing.T) {
			w := newWeb(t)
			w.encoded("/fees", coding, compress(coding, []byte(text)))
			fetch.Release(w.wantBody(t, request(home+"/fees", limit(len(text))), text))
			w.wantFailure(t, request(home+"/fees", limit(len(text)-1)), record.ReasonTooLarge, "max_bytes")
		})
	}
}

func TestAnEndlessBodyEndsAtTheLimit(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/endless", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Encoding", "gzip")
		for packed := compress("gzip", make([]byte, 100_000)); ; {
			if _, err := out.Write(packed); err != nil {
				return
			}
		}
	})
	w.wantFailure(t, request(home+"/endless"), record.ReasonTooLarge, "1 MiB")
}

func TestACompressedStreamCutAnywhereIsCutOff(t *testing.T) {
	for _, coding := range []string{"gzip", "deflate", "br", "zstd"} {
		t.Run(coding, func(t *testing.T) {
			w := newWeb(t)
			packed := compress(coding, []byte(fees(12)))
			for n := range packed {
				w.encoded(fmt.Sprint("/cut/", n), coding, packed[:n])
				w.wantFailure(t, request(fmt.Sprint(home, "/cut/", n)), record.ReasonCutOff, "")
			}
			w.encoded("/plain", coding, []byte("<!doctype html>"+fees(12)))
			w.wantFailure(t, request(home+"/plain"), record.ReasonMalformed, "compressed")
		})
	}
}

func TestABrokenTransferIsCutOff(t *testing.T) {
	w := newWeb(t)
	w.HandleFunc("/broken", func(out http.ResponseWriter, r *http.Request) {
		if r.FormValue("length") != "" {
			out.Header().Set("Content-Length", "1000")
		}
		if r.FormValue("down") != "" {
			out.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(out, "The fee is 1")
		out.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	})
	for _, origin := range []string{home, "http://example.com"} {
		w.wantFailure(t, request(origin+"/broken", allowHTTP), record.ReasonCutOff, "")
		w.wantFailure(t, request(origin+"/broken?length=1", allowHTTP), record.ReasonCutOff, "")
		if resp := w.wantBody(t, request(origin+"/broken?down=1", allowHTTP), ""); resp.Status != http.StatusServiceUnavailable {
			t.Errorf("status %d", resp.Status)
		}
	}
}

func TestABodyIsLeftAloneUntilItIsReleased(t *testing.T) {
	w := newWeb(t)
	w.text("/a", "first")
	w.text("/b", "other")
	kept := w.wantBody(t, request(home+"/a"), "first")
	for range 3 {
		resp := w.wantBody(t, request(home+"/b"), "other")
		fetch.Release(resp)
		fetch.Release(resp)
	}
	second := w.wantBody(t, request(home+"/a"), "first")
	w.wantBody(t, request(home+"/b"), "other")
	if string(kept.Body) != "first" || string(second.Body) != "first" {
		t.Errorf("the bodies became %q and %q", kept.Body, second.Body)
	}
}

func TestHTMLOnly(t *testing.T) {
	w := newWeb(t)
	w.text("/page", "<html>")
	w.text("/file", "%PDF-1.7")
	htmlOnly := func(r *fetch.Request) { r.HTMLOnly = true }
	w.wantBody(t, request(home+"/page", htmlOnly), "<html>")
	w.wantBody(t, request(home+"/missing", htmlOnly), "404 page not found\n")
	w.wantFailure(t, request(home+"/file", htmlOnly), record.ReasonUnsupportedType, "")
}
