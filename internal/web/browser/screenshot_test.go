package browser

import (
	"bytes"
	"image"
	"image/jpeg"
	"net/http"
	"strings"
	"testing"

	"fineprint.example/fineprint/internal/record"
)

const wall = `<!doctype html><title>Just a moment...</title><h1>Checking your browser before accessing shop.example</h1>
<p>Enable JavaScript and cookies to continue</p><script src="/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1"></script>`

func TestScreenshotShowsThePageUpToItsLimit(t *testing.T) {
	t.Parallel()
	w := newWeb(t)
	b := w.browser(t)
	w.serve("/red.svg", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="400"><rect width="400" height="400" fill="red"/></svg>`)
	for height, want := range map[string]int{"400": 900, "4500": 4500, "30000": 5000} {
		w.serve("/"+height, "text/html", `<!doctype html><body style="margin:0"><div style="height:`+height+`px;position:relative;overflow:hidden">`+prices+
			`<img loading="lazy" src="/red.svg" style="position:absolute;left:900px;top:min(100% - 400px, 4600px)"></div>`)
		t.Run(height, func(t *testing.T) {
			t.Parallel()
			shot, failure := b.Screenshot(t.Context(), "https://shop.example/"+height, defaults())
			if failure != nil {
				t.Fatal(failure.Detail)
			}
			picture, err := jpeg.Decode(bytes.NewReader(shot))
			if err != nil {
				t.Fatal(err)
			}
			if size := picture.Bounds().Size(); size != image.Pt(1366, want) {
				t.Errorf("size = %v", size)
			}
			y := want - 200
			if height == "400" {
				y = 200
			}
			if r, g, _, _ := picture.At(1100, y).RGBA(); r < 0xf000 || g > 0x1000 {
				t.Errorf("the image at the foot of the page is missing: %v", picture.At(1100, y))
			}
		})
	}
}

func TestScreenshotOfWhatIsNotThePage(t *testing.T) {
	t.Parallel()
	w := newWeb(t)
	w.serve("/wall", "text/html", wall)
	w.serve("/late-error", "text/html", `<body><script>document.title = "Page not found";
		document.body.innerHTML = "<h1>404 Page not found</h1><p>The page you are looking for does not exist.</p>"</script>`)
	w.serve("/terms.pdf", "application/pdf", "%PDF-1.7")
	w.serve("/huge", "text/html", strings.Repeat("<p>Terms</p>", 300_000))
	w.Handle("/away", http.RedirectHandler("https://other.example/", http.StatusFound))
	b := w.browser(t)
	for address, want := range map[string]record.Reason{
		"https://shop.example/wall":       record.ReasonBotWall,
		"https://shop.example/late-error": record.ReasonErrorPage,
		"https://shop.example/gone":       record.ReasonNotFound,
		"https://shop.example/terms.pdf":  record.ReasonUnsupportedType,
		"https://shop.example/huge":       record.ReasonTooLarge,
		"https://shop.example/away":       record.ReasonRedirectRefused,
		"https://inside.example/":         record.ReasonAddressRefused,
		"file://" + t.TempDir():           record.ReasonAddressRefused,
	} {
		t.Run(string(want), func(t *testing.T) {
			_, failure := b.Screenshot(t.Context(), address, defaults())
			wantReason(t, failure, want)
		})
	}
	if len(w.asked("shop.example/cdn-cgi/challenge-platform/h/b/orchestrate/chl_page/v1")) > 0 {
		t.Error("the challenge was run")
	}
}
