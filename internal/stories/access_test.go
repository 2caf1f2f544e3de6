package stories

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fineprint.example/fineprint/internal/cli"
	"fineprint.example/fineprint/internal/rig"
	"fineprint.example/fineprint/internal/rig/tinyproxy"
	"fineprint.example/fineprint/internal/web/guard"
)

// unpacked returns data, with the content of a gzip file in its place.
func unpacked(data []byte) string {
	if zip, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(zip)
	}
	return string(data)
}

// everyObject returns the content of every object at the home.
func (w *world) everyObject() string {
	w.sync()
	var all strings.Builder
	for line := range strings.Lines(w.git("cat-file", "--batch-all-objects", "--batch-check")) {
		fields := strings.Fields(line)
		data, err := rig.GitCommand(w.t, w.desk, "cat-file", fields[1], fields[0]).Output()
		must(w.t, err)
		all.WriteString(unpacked(data))
	}
	return all.String()
}

func everyFile(t *testing.T, dir string) string {
	var all strings.Builder
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(path)
			all.WriteString(unpacked(data))
		}
		return err
	}))
	return all.String()
}

func TestACredentialIsFoundOnlyAtItsHost(t *testing.T) {
	t.Parallel()
	const mark, token = "k7Qx93ZpLm", "k7Qx93ZpLm/w+4="
	w, _ := newOnFake(t)
	w.withBrowser()
	w.env["FINEPRINT_SECRET_PARTNER"] = "Bearer " + token

	// The other host gets redirects, frames and scripts' requests.
	other := newSite(t)
	elsewhere := strings.Replace(other.URL, "127.0.0.1", "other.example", 1)
	w.adjust = func(app *cli.App) {
		app.Env.Guard = &guard.Guard{Resolve: func(context.Context, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
		}}
	}
	for _, path := range []string{"robots.txt", "landing", "frame", "data", "style.css"} {
		other.handle(path, func(out http.ResponseWriter, r *http.Request) {
			if strings.Contains(fmt.Sprint(r.URL, r.Header), mark) {
				t.Errorf("the other host got the credential at %s", r.URL)
			}
			fmt.Fprint(out, "<!doctype html><p>Elsewhere</p>", filler)
		})
	}

	// The credential's host demands it, and repeats it wherever it can.
	var fee atomic.Int32
	guarded := func(path string, page func(out http.ResponseWriter, r *http.Request, echo string)) {
		w.site.handle(path, func(out http.ResponseWriter, r *http.Request) {
			echo := r.Header.Get("Authorization")
			if out.Header().Set("X-Echo", echo); echo != "Bearer "+token {
				out.WriteHeader(http.StatusUnauthorized)
				return
			}
			page(out, r, echo)
		})
	}
	guarded("framed", func(out http.ResponseWriter, _ *http.Request, echo string) {
		fmt.Fprintf(out, `<!doctype html><title>%s</title><link rel=stylesheet href=/away-style><main><p>Fee %d for %[1]s</p>%[3]s`+
			`<iframe src="/inner"></iframe><iframe src="%s/frame?key=%s"></iframe></main>`, echo, fee.Load(), filler, elsewhere, url.QueryEscape(token))
	})
	guarded("inner", func(out http.ResponseWriter, _ *http.Request, echo string) { fmt.Fprint(out, "Inside for ", echo) })
	guarded("moved", func(out http.ResponseWriter, r *http.Request, echo string) {
		http.Redirect(out, r, elsewhere+"/landing?auth="+url.QueryEscape(echo), http.StatusFound)
	})
	guarded("refused", func(out http.ResponseWriter, r *http.Request, echo string) {
		http.Redirect(out, r, "ftp://other.example/"+url.PathEscape(echo), http.StatusFound)
	})
	guarded("split", func(out http.ResponseWriter, _ *http.Request, _ string) {
		fmt.Fprint(out, "<!doctype html><main><p>Key "+token[:5]+"<b>"+token[5:]+"</b></p>", filler)
	})
	guarded("rendered", func(out http.ResponseWriter, _ *http.Request, _ string) {
		fmt.Fprint(out, `<!doctype html><main><p id=data></p>`+filler+`</main><script>fetch("/away-data", {mode: "no-cors"});
			fetch("/data").then(r => r.text()).then(text => { data.textContent = text })</script>`)
	})
	guarded("data", func(out http.ResponseWriter, _ *http.Request, echo string) { fmt.Fprint(out, "Script data for ", echo) })
	w.site.handle("away-data", http.RedirectHandler(elsewhere+"/data", http.StatusFound).ServeHTTP)
	w.site.handle("away-style", http.RedirectHandler(elsewhere+"/style.css", http.StatusFound).ServeHTTP)

	files := map[string]string{"fineprint.toml": defaults + patient + "allow_hosts = ['other.example']\n" +
		"[[credential]]\nhost = '127.0.0.1'\nheader = 'Authorization'\nenv = 'FINEPRINT_SECRET_PARTNER'\n"}
	for id, keys := range map[string]string{"framed": "screenshots = true", "moved": "", "refused": "", "split": "", "rendered": "render = true"} {
		files["sources/"+id+".toml"] = w.sourceFile(id, keys)
	}
	w.commit(files)
	results := w.run()
	for id, want := range map[string]string{
		"framed": "changed baseline", "moved": "changed baseline", "rendered": "changed baseline",
		"refused": "error redirect_refused", "split": "unreadable credential_shown",
	} {
		equal(t, id+": "+results[id].Message, summary(results[id]), want)
	}
	for _, path := range []string{"landing", "frame", "data", "style.css"} {
		equal(t, "the other host was asked for "+path, other.requests(path) > 0, true)
	}
	w.accept("framed")
	fee.Add(1)
	w.expect("framed", "changed change")

	out := t.TempDir()
	said := fmt.Sprint(results, w.forge.Pulls(), w.forge.Issues(), w.digests())
	for _, args := range [][]string{
		{"try", "framed", "--left-out"}, {"try", "refused"}, {"try", "split", "--json"}, {"diff", "framed"}, {"log"}, {"status"},
		{"add", w.site.URL + "/framed", "--id", "again", "--propose"}, {"prove", "framed", "--at", w.clock.Now().Format(time.RFC3339), "--out", filepath.Join(out, "proof")},
		{"report", "--out", filepath.Join(out, "report")},
	} {
		done := w.call(args...)
		equal(t, fmt.Sprint(args, done.stderr), done.code, 0)
		said += done.stdout + done.stderr
	}
	stored := w.everyObject()
	holds(t, stored, "Fee 1 for ***", "Inside for ***", "Script data for ***", "X-Echo: ***")
	lacks(t, stored+said+everyFile(t, out)+everyFile(t, w.dir), mark[:5])

	delete(w.env, "FINEPRINT_SECRET_PARTNER")
	holds(t, w.expect("framed", "error no_credential").Message, "FINEPRINT_SECRET_PARTNER")
}

