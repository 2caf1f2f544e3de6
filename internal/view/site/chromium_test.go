package site

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"fineprint.example/fineprint/internal/rig"
)

// viewer is a tab on a folder of pages. The test fails if the tab logs an error or asks for anything outside.
type viewer struct {
	*testing.T
	ctx    context.Context
	folder string
}

func newViewer(t *testing.T, files map[string]string) viewer {
	program, folder := rig.Need(t, "chromium", "google-chrome"), t.TempDir()
	for name, content := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stopBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.Flag("no-proxy-server", true))...)
	v := viewer{T: t, folder: (&url.URL{Scheme: "file", Path: filepath.ToSlash(folder) + "/"}).String()}
	var faults sync.Map
	v.ctx, _ = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		switch event := event.(type) {
		case *log.EventEntryAdded:
			faults.Store(event.Entry.Text, true)
		case *runtime.EventExceptionThrown:
			faults.Store(event.ExceptionDetails.Exception.Description, true)
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(event.Request.URL, v.folder) && !strings.HasPrefix(event.Request.URL, "data:") { // the icon of a date field is one
				faults.Store("a request for "+event.Request.URL, true)
			}
		}
	}))
	t.Cleanup(func() {
		stopBrowser()
		for fault := range faults.Range {
			t.Error(fault)
		}
	})
	return v
}

func (v viewer) do(steps ...chromedp.Action[chromedp.Void]) {
	v.Helper()
	if err := chromedp.Do(v.ctx, steps...); err != nil {
		v.Fatal(err)
	}
}

// text returns the value of an expression as a string.
func (v viewer) text(expression string) string {
	v.Helper()
	value, err := chromedp.Run(v.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		v.Fatal(err)
	}
	return value
}

// await waits for an expression to have a value, since the pages load their data after they open.
func (v viewer) await(expression, want string) {
	v.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		got := v.text(expression)
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			v.Fatalf("%s\n got %s\nwant %s", expression, got, want)
		}
	}
}

// all spells the texts of the elements that a selector names and a reader sees.
func all(selector string) string {
	return "[...document.querySelectorAll(`" + selector + "`)].filter(e => e.checkVisibility()).map(e => e.textContent).join(`|`)"
}

// open loads a page afresh, even where only the part after the # differs.
func (v viewer) open(page string) {
	v.Helper()
	v.do(chromedp.Navigate("about:blank"), chromedp.Navigate(v.folder+page))
}

func TestInChromium(t *testing.T) {
	f := sample(t)
	f.addHostile()
	files := f.files(t)
	files["proof.html"], files["proof-of-markup.html"] = mustProve(t, sampleProof()), mustProve(t, hostileProof())
	v := newViewer(t, files)

	t.Run("markup stays text, and no page is wider than a phone", func(t *testing.T) {
		v.T = t
		v.do(chromedp.EmulateViewport(360, 740))
		for name, content := range files {
			if !strings.HasSuffix(name, ".html") {
				continue
			}
			v.do(chromedp.Navigate(v.folder + name))
			if got := v.text(`[window.ran, document.querySelectorAll("#injected, [onerror], script:not([src]), [href^=javascript]").length]`); got != ",0" {
				t.Errorf("%s: markup took effect: %s", name, got)
			}
			if strings.Contains(content, "injected") && !strings.Contains(v.text("document.body.innerText"), markup) {
				t.Errorf("%s: the markup is not shown as it was written", name)
			}
			if width := v.text("document.documentElement.scrollWidth"); width != "360" {
				t.Errorf("%s is %s pixels wide", name, width)
			}
		}
	})

	t.Run("the colours follow the reader's choice", func(t *testing.T) {
		v.T = t
		for scheme, want := range map[string]string{"light": "rgb(248, 247, 244)", "dark": "rgb(20, 23, 27)"} {
			features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
			if _, err := chromedp.Call(v.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}); err != nil {
				t.Fatal(err)
			}
			for _, name := range []string{happyHour + "index.html", "proof.html"} {
				v.do(chromedp.Navigate(v.folder + name))
				if got := v.text("getComputedStyle(document.body).backgroundColor"); got != want {
					t.Errorf("%s, %s: the background is %s", name, scheme, got)
				}
			}
		}
	})

	t.Run("the board is filtered by keyboard", func(t *testing.T) {
		v.T = t
		v.do(chromedp.Navigate(v.folder + "index.html"))
		v.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 7) + kb.Enter))
		v.await(all("tbody th a"), markup+"|Refund rules|Happy Hour in Köln")
		v.do(chromedp.KeyEvent("/" + kb.Backspace + "KOLN friday")) // a simulated key is typed even when it is handled
		v.await(all("tbody th a"), "Happy Hour in Köln")
		v.do(chromedp.Reload())
		v.await(all("tbody th a"), "Happy Hour in Köln")
	})

	t.Run("markup stays text in what scripts show", func(t *testing.T) {
		v.T = t
		source := "source=" + url.QueryEscape("../con/"+markup)
		for page, selector := range map[string]string{"text.html#" + source: "#text", "compare.html#" + source: "#comparison", "search.html#words=injected": "#results"} {
			v.open(page)
			v.await(all(selector)+".includes(`"+markup+"`)", "true")
			v.await(`[window.ran, document.querySelectorAll("#injected, [onerror], [href^=javascript]").length, document.documentElement.scrollWidth]`, ",0,360")
		}
	})
}
