package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
)

// chrome is one running browser.
type chrome struct {
	session
	users sync.WaitGroup
	stop  func() // leaves nothing of ours behind

	mu    sync.Mutex
	spare []*window
}

// findProgram returns the path of the browser to start, or "". Google's build comes first because Ubuntu allows
// its sandbox, and not that of a Chromium which was merely unpacked.
func findProgram(getenv func(string) string) string {
	folders := filepath.SplitList(getenv("PATH"))
	switch runtime.GOOS { // whose installers leave PATH alone
	case "darwin":
		folders = append(folders, "/Applications/Google Chrome.app/Contents/MacOS", "/Applications/Chromium.app/Contents/MacOS")
	case "windows":
		folders = append(folders, filepath.Join(getenv("ProgramFiles"), `Google\Chrome\Application`))
	}
	for _, name := range []string{"google-chrome", "google-chrome-stable", "Google Chrome", "chrome", "chromium", "chromium-browser"} {
		for _, folder := range folders {
			if !filepath.IsAbs(folder) {
				continue
			}
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return path
			}
		}
	}
	return ""
}

// flags returns the command line of a browser that keeps its files in home and sends nothing of its own accord.
func flags(home string, root bool) []string {
	list := []string{
		"--headless", "--disable-gpu", "--mute-audio", "--no-first-run", "--no-default-browser-check",
		"--user-data-dir=" + filepath.Join(home, "profile"), "--password-store=basic", "--use-mock-keychain",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-extensions", "--disable-default-apps", "--disable-domain-reliability", "--no-pings",
		// Even a headless window would start processes for its address bar, and a spare one for a page that never comes.
		"--disable-features=MediaRouter,OptimizationHints,Translate,WebRtcHideLocalIpsWithMdns,BackForwardCache,LensOverlay," +
			"SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,AimEnabled",
		"--disable-field-trial-config", "--disable-component-extensions-with-background-pages", "--disable-backgrounding-occluded-windows",
		"--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-dev-shm-usage",
		// Only the proxies resolve names, and nothing goes out over UDP, which they cannot carry.
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + proxyHost, "--no-proxy-server",
		"--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
	}
	if root { // for whom Chrome has no sandbox, and does not start without this
		list = append(list, "--no-sandbox")
	}
	return list
}

// environment returns all the variables that the browser gets. It is to run in home: TMPDIR is relative because
// Chrome makes a socket there, and ends if that socket's path has more than about 100 bytes.
func environment(getenv func(string) string, home string) []string {
	env := []string{"HOME=" + home, "TMPDIR=.", "TEMP=" + home, "TMP=" + home, "LANG=C.UTF-8", "TZ=UTC"}
	for _, name := range []string{"PATH", "SystemRoot", "CHROME_DEVEL_SANDBOX"} {
		if value := getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// launch starts a browser. It is driven through pipes, so it opens no port and exits when this process dies.
func launch(ctx context.Context, getenv func(string) string, userAgent string) (*chrome, error) {
	home, err := os.MkdirTemp("", "fineprint-")
	if err != nil {
		return nil, err
	}
	args := append(flags(home, os.Geteuid() == 0), "--remote-debugging-pipe", "--no-startup-window", "--user-agent="+userAgent)
	cmd := exec.Command(findProgram(getenv), args...)
	complaint := new(lastComplaint)
	cmd.Env, cmd.Dir, cmd.Stderr, cmd.WaitDelay = environment(getenv, home), home, complaint, 2*time.Second
	pipes, err := startPiped(cmd)
	if err != nil {
		os.RemoveAll(home)
		return nil, err
	}
	c := &chrome{session: session{conn: newConn(pipes)}, stop: func() {
		pipes.Close()
		overdue := time.AfterFunc(2*time.Second, func() { _ = cmd.Process.Kill() })
		defer overdue.Stop()
		_ = cmd.Wait() // also for its children, which share its standard error
		os.RemoveAll(home)
	}}
	if _, err := call(ctx, c.session, browser.GetVersion, cdp.Empty{}); err != nil {
		c.stop()
		if complaint.line != "" && errors.Is(err, errGone) {
			return nil, fmt.Errorf("%s did not start, and said %q", cmd.Path, complaint.line)
		}
		return nil, err
	}
	return c, nil
}

func startPiped(cmd *exec.Cmd) (chromedp.Transport, error) {
	commands, toBrowser, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer commands.Close()
	fromBrowser, replies, err := os.Pipe()
	if err != nil {
		toBrowser.Close()
		return nil, err
	}
	defer replies.Close()
	pipes := chromedp.NewPipeConn(fromBrowser, toBrowser)
	handPipes(cmd, commands, replies)
	if err := cmd.Start(); err != nil {
		pipes.Close()
		return nil, err
	}
	return pipes, nil
}

// lastComplaint keeps the line of a browser's log that best says why it ended: the fatal one, or else the last.
type lastComplaint struct{ line string }

func (c *lastComplaint) Write(log []byte) (int, error) {
	for line := range strings.Lines(string(log)) {
		if line = strings.TrimSpace(line); line != "" && !strings.Contains(c.line, "FATAL") {
			c.line = line[:min(len(line), 300)]
		}
	}
	return len(log), nil
}

// attach connects to a running browser. Its errors do not quote the address, which may hold a key.
func attach(ctx context.Context, address string) (*chrome, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New(urlVariable + " is not an address such as http://127.0.0.1:9222")
	}
	unreachable := errors.New("no browser answers at " + urlVariable)
	// Chrome's WebSocket has a random path, which it tells over HTTP. A service in front of it may have none.
	if !strings.HasPrefix(u.Scheme, "ws") || strings.Trim(u.Path, "/") == "" {
		path := socketPath(ctx, *u)
		if path == "" && !strings.HasPrefix(u.Scheme, "ws") {
			return nil, unreachable
		}
		u.Scheme, u.Path = strings.Replace(u.Scheme, "http", "ws", 1), path
	}
	socket, err := remote.DialContext(ctx, u.String())
	if err != nil {
		return nil, unreachable
	}
	c := &chrome{session: session{conn: newConn(socket)}, stop: func() { socket.Close() }}
	version, err := call(ctx, c.session, browser.GetVersion, cdp.Empty{})
	if err == nil {
		err = checkVersion(version.Product)
	}
	if err != nil {
		c.stop()
		return nil, err
	}
	return c, nil
}

// checkVersion refuses a product such as "Chrome/151.0.1.2" in which only a flag keeps WebRTC from passing the proxy
// by. Nothing tells which flags a running browser was given.
func checkVersion(product string) error {
	_, version, _ := strings.Cut(product, "/")
	major, _, _ := strings.Cut(version, ".")
	if number, _ := strconv.Atoi(major); number < noWebRTCSince {
		return fmt.Errorf("the one at %s is %.40q, and only Chrome %d or later can be held to the address guard", urlVariable, product, noWebRTCSince)
	}
	return nil
}

// socketPath asks the browser at u for the path of its WebSocket. It returns "" when there is no such answer.
func socketPath(ctx context.Context, u url.URL) string {
	u.Scheme = strings.Replace(u.Scheme, "ws", "http", 1)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.JoinPath("json/version").String(), nil)
	if err != nil {
		return ""
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(response.Body).Decode(&version) != nil {
		return ""
	}
	socket, err := url.Parse(version.Socket)
	if err != nil {
		return ""
	}
	return socket.Path
}