func TestEveryRequestGoesThroughTheProxy(t *testing.T) {
	t.Parallel()
	w, proxy := newLocal(t), tinyproxy.Start(t)
	w.withBrowser()
	w.env["FINEPRINT_PROXY"] = proxy.URL()
	paths := []string{"robots.txt", "a", "app.js", "frame", "frame.js"}
	for path, body := range map[string]string{
		"robots.txt": "", "a": `<!doctype html><main>` + filler + `</main><script src="/app.js"></script>`,
		"app.js": `document.querySelector("main").insertAdjacentHTML("beforeend", "<iframe src=/frame></iframe>")`,
		"frame":  `<!doctype html><p id=fee></p><script src="/frame.js"></script>`, "frame.js": `fee.textContent = "Fee " + 6 * 7`,
	} {
		w.site.handle(path, func(out http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.Header.Get("Via"), "tinyproxy") {
				t.Errorf("%s came past the proxy", r.URL)
			}
			fmt.Fprint(out, body)
		})
	}
	w.watch("a", patient+"render = true")
	w.expect("a", "changed baseline")
	holds(t, w.ok("diff", "a"), "Fee 42")
	for _, path := range paths {
		equal(t, "the proxy was asked for "+path, slices.Contains(proxy.Requests(t), "GET "+w.site.URL+"/"+path), true)
	}

	w.env["FINEPRINT_PROXY"] = proxy.Host
	holds(t, w.expect("a", "error proxy").Message, "password")
	lacks(t, w.everyObject(), tinyproxy.Password)
}
