package fetch_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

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
			w.wantBody(t, request(home+"/fees", limit(len(text))), text)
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

// A decoder gives out nothing for an empty member, so no limit on its output is ever met.
func TestNestedEmptyMembersEndAtTheLimit(t *testing.T) {
	w := newWeb(t)
	packed := compress("gzip", nil)
	for _, copies := range []int{50_000, 5_000} {
		packed = compress("gzip", bytes.Repeat(packed, copies))
	}
	w.encoded("/nested", "gzip, gzip, gzip", packed)
	w.wantFailure(t, request(home+"/nested"), record.ReasonTooLarge, "1 MiB")
	unlimited := func(r *fetch.Request) { r.Settings.MaxBytes = 1 << 40 }
	w.wantFailure(t, request(home+"/nested", unlimited, timeout(300*time.Millisecond)), record.ReasonTimeout, "300ms")
}

func TestALargeBodyWaitsForRoomOutsideItsTimeout(t *testing.T) {
	w := newWeb(t)
	large := fees(35_000)
	w.text("/small", "ok")
	w.text("/chunked", large)
	w.encoded("/announced", "identity", []byte(large))
	w.encoded("/packed", "gzip", compress("gzip", []byte(large)))
	var asked []int64
	room := func(r *fetch.Request) {
		r.MakeRoom = func(ctx context.Context, size int64) error {
			if _, limited := ctx.Deadline(); limited {
				t.Error("the wait has the request's timeout")
			}
			asked = append(asked, size)
			return nil
		}
	}
	w.wantBody(t, request(home+"/small", room), "ok")
	for _, path := range []string{"/chunked", "/announced", "/packed"} {
		w.wantBody(t, request(home+path, room), large)
	}
	if want := slices.Repeat([]int64{int64(len(large))}, 3); !slices.Equal(asked, want) {
		t.Errorf("room was asked for %d, want %d", asked, want)
	}
}

func TestAnUnwantedTypeIsNotRead(t *testing.T) {
	w := newWeb(t)
	w.text("/page", "<html>")
	w.text("/file", "%PDF-1.7")
	pages := func(r *fetch.Request) { r.Wants = func(kind string) bool { return strings.Contains(kind, "html") } }
	w.wantBody(t, request(home+"/page", pages), "<html>")
	w.wantBody(t, request(home+"/missing", pages), "404 page not found\n")
	w.wantFailure(t, request(home+"/file", pages), record.ReasonUnsupportedType, "")
}
