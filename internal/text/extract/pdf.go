package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"fineprint.example/fineprint/internal/record"
	"fineprint.example/fineprint/internal/text/lines"
)

const (
	pdfTimeLimit = 15 * time.Second
	// pdfMemoryPages is 256 MiB in WebAssembly's pages.
	pdfMemoryPages = 256 << 20 >> 16
	pdfWorkers     = 2
)

// pdfEngine runs PDFium as WebAssembly, with no access to files. Each document gets an instance of its own, which
// is stopped when its time is up.
type pdfEngine struct {
	cacheDir string
	limit    time.Duration

	mu      sync.Mutex
	started chan struct{} // nil before the first PDF; closed once pool and err are set
	pool    pdfium.Pool
	err     error
}

// start returns a channel that is closed when the engine is up. Compiling cannot be interrupted, so no read
// does it itself.
func (e *pdfEngine) start() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.started == nil {
		e.started = make(chan struct{})
		go func() {
			defer close(e.started)
			if e.pool, e.err = startPDFium(e.cacheDir); e.err != nil && e.cacheDir != "" {
				e.pool, e.err = startPDFium("") // a cache that is damaged or read-only costs only time
			}
		}()
	}
	return e.started
}

func startPDFium(cacheDir string) (pdfium.Pool, error) {
	runtime := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithCloseOnContextDone(true).
		WithMemoryLimitPages(pdfMemoryPages)
	if cacheDir != "" {
		cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
		if err != nil {
			return nil, err
		}
		runtime = runtime.WithCompilationCache(cache)
	}
	return webassembly.Init(webassembly.Config{
		MaxTotal:      pdfWorkers,
		MaxIdle:       pdfWorkers,
		RuntimeConfig: runtime,
		FSConfig:      wazero.NewFSConfig(),
		Stdout:        io.Discard,
		Stderr:        io.Discard,
	})
}

func (e *pdfEngine) close() error {
	e.mu.Lock()
	started := e.started
	e.mu.Unlock()
	select {
	case <-started:
		if e.err == nil {
			return e.pool.Close()
		}
	default: // never started, or still compiling for a read that gave up
	}
	return nil
}

func (e *pdfEngine) read(ctx context.Context, body []byte) (string, *record.Failure) {
	// PDFium would rebuild what it can of a file that was cut off, and give part of the text.
	if end := bytes.LastIndex(body, []byte("%%EOF")); end < 0 || bytes.Contains(body[end:], []byte(" obj")) {
		return "", record.Fail(record.ReasonCutOff, "The PDF stops before its end.")
	}
	select {
	case <-e.start():
	case <-ctx.Done():
		return "", outOfBudget()
	}
	if e.err != nil {
		return "", record.Fail(record.ReasonUnsupportedType, "The PDF engine does not start on this machine: %s.", lines.Quote(e.err.Error()))
	}
	instance, err := e.pool.GetInstanceWithContext(ctx)
	if err != nil {
		return "", record.Fail(record.ReasonTooComplex, "The PDF engine has no room for the file: %s.", lines.Quote(err.Error()))
	}

	ctx, cancel := context.WithTimeout(ctx, e.limit)
	defer cancel()
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		defer close(killed)
		_ = instance.Kill() // it fails only for an instance that is gone
	})
	text, err := pdfText(instance, body)
	if !spare() {
		<-killed
		return "", record.Fail(record.ReasonTooComplex, "The PDF was not read within %s.", e.limit)
	}
	_ = instance.Close() // the text is out, and the instance is never used again

	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return "", record.Fail(record.ReasonNoText, "The PDF needs a password or a key.")
	case errors.Is(err, errTooMuchText):
		return "", tooMuchText()
	case errors.Is(err, pdferrors.ErrFormat), errors.Is(err, pdferrors.ErrFile), errors.Is(err, pdferrors.ErrPage):
		return "", record.Fail(record.ReasonMalformed, "The PDF is damaged: %s.", lines.Quote(err.Error()))
	case err != nil: // the sandbox stopped, as it does when its memory is full
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return "", record.Fail(record.ReasonTooComplex, "The PDF engine gave up on the file, which may need too much memory: %s.", lines.Quote(cause))
	case text == "":
		return "", record.Fail(record.ReasonNoText, "The PDF holds no text; it is probably a scan.")
	}
	return text, nil
}

var errTooMuchText = errors.New("too much text")

func pdfText(instance pdfium.Pdfium, body []byte) (string, error) {
	document, err := instance.OpenDocument(&requests.OpenDocument{File: &body})
	if err != nil {
		return "", err
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document.Document})
	if err != nil {
		return "", err
	}
	var out lines.Builder
	for index := range count.PageCount {
		page, err := instance.GetPageText(&requests.GetPageText{
			Page: requests.Page{ByIndex: &requests.PageByIndex{Document: document.Document, Index: index}},
		})
		if err != nil {
			return "", fmt.Errorf("page %d: %w", index+1, err)
		}
		for line := range strings.Lines(page.Text) {
			out.Text(joinHyphenated(line))
			out.EndLine()
		}
		if out.Len() > maxTextBytes {
			return "", errTooMuchText
		}
	}
	return out.String(), nil
}

// joinHyphenated resolves PDFium's mark for a hyphen at the end of a line: inside a word it goes, elsewhere it stays.
func joinHyphenated(line string) string {
	parts := strings.Split(strings.ReplaceAll(line, "\uFFFE", "\x02"), "\x02")
	for i := 1; i < len(parts); i++ {
		before, _ := utf8.DecodeLastRuneInString(parts[i-1])
		if after, _ := utf8.DecodeRuneInString(parts[i]); !unicode.IsLetter(before) || !unicode.IsLower(after) {
			parts[i-1] += "-"
		}
	}
	return strings.Join(parts, "")
}
